/*
 * Gives the policies that await a verdict their turns at dry runs, until each has one. The
 * cluster's go first, and tenants take turns by namespace.
 */
#pragma once

#include "base/turnstile.h"
#include "cache/policies/policy_check.h"

#include <sys/queue.h>

struct check_queue;

/* Embedded in what it is for. Zeroed is outside the queue. */
struct check_ticket {
    struct policy *policy; /* NULL while it is outside */
    char *failure;         /* why the last attempt gave no verdict */

    struct check_queue *queue;
    struct pass pass;
    TAILQ_ENTRY(check_ticket) link; /* unless the pass is waiting */
    struct policy_check *check;
    double started, not_before;
    int failures;
};

/* `attempted` follows each attempt. With a verdict, the ticket has left the queue by then. */
struct check_queue *check_queue_new(struct kube_client *client, const char *namespace,
                                    void (*attempted)(struct check_ticket *ticket));

/* Tickets must have left first. */
void check_queue_free(struct check_queue *queue);

/* The policy is borrowed, and must need a dry run. */
void check_queue_join(struct check_queue *queue, struct check_ticket *ticket,
                      struct policy *policy);

/* Takes a ticket that is outside, and one whose policy has been freed. */
void check_queue_leave(struct check_ticket *ticket);
