/* What the parts of the reconciler share. */
#pragma once

#include "base/backoff.h"
#include "cache/cache.h"
#include "controller/reconciler/options.h"
#include "controller/reconciler/queue.h"
#include "kube/events.h"

TAILQ_HEAD(report_list, report);

struct reconciler {
    struct cache *cache;
    struct event_recorder *events,
        *tenants_events; /* apart, so that no tenant crowds out the rest */
    struct reconciler_options options;
    struct cache_observer observer;
    struct queue queue;

    enum detail needed_stores[RESOURCE_COUNT];
    bool has_begun;
    bool rules_changed; /* and `needed_stores` doesn't yet reflect it */
    bool caught_up;     /* everything has been assessed under the cluster's present rules */
    struct map behind;  /* the namespaces that haven't been, under their own */
    struct map edited;  /* the names of policies: see edits.h */

    struct group_set dependents; /* by the object, or the whole store, that they depend on */
    struct group_set unanswered; /* by the store that has to finish a list first */
    struct deleted_policies *deleted_policies;
    /* These two are provisional.c's. */
    struct map holds;      /* from policies' names to the timers that end their wait */
    struct group_set held; /* by the policy for which they wait */

    struct map reports;  /* from policies' names to `struct report` */
    struct map departed; /* the same, for those whose policies have been deleted */
    struct report_list changed_reports, backlog; /* see report_review() */
    struct map counted;                          /* interned: see reports_count() */
    struct map subjects, sketches;               /* interned: see `struct tracked` */
    struct group_set leftovers; /* pods, by the policy that gave them, which may be gone */
    bool rollouts_changed;

    /* These three are status.c's. */
    struct status_lanes *status_lanes;
    struct crd_check *crd_check;
    struct timer *lacks_settling; /* runs while a lack may be yet to be noticed */

    LIST_HEAD(, attempt) attempts; /* the writes in flight */
    size_t attempt_count;
    double failure_logged_at;

    /* These are rereads.c's. */
    LIST_HEAD(, reread) rereads;
    size_t rereads_of_lines, rereads_for_writes;
    struct map unreadable; /* from the namespaces whose reads keep failing, to why */
};

#define RECONCILER_RETRY ((struct backoff){.first = 0.5, .longest = 60})
