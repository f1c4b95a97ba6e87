/* Writing a rollout's marker into the assessed workload's record, and telling what came of it. */
#pragma once

#include "controller/reconciler/assessment.h"
#include "engine/record/record.h"

/* Each takes the workload's record, and needs write_allowed(). */

/* Asks the webhook to start a rollout. */
void marker_request(struct assessment *assessment, struct record *record,
                    const struct policy *policy, bool restart);

/*
 * A controller whose pods were refused tries again after up to a quarter of an hour, or as soon as
 * its object changes. This changes only the marker's stamp.
 */
void marker_nudge(struct assessment *assessment, struct record *record, const struct policy *policy,
                  struct rollout_marker marker);

void marker_finish(struct assessment *assessment, struct record *record,
                   const struct policy *policy, struct rollout_marker marker);
