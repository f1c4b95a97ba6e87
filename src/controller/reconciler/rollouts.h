/*
 * Paced rollouts, by the markers that engine/record.h describes. A workload that needs one waits in
 * its policy's report until it is granted a place, and keeps that until the rollout has finished.
 * The places taken are counted from the markers, so a new leader carries on where the last stopped.
 */
#pragma once

#include "controller/reconciler/assessment.h"
#include "controller/reconciler/progress.h"

struct workload {
    struct tracked tracked;
    /* The policy that has given it a place, from then until the cache shows it rolling. */
    char *granted;
    int64_t granted_generation;
    struct map rolled; /* revisions that have rolled it, in case its record is taken away */
    struct pace pace;
};

static inline struct workload *workload_of(struct tracked *tracked)
{
    return CONTAINER_OF(tracked, struct workload, tracked);
}

/* What a policy that may roll workloads wants of one. It may be nothing. */
struct rollout_need {
    const struct policy *policy;
    struct report *report;
    bool backfill, restart;
};

struct rollout_needs {
    VECTOR_FIELDS(struct rollout_need);
};

/* Reports on the workload's rollouts, and takes the next step in one of them. */
void rollouts_assess(struct assessment *assessment, struct rollout_needs needs);

/* Gives out the places that are free. Call it only when nothing is queued. */
void rollouts_grant(struct reconciler *reconciler);

/* Queues the workloads that hold a place, since they may now be able to use it. */
void rollouts_resume(struct reconciler *reconciler);
