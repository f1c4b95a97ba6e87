/*
 * The dry runs of policies that are being applied. Only a few policies are tried at once, and only
 * so many wait, so that a flood of them leaves connections and buffers for the reviews of pods.
 * Tenants take turns by namespace, and have places and buffers apart from the cluster's policies.
 */
#pragma once

#include "base/turnstile.h"
#include "cache/policies/policy_check.h"

#include <sys/queue.h>

struct trials;

/* The caller fills in the first group. Zeroed, it is one that never started. */
struct trial {
    struct trials *trials;
    struct policy *policy; /* owned. It must need a dry run, and takes the verdict. */
    double deadline;       /* by clock_monotonic() */
    size_t bytes;          /* that its review holds meanwhile */
    /* Asked when its time to start has come. One that nobody wants any more makes no dry run. */
    bool (*is_abandoned)(void *context);
    void (*done)(void *context); /* called once, from the loop, by the deadline */
    void *context;

    char *failure; /* once it is done: why there is no verdict on some rule, or NULL */

    struct timer *timer; /* NULL unless it is waiting or running */
    struct policy_check *check;
    struct pass pass;
    TAILQ_ENTRY(trial) link;
};

/* `namespace`, where the dry runs are made, is borrowed. */
struct trials *trials_new(struct kube_client *client, const char *namespace);

/* Every trial must have been cleaned up. */
void trials_free(struct trials *trials);

/* False if too many are waiting. It then has its `failure`, and `done` is never called. */
bool trial_start(struct trial *trial);

/* Cancels it if it is under way. */
void trial_cleanup(struct trial *trial);
