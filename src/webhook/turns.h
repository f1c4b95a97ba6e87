/*
 * Shares the loop between namespaces. One whose review was costly rests for as long as that took,
 * up to a second, and its further reviews wait. Meanwhile the loop serves the other namespaces and
 * the Lease.
 */
#pragma once

#include "base/text.h"
#include "net/loop.h"

#include <sys/queue.h>

enum {
    /* Half of what the server may buffer, so that those who wait leave room for the others. */
    TURNS_MOST_WAITING_BYTES = 16 * 1024 * 1024,
};

struct turns;

/* One piece of work on a review. The caller fills in all but the link. */
struct namespace_turn {
    struct text namespace;
    size_t bytes; /* that are held while it waits */

    /* Asked when a turn has had to wait. One that nobody wants any more is refused. */
    bool (*is_abandoned)(void *context);
    /* Exactly one of these is called, now or from the loop. Either may free the turn. */
    void (*work)(void *context);
    void (*refuse)(void *context, const char *reason);
    void *context;
    double extra_rest; /* after costly work, in multiples of the time that it took */
    double least_rest; /* in seconds, however cheap the work was */
    STAILQ_ENTRY(namespace_turn) link;
};

struct turns *turns_new(struct event_base *loop);

/*
 * A namespace's turns come in order. Past TURNS_MOST_WAITING_BYTES, the namespace that holds most
 * has its oldest refused. Not to be called from a turn's own callbacks.
 */
void turns_take(struct turns *turns, struct namespace_turn *turn);

/* Forgets the turns that are waiting. */
void turns_free(struct turns *turns);
