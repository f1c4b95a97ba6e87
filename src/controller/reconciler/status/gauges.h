/* The metrics of each policy's state. Only the leader has them, whether it writes statuses or not.
 */
#pragma once

#include "controller/reconciler/status/conditions.h"

/* What a tenant's policy has added to the series that all of those share. Zeroed is nothing. */
struct shown {
    size_t pods[COVERAGE_COUNT];
    const char *reason;
};

void gauges_show_pods(const struct report *report, struct shown *shown);
void gauges_show_readiness(const struct report *report, const struct status_facts *facts,
                           struct shown *shown);
void gauges_take_back(struct shown *shown);

/* The policy may have been deleted, or be one that only a record names. */
void gauges_show_leftovers(const struct reconciler *reconciler, struct text policy);

void gauges_clear(void);
