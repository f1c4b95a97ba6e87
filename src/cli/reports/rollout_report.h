/* Where a policy's rollout of a workload stands, as far as the cluster tells. */
#pragma once

#include "cli/reports/reported.h"
#include "controller/reconciler/decisions.h"

struct rollout_question {
    const struct ruleset *rules;
    const struct live_policy *policy; /* with a generation in force */
    struct subject subject;
    const struct slice *workload;   /* of the FOLLOWED_KINDS */
    const struct verdict *template; /* the policy's; may be NULL */
    bool has_pods_to_replace;
};

struct rollout_report {
    enum finding finding;
    struct text message; /* absent if no rollout is under way or called for */
    bool is_present;     /* it is for the generation in force */
};

static inline bool policy_may_roll(const struct policy *policy)
{
    return policy->reconcile.patch_templates || policy->reconcile.restart_stale_pods;
}

struct rollout_report rollout_report_of(const struct rollout_question *question,
                                        struct arena *arena);
