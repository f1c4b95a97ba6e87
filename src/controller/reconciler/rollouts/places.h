/*
 * A policy's places for rollouts. A workload that needs one waits in the policy's report until it
 * is granted one, and keeps that until the rollout has finished. The places taken are counted from
 * the markers, so a new leader carries on where the last stopped.
 */
#pragma once

#include "controller/reconciler/assessment.h"

/* A workload may be in several of these. */
enum position {
    POSITION_IN_FLIGHT,
    POSITION_STOPPING, /* it is stuck, and no other rollout starts */
    /* The lines, in the order in which they are served. */
    POSITION_WAITING_IN_PLACE, /* it is in flight, and needs no second place to be rolled again */
    POSITION_WAITING,
    POSITION_WAITING_LAST, /* it was stuck before we came, so it may well stay so */
};

void place_join(struct assessment *assessment, struct report *report, enum position position);

/* Whether the assessed workload, which is in this line, has had its turn come. */
bool place_is_granted(const struct assessment *assessment, const struct report *report,
                      const struct policy *policy, enum position line);

/* Gives out the places that are free. Call it only when the queue is drained. */
void rollouts_grant(struct reconciler *reconciler);

/* Queues the workloads that hold a place, since they may now be able to use it. */
void rollouts_resume(struct reconciler *reconciler);
