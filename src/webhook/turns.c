#include "webhook/turns.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/map.h"

#include <math.h>

/* Tens of usual reviews. Anything quicker is free, and leaves no trace here. */
#define COSTLY_SECONDS 0.001
/* Work that seems to take longer was interrupted, as when the machine is paused. */
#define LONGEST_REST_SECONDS 1.0

/* A namespace that is resting, or has turns waiting. */
struct share {
    double rests_until;
    STAILQ_HEAD(, namespace_turn) waiting;
    size_t bytes;
};

struct turns {
    struct map shares;
    size_t bytes;
    struct timer *next;
    bool loop_is_owed;     /* work was costly, and the loop hasn't looked at its sockets since */
    struct buffer working; /* the namespace of the work in hand, which may free its turn */
};

static struct share *share_of(struct turns *turns, struct text namespace)
{
    struct map_entry *entry = map_insert(&turns->shares, namespace);

    if (!entry->value) {
        struct share *share = entry->value = NEW(share);
        STAILQ_INIT(&share->waiting);
    }
    return entry->value;
}

static void work(struct turns *turns, const struct namespace_turn *turn, double started)
{
    const double extra_rest = turn->extra_rest, least_rest = turn->least_rest;

    buffer_set(&turns->working, turn->namespace);
    turn->work(turn->context);
    double ended = clock_monotonic();
    if (ended - started < COSTLY_SECONDS && least_rest == 0)
        return;
    struct share *share = share_of(turns, buffer_text(&turns->working));
    /* Long enough for each other costly namespace to work as long, and for the loop too. */
    double rest = (ended - started) * ((double)turns->shares.count + extra_rest);
    share->rests_until = ended + fmin(fmax(rest, least_rest), LONGEST_REST_SECONDS);
    turns->loop_is_owed = true;
    timer_start(turns->next, 0);
}

static struct namespace_turn *take_oldest(struct turns *turns, struct share *share)
{
    struct namespace_turn *turn = STAILQ_FIRST(&share->waiting);

    STAILQ_REMOVE_HEAD(&share->waiting, link);
    share->bytes -= turn->bytes;
    turns->bytes -= turn->bytes;
    return turn;
}

static struct map_entry *first_rested(const struct turns *turns)
{
    struct map_entry *first = NULL;
    double earliest = INFINITY;

    MAP_EACH(entry, &turns->shares) {
        const struct share *share = entry->value;
        if (share->rests_until < earliest) {
            earliest = share->rests_until;
            first = entry;
        }
    }
    return first;
}

static void serve_waiting(void *context)
{
    struct turns *turns = context;

    turns->loop_is_owed = false;
    while (turns->shares.count && !turns->loop_is_owed) {
        struct map_entry *entry = first_rested(turns);
        struct share *share = entry->value;
        double now = clock_monotonic();
        if (share->rests_until > now) {
            timer_start(turns->next, share->rests_until - now);
            return;
        }
        if (STAILQ_EMPTY(&share->waiting)) {
            free(share);
            map_remove(&turns->shares, entry);
            continue;
        }
        struct namespace_turn *turn = take_oldest(turns, share);
        if (turn->is_abandoned(turn->context))
            turn->refuse(turn->context, "the caller hung up behind its namespace's other reviews");
        else
            work(turns, turn, now);
    }
}

static void make_room(struct turns *turns, struct share *largest)
{
    MAP_EACH(entry, &turns->shares)
        if (((struct share *)entry->value)->bytes > largest->bytes)
            largest = entry->value;
    struct namespace_turn *turn = take_oldest(turns, largest);
    turn->refuse(turn->context, "too many of this namespace's reviews are waiting");
}

void turns_take(struct turns *turns, struct namespace_turn *turn)
{
    if (!turns->shares.count ||
        (!turns->loop_is_owed && !map_get(&turns->shares, turn->namespace))) {
        work(turns, turn, clock_monotonic());
        return;
    }
    struct share *share = share_of(turns, turn->namespace);
    STAILQ_INSERT_TAIL(&share->waiting, turn, link);
    share->bytes += turn->bytes;
    turns->bytes += turn->bytes;
    while (turns->bytes > TURNS_MOST_WAITING_BYTES)
        make_room(turns, share);
}

struct turns *turns_new(struct event_base *loop)
{
    struct turns *turns = NEW(turns);

    turns->next = timer_new(loop, serve_waiting, turns);
    return turns;
}

void turns_free(struct turns *turns)
{
    MAP_EACH(entry, &turns->shares)
        free(entry->value);
    map_cleanup(&turns->shares);
    timer_free(turns->next);
    buffer_cleanup(&turns->working);
    free(turns);
}
