/* What the operator would do to a cluster's pods and workloads, were its policies changed. */
#pragma once

#include "cli/input/inventory.h"
#include "cli/options/settings.h"
#include "controller/reconciler/decisions.h"

/* The top of a pod's chain of controllers, or the pod itself. */
struct subject {
    struct text namespace, kind, name;
    bool itself; /* the workload and its template, rather than its pods */
};

/* By namespace, kind and name. */
int subject_compare(const struct subject *a, const struct subject *b);

struct effect {
    struct subject subject;
    struct text policy;
    enum action action;
    bool audit; /* so it is only what Enforce would do */
    size_t pods;
    const char *obstacle;      /* why the operator wouldn't roll a workload that needs it */
    VECTOR(struct note) notes; /* the different ones, up to a limit for each rule */
    bool has_more_notes;
    bool replaces_pods; /* with ACTION_RECREATE: not all of them await an edit of the policy */
    size_t last_pod;
};

/* What a policy's status would first say. */
struct tally {
    const struct policy *policy;
    size_t matched, pods[COVERAGE_COUNT];
};

/* Start from `AUTO(forecast) forecast = {0}`. */
struct forecast {
    VECTOR(struct effect *) effects;     /* by namespace, subject, policy and action */
    VECTOR(struct tally) tallies;        /* one for each planned policy */
    size_t pods;                         /* all that were looked at */
    size_t pods_by_action[ACTION_COUNT]; /* each once, and none for an Audit policy */
    struct arena arena;
};

/*
 * `planned` replace or join `installed`, and the settings' removals leave. The effects are all that
 * those policies have, and any that the others don't have already.
 */
bool forecast_make(struct forecast *forecast, struct live *live, const struct settings *settings,
                   const struct ruleset *installed, const struct ruleset *planned,
                   struct error **error);

static inline void forecast_cleanup(struct forecast *forecast)
{
    arena_cleanup(&forecast->arena);
}
