/*
 * The pace that all policies' statuses share. Each of many policies that match a busy namespace
 * always has something new to say, which must not use up the requests that patches need.
 */
#pragma once

#include "base/turnstile.h"
#include "controller/reconciler/state.h"
#include "kube/lane.h"

enum status_news {
    NEWS_OF_READY, /* somebody may be waiting for it */
    NEWS_OF_PODS,
    NEWS_COUNT,
};

/* `admit` is called for each ticket in its turn. */
struct status_lanes *status_lanes_new(const struct reconciler *reconciler,
                                      void (*admit)(struct ticket *ticket));
/* Zeroed is outside. A ticket leaves when its write has ended. */
struct status_ticket {
    struct status_lane *lane; /* NULL while it is outside */
    struct pass pass;
    struct ticket ticket;
};

/* The tenants' statuses have lanes of their own, in which they take turns by namespace. */
struct status_lane *status_lane(struct status_lanes *lanes, enum status_news news, bool of_tenants);

/* `namespace` is absent for a policy of the cluster's. */
void status_lane_join(struct status_lane *lane, struct status_ticket *ticket,
                      struct text namespace);

/* Takes a ticket in any state. */
void status_lane_leave(struct status_ticket *ticket);

/* Every ticket must have left. */
void status_lanes_free(struct status_lanes *lanes);
