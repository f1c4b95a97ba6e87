/* Paced rollouts, by the markers of engine/record/record.h: one workload's next step. */
#pragma once

#include "controller/reconciler/rollouts/places.h"

/* What a policy that may roll workloads wants of one. It may be nothing. */
struct rollout_need {
    const struct policy *policy;
    struct report *report;
    bool backfill, restart;
    /* The rest is about the pods that call for `restart`. */
    bool outlasts_rollout; /* some were made since the last restart, so it won't replace them */
    bool takes_back;       /* and carry something of the policy's that it may no longer give */
    struct text unready;   /* the name of one that isn't Ready, if they are a StatefulSet's */
};

struct rollout_needs {
    VECTOR_FIELDS(struct rollout_need);
};

/* Reports on the workload's rollouts, and takes the next step in one of them. */
void rollouts_assess(struct assessment *assessment, struct rollout_needs needs);
