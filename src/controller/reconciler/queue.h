/*
 * The objects that the reconciler follows, and the order in which it looks at them. Each namespace
 * has a queue of its own, and those take turns.
 */
#pragma once

#include "cache/store.h"
#include "controller/reconciler/groups.h"
#include "kube/rate_limit.h"

enum stage {
    STAGE_QUEUED,   /* to be assessed */
    STAGE_WRITABLE, /* to be assessed again, and written, when a write may be sent */
    STAGE_RESTING,
    STAGE_COUNT,
};

/* What has become of the policies, and of the objects that an object's assessment read. */
enum inputs {
    INPUTS_FOLLOWED, /* the object is in line with them, or was until it changed itself */
    INPUTS_CHANGED,
    INPUTS_BEING_FOLLOWED, /* by a write that hasn't succeeded yet */
};

/* One namespace's objects in one stage. */
struct line {
    struct district *district;
    TAILQ_HEAD(, tracked) objects;
    size_t count;
    TAILQ_ENTRY(line) link; /* while it is open: it has objects to serve, and isn't resting */
    bool is_open;
    struct timer *rest; /* only while it rests */
};

/* One namespace's objects. It exists while it has any. */
struct district {
    struct queue *queue;
    struct map_entry *entry;
    struct line lines[STAGE_COUNT];
    uint32_t sweep; /* how often all of them have been queued */

    /* How long the cluster's policies still wait for a tenant's queue to empty. */
    double patience;
    size_t strangers; /* they also wait for these: see `is_stranger` */
    bool is_awaited;
    bool is_restless; /* an edit of the tenant's has queued them, and they haven't come to rest */
    double served, debt;
    struct rate_limit writes;
};

struct queue {
    struct map districts;
    TAILQ_HEAD(, line) open[STAGE_RESTING];
    size_t counts[STAGE_COUNT];
    size_t awaited; /* districts */
    struct rate_limit writes_of_a_tenant;
    struct event_base *loop;
    struct timer *turn; /* the owner's; started whenever there is something to serve */
};

/* A pod or a workload. There is one for every pod in the cluster, so it has to stay small. */
struct tracked {
    TAILQ_ENTRY(tracked) link;
    struct district *district;
    struct stored_object *object;
    struct memberships *memberships;
    struct map_entry *counted; /* see reports_count() */
    struct map_entry *subject; /* interned: the workload that its findings name, if another */
    struct attempt *attempt;   /* only around a write */
    struct timer *alarm;       /* only while it waits for a time */
    uint32_t sweep;            /* `stage` is STAGE_QUEUED unless this is the district's */
    unsigned char stage;
    unsigned char resource;
    unsigned char inputs; /* an enum inputs */
    /* A workload that has yet to be assessed. It may be in a rollout, so it goes before pods. */
    bool is_stranger;
};

/* `qps` is the client's. */
void queue_init(struct queue *queue, struct event_base *loop, struct timer *turn, double qps);

/* Follows `object`, whose `tracking` becomes `tracked`, and queues it. */
void queue_add(struct queue *queue, struct tracked *tracked, enum resource resource,
               struct stored_object *object);
void queue_remove(struct tracked *tracked);

/* These queue every object, or those of a tenant that has made an edit, without visiting them. */
void queue_everything(struct queue *queue);
void queue_namespace(struct queue *queue, struct text namespace);

/* Of the namespace whose turn it is, the object that has been longest in the stage; or NULL. */
struct tracked *queue_first(const struct queue *queue, enum stage stage);

/*
 * Says how long an object's assessment took, before it moves on. A tenant whose policies make that
 * costly has to rest, and in the end is no longer waited for.
 */
void queue_charge(struct tracked *tracked, double seconds, bool is_tenant);

/* Says that the object has been assessed in full. */
void queue_note_known(struct tracked *tracked);

/* Says that the object is being written. What a tenant's edits call for has a rate of its own. */
void queue_charge_write(struct tracked *tracked);

/* False while that rate is used up. */
bool queue_lets_write(const struct tracked *tracked);

/* Whether nothing is queued, but for what tenants keep there for too long. */
bool queue_is_drained(const struct queue *queue);

/* Whether nothing at all is queued in the namespace. */
bool queue_is_drained_in(const struct queue *queue, struct text namespace);

void queue_move(struct tracked *tracked, enum stage stage);

/* Takes a `struct tracked`, or NULL. */
void requeue(void *tracked);

/* The same, because something that it depends on has changed. */
void requeue_for_input(void *tracked);

/* Whether all of its namespace has been queued since the object was last assessed. */
bool tracked_was_swept(const struct tracked *tracked);

/* Queues the object at this clock_monotonic(), in place of any earlier alarm. 0 is never. */
void requeue_at(struct tracked *tracked, double time);

/* Orders `struct tracked` by namespace, name and kind. */
int tracked_order(const void *a, const void *b);

/* "Pod shop/web-0" */
struct text tracked_describe(const struct tracked *tracked, struct arena *arena);
