/* One look at one object: what it depends on, and what it adds to the reports. */
#pragma once

#include "controller/reconciler/reports.h"

struct assessment {
    struct reconciler *reconciler;
    struct tracked *tracked;
    struct arena *arena;
    double now;
    struct engine engine; /* every fact that it asks for becomes a dependency */
    struct slice *object;
    struct text namespace;

    struct placement placement;
    struct counts counts;
    struct text sketch;  /* absent if any edit of a policy may concern it */
    struct text subject; /* of its findings; absent until there is one */
    bool names_workload; /* that subject is its workload, and not the object itself */
    double next_look;    /* 0 for none */
    bool incomplete;     /* it waits for a store, so what was found the last time stands */
    bool is_for_tenant;  /* the patch in hand has a change that a tenant's policy calls for */
    bool awaits_write;   /* it has a patch, and too many are in flight */
};

/* Calls `look`, applies the difference that it makes, and moves the object on in the queue. */
void assess(struct reconciler *reconciler, struct tracked *tracked,
            void (*look)(struct assessment *assessment));

/* Takes back all that the object's assessments have added. */
void assessment_retract(struct reconciler *reconciler, struct tracked *tracked);

/* A copy of the object, without the edits that `object` may have by now. */
struct slice *assessment_read(const struct assessment *assessment);

/* Asks for another look at this time. The earliest request holds. */
void assessment_look_again(struct assessment *assessment, double time);

/* Whether the time has come. If not, asks for another look then. */
bool assessment_reached(struct assessment *assessment, double time);

/* Takes an enum reason or an enum finding. True if that is news, and so worth an Event. */
bool assessment_find(struct assessment *assessment, struct report *report, unsigned finding,
                     struct text message);

/* The same, with a warning Event on the policy and a line in the log, once for a workload. */
void assessment_alert(struct assessment *assessment, struct report *report, enum finding finding,
                      struct text message);

/* Turns the engine's notes into findings and conflicts, and on a pod into counts and Events. */
void assessment_report(struct assessment *assessment, const struct outcome *outcome);

/* These queue the objects whose last assessment depended on an object, or on a store's health. */
void dependents_requeue(struct reconciler *reconciler, enum resource resource,
                        const struct stored_object *object);
void dependents_requeue_store(struct reconciler *reconciler, enum resource resource);
