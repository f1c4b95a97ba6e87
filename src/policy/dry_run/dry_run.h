/*
 * For volumes and overlays the API server is the judge. Each such rule is put on a stub pod, which
 * the caller dry-runs as a PodTemplate with fieldValidation=Strict. There is no I/O here.
 *
 * All of this is only for a policy that compiled without problems. A reply other than 2xx, 400 or
 * 422 is no verdict: try again.
 */
#pragma once

#include "policy/policy.h"

/* One for each rule whose kind has a `pod_path`. Each `index` below is less than this. */
size_t dry_run_count(const struct policy *policy);

/* Appends the PodTemplate, with no namespace: the rule on a pod that has whatever it presumes. */
void dry_run_write(const struct policy *policy, size_t index, struct buffer *out);

/*
 * Takes the server's 2xx reply, and copies out the fragments' normal forms. A field that the server
 * dropped is a problem, unless it held a zero value.
 */
void dry_run_accept(struct policy *policy, size_t index, const struct slice *pod_template);

/*
 * Takes a 400 or 422, and adds at least one problem, under the policy's own paths. `status` is its
 * body, or NULL if it had none, and `message` is its reason in words.
 */
void dry_run_reject(struct policy *policy, size_t index, const struct slice *status,
                    struct text message);

/* Gives the fragments their normal forms without a server, as far as pod/defaults.h knows them. */
void dry_run_offline(struct policy *policy);
