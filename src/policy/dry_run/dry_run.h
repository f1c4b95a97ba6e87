/*
 * For volumes and overlays the API server is the judge. Each such rule is put on a stub pod, which
 * the caller dry-runs as a PodTemplate with fieldValidation=Strict. There is no I/O here.
 *
 * All of this is only for a policy that compiled without problems. The stub passes through the
 * cluster's admission webhooks and policies, and what those do to it says nothing about the rule.
 */
#pragma once

#include "policy/policy.h"

/* One for each rule whose kind has a `pod_path`. Each `index` below is less than this. */
size_t dry_run_count(const struct policy *policy);

/* Appends the PodTemplate, with no namespace: the rule on a pod that has whatever it presumes. */
void dry_run_write(const struct policy *policy, size_t index, struct buffer *out);

/* The same with no rule. If the server finds this invalid, a webhook has spoilt it. */
void dry_run_write_bare(struct buffer *out);

/*
 * Takes the server's 2xx reply, and gives the fragments their normal forms. A field that a feature
 * gate dropped is a problem, unless it held a zero value.
 */
void dry_run_accept(struct policy *policy, size_t index, const struct slice *pod_template);

enum dry_run_refusal {
    REFUSAL_OTHER, /* no verdict, as from a webhook, a ValidatingAdmissionPolicy or a quota */
    REFUSAL_UNDECODABLE,
    REFUSAL_INVALID, /* as the template was after the mutating webhooks */
};

/* `status` is the body of a failure, or NULL. */
enum dry_run_refusal dry_run_refusal(const struct slice *status);

/*
 * Takes a refusal that is a verdict, and adds its problems under the policy's own paths. There may
 * be none, if the stub only lacks the values that are to be computed.
 */
void dry_run_reject(struct policy *policy, size_t index, const struct slice *status);

/* Gives the fragments their normal forms without a server, as far as pod/defaults.h knows them. */
void dry_run_offline(struct policy *policy);

/*
 * Appends an object, by rule id, of the normal forms that dry_run_offline() wouldn't give. Leaving
 * out the rest keeps a stored generation about as small as its policy.
 */
void dry_run_write_forms(const struct policy *policy, struct buffer *out);

/* Gives the fragments the normal forms that were written so. `forms` may be anything, or NULL. */
void dry_run_read_forms(struct policy *policy, const struct slice *forms);
