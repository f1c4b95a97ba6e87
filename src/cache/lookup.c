#include "cache/lookup.h"

#include "base/clock.h"

#include <math.h>

/* So that one pod with a thousand missing claims can't crowd out other reviews' look-ups. */
enum {
    MOST_FETCHES = 128
};

struct fetch {
    struct lookup *lookup;
    struct fact fact;
    struct kube_call *call;
};

static void find_fact(void *context, struct arena *arena, struct fact *fact)
{
    const struct lookup *lookup = context;

    VECTOR_EACH(fetch, &lookup->fetches) {
        if (fact_queries_equal(&(*fetch)->fact.query, &fact->query)) {
            *fact = (*fetch)->fact;
            return;
        }
    }
    if (lookup->cache) {
        cache_find_fact(lookup->cache, arena, fact);
        if (fact->state == FACT_FOUND || fact->query.kind == FACT_POLICY ||
            cache_is_denied(lookup->cache, fact->query.kind))
            return;
    }
    /* The cache may only be behind: a StatefulSet makes a claim just before the pod. */
    fact->state = FACT_PENDING;
    if (lookup->fetches.count >= MOST_FETCHES || clock_monotonic() >= lookup->deadline) {
        fact->state = FACT_FAILED;
        fact->failure = text_of(lookup->fetches.count >= MOST_FETCHES
                                    ? "the pod needs too many look-ups"
                                    : "timed out before the API server was asked");
    }
}

struct facts lookup_facts(struct lookup *lookup)
{
    return (struct facts){find_fact, lookup};
}

static const struct slice *answer_in(const struct fact_query *query, const struct slice *body)
{
    const struct slice *best = NULL;

    if (query->kind == FACT_LIMIT_RANGES)
        return slice_get(body, "items");
    if (query->kind != FACT_DEFAULT_CLASS)
        return fact_query_accepts(query, body) ? body : NULL;
    SLICE_EACH(class, slice_get(body, "items"))
        best = better_default_class(best, class);
    return best;
}

static void on_reply(void *context, const struct kube_reply *reply)
{
    struct fetch *fetch = context;
    struct lookup *lookup = fetch->lookup;
    struct fact *fact = &fetch->fact;
    const struct slice *answer = reply->failure ? NULL : answer_in(&fact->query, reply->body);

    fetch->call = NULL;
    if (answer) {
        fact->state = FACT_FOUND;
        fact->object = slice_parse(&lookup->arena, arena_copy(&lookup->arena, answer->raw), NULL);
    } else if (!reply->failure || reply->status == KUBE_NOT_FOUND) {
        fact->state = FACT_ABSENT;
    } else {
        fact->state = FACT_FAILED;
        fact->failure = arena_copy(&lookup->arena, text_of(reply->failure));
    }
    if (--lookup->outstanding == 0)
        lookup->done(lookup->context);
}

double seconds_until(double deadline)
{
    /* The client takes a timeout of 0 for its default. */
    return fmax(deadline - clock_monotonic(), 0.001);
}

static void start_fetch(struct lookup *lookup, const struct fact_query *query)
{
    struct arena *arena = &lookup->arena;
    struct fetch *fetch = ARENA_NEW(arena, fetch);
    struct kube_request request = {
        .verb = KUBE_GET,
        .resource = fact_resource(query->kind),
        .namespace = query->namespace,
        .name = query->name,
        .metadata_only = query->kind == FACT_NODE || query->kind == FACT_NAMESPACE ||
                         query->kind == FACT_DEPLOYMENT || query->kind == FACT_CRON_JOB,
        .lane = KUBE_LANE_URGENT,
        .timeout = seconds_until(lookup->deadline),
    };

    fetch->lookup = lookup;
    fetch->fact.query =
        (struct fact_query){query->kind, arena_copy(arena, query->namespace),
                            arena_copy(arena, query->name), arena_copy(arena, query->uid)};
    fetch->call = kube_send(lookup->client, &request, on_reply, fetch);
    VECTOR_PUSH(arena, &lookup->fetches, fetch);
    lookup->outstanding++;
}

void lookup_fetch(struct lookup *lookup, const struct outcome *outcome, void (*done)(void *context),
                  void *context)
{
    lookup->done = done;
    lookup->context = context;
    VECTOR_EACH(fact, &outcome->facts)
        if (fact->state == FACT_PENDING && lookup->fetches.count < MOST_FETCHES)
            start_fetch(lookup, &fact->query);
}

void lookup_cleanup(struct lookup *lookup)
{
    VECTOR_EACH(fetch, &lookup->fetches)
        kube_cancel((*fetch)->call);
    arena_cleanup(&lookup->arena);
}
