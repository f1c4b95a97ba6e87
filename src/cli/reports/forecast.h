/* What the operator would do to a cluster's pods and workloads, were its policies changed. */
#pragma once

#include "cli/reports/survey.h"

/* Start from `AUTO(forecast) forecast = {0}`. */
struct forecast {
    struct survey survey; /* its rows are sorted, and their topics are actions */
    const struct ruleset *planned;
    VECTOR(const struct policy *) listed; /* the same, in the order in which they run */
    size_t pods_by_action[ACTION_COUNT];  /* each once, and none for an Audit policy */
};

/*
 * `after` is all that will be in force once `planned` are applied, and the settings' removals made.
 * The rows have all that those policies would do, and whatever the others don't do already.
 */
bool forecast_make(struct forecast *forecast, struct cluster *cluster,
                   const struct ruleset *planned, const struct ruleset *after,
                   struct error **error);

static inline void forecast_cleanup(struct forecast *forecast)
{
    survey_cleanup(&forecast->survey);
}
