/* Where a workload stands with a policy's rollouts, by what is stored. Commands ask it too. */
#pragma once

#include "controller/reconciler/decisions.h"
#include "controller/reconciler/rollouts/progress.h"
#include "engine/record/record.h"

struct standing {
    /* Of the policy's last rollout, or NULL. One with the same spec counts, as after a rename. */
    const struct rollout_marker *marker;
    bool is_under_way; /* it holds a place */
    bool is_present;   /* the policy, as it is now, has had its one rollout */
    bool is_abandoned; /* another rollout is under way, whose policy has gone */
    struct progress progress;
    const struct rollout_obstacle *obstacle;
};

/* `record` is the workload's. */
struct standing standing_of(const struct ruleset *rules, const struct policy *policy,
                            const struct slice *workload, enum workload_kind kind,
                            const struct record *record);

struct rollout_remark {
    enum finding finding;
    const char *message; /* NULL if there is nothing to say */
};

/* Why the workload's own status shows that its rollout has stalled, or NULL. */
const char *standing_stall(const struct standing *standing);

/* Why a rollout that is needed doesn't get in line. */
struct rollout_remark standing_hindrance(const struct standing *standing,
                                         const struct policy *policy);

/* The finding that the reconciler would give, as far as it takes no clock and no other object. */
struct rollout_remark standing_remark(const struct standing *standing, const struct policy *policy,
                                      bool is_needed);
