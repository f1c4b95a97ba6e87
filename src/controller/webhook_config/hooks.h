/*
 * The webhooks that a rule set needs. No I/O. Each has every default that the API server would
 * add, so that it compares equal to what is stored.
 */
#pragma once

#include "controller/webhook_config/fail_closed.h"
#include "controller/webhook_config/marked_workloads.h"
#include "controller/webhook_config/tenant_calls.h"

#define WEBHOOK_PATH "/mutate"
#define VALIDATION_PATH "/validate"
#define WEBHOOK_SERVICE "podmutator"
#define POD_HOOK_NAME "pods." POLICY_GROUP
#define JOB_HOOK_NAME "jobs." POLICY_GROUP

struct hook_settings {
    const struct cache_options *scope;
    const char *url; /* without a path; NULL for our Service */
    const char *failure_policy;
};

/* What the mutating webhooks are made from. */
struct hook_needs {
    const struct ruleset *rules;
    const struct tenant_calls *tenants;
    struct closed_namespaces closed;
    bool marks[MARK_COUNT]; /* a policy may give this mark, or a workload still has it */
};

bool rules_give_mark(const struct ruleset *rules, enum workload_mark mark);

/* A MutatingWebhookConfiguration's `webhooks`. `bundle` is in base64, and may be empty. */
struct json_object *mutating_webhooks(const struct hook_needs *needs,
                                      const struct hook_settings *settings, struct text bundle);

/* The same for the ValidatingWebhookConfiguration. */
struct json_object *validating_webhooks(const struct hook_settings *settings, struct text bundle);
