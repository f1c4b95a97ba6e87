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
    STAGE_UNREAD,   /* to be queued when it has been read again: see rereads.h */
    STAGE_RESTING,
    STAGE_COUNT,
};

/* What has become of the policies, and of the objects that an object's assessment read. */
enum inputs {
    INPUTS_FOLLOWED, /* the object is in line with them, or was until it changed itself */
    INPUTS_CHANGED,
    INPUTS_BEING_FOLLOWED, /* by a write that hasn't succeeded yet */
};

/* Which of a namespace's objects are to be assessed. */
enum sweep {
    SWEEP_IF_CONCERNED, /* see edits.h */
    SWEEP_ALL,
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
    uint32_t last_sweep_of_all;

    bool is_being_read;
    char *next_page;  /* of its pods' list; NULL unless one is under way */
    int futile_reads; /* in a row */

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
    struct map alarms;  /* from the addresses of the few objects that wait for a time, to timers */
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
    struct map_entry *sketch;  /* interned; NULL if any edit of a policy may concern it */
    struct attempt *attempt;   /* only around a write */
    uint32_t sweep; /* unless this is the district's, it is queued, and `stage` is where it was */
    unsigned char stage;
    unsigned char resource;
    unsigned char inputs; /* an enum inputs */
    /* A workload that has yet to be assessed. It may be in a rollout, so it goes before pods. */
    bool is_stranger : 1;
    bool has_turn_to_write : 1; /* at its next assessment */
    bool has_alarm : 1;
};

/* NULL if it isn't followed, or for NULL. */
static inline struct tracked *tracked_of(const struct stored_object *object)
{
    return object ? object->entry.value : NULL;
}

/* `qps` is the client's. */
void queue_init(struct queue *queue, struct event_base *loop, struct timer *turn, double qps);

/* Follows `object` as `tracked`, and queues it. */
void queue_add(struct queue *queue, struct tracked *tracked, enum resource resource,
               struct stored_object *object);
void queue_remove(struct tracked *tracked);

/* These queue every object, or a namespace's, without visiting them. */
void queue_everything(struct queue *queue, enum sweep sweep);
void queue_namespace(struct queue *queue, struct text namespace);

/* The same after an edit that a tenant can make, as often as it likes. */
void queue_tenant(struct queue *queue, struct text namespace);

size_t district_size(const struct district *district);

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

/*
 * A namespace has one read at a time, for this pod or for a page, and only once all that the last
 * one brought has been assessed. After a read that was of no use, it pauses. `next_page` is absent
 * unless a list goes on. The end returns how many reads in a row have been of no use.
 */
void queue_begin_read(struct tracked *pod);
int queue_end_read(struct queue *queue, struct text namespace, struct text next_page,
                   bool was_of_use);

/* Whether nothing is queued or unread, but for what tenants keep there for too long. */
bool queue_is_drained(const struct queue *queue);

/* Whether nothing at all is queued or unread in the namespace. */
bool queue_is_drained_in(const struct queue *queue, struct text namespace);

void queue_move(struct tracked *tracked, enum stage stage);

/* Takes a `struct tracked`, or NULL. */
void requeue(void *object);

/* The same, because something that it depends on has changed. */
void requeue_for_input(void *tracked);

/* Whether all of its namespace has been queued since the object was last assessed. */
bool tracked_was_swept(const struct tracked *tracked);

/* Whether nothing but SWEEP_IF_CONCERNED has queued it. */
bool tracked_is_queued_if_concerned(const struct tracked *tracked);

/* Queues the object at this clock_monotonic(), in place of any earlier alarm. 0 is never. */
void requeue_at(struct tracked *tracked, double time);

/* Orders `struct tracked` by namespace, name and kind. */
int tracked_order(const void *a, const void *b);

/* "Pod shop/web-0" */
struct text tracked_describe(const struct tracked *tracked, struct arena *arena);
