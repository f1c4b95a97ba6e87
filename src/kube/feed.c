/*
 * Each object of a list is handled as it arrives, so a list takes no memory of its own. A watch
 * goes on from the list's version, and each later watch from the last event or bookmark. The caches
 * keep their contents through each of these faults:
 *
 * - The server is unreachable, or answers 401, 403 or 404: try again at least every 2 s. For an
 *   optional resource, the pauses after a 403 or 404 double up to 30 s.
 * - 429 or 5xx: try again after Retry-After, or else after pauses that double up to 30 s.
 * - No reply, or 5xx, twice in a row: list again.
 * - A watch is cut, even within an event: watch again from the last whole event.
 * - A watch closes at once: the same, after pauses that double up to 30 s. List again after every
 *   fifth.
 * - A watch goes silent: give up just after the server should have ended it, which is 1 to 1.5
 *   times --kube-api-timeout. List again if it gave no event at all.
 * - The peer vanishes: TCP keep-alives end the connection after 30 s.
 * - 410: list again. What the list lacks counts as deleted.
 * - A continue token expires: list again in one piece.
 */
#include "kube/feed.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/random.h"
#include "kube/framing.h"
#include "kube/message.h"

#include <math.h>

/* After failures that cost the server nothing, so that its return is noticed soon. */
static const struct backoff CHEAP_RETRY = {.first = 0.2, .longest = 2};
static const struct backoff COSTLY_RETRY = {.first = 0.2, .longest = 30};

/* A watch that stays open this long is working. */
#define STEADY_SECONDS 1.0
/* The share of its length by which a watch may overrun before we call it silent. */
#define WATCH_GRACE 0.1

enum {
    PAGE_SIZE = 500,
    /* After this many bad watches in a row, the fault may lie in where they start. */
    BAD_WATCHES_BEFORE_LIST = 5,
    /* One may only have gone to an API server that was stopping, while the others run. */
    MISSES_IN_AN_OUTAGE = 2,
    /* How deep an object's name and version lie. */
    ITEM_IDENTITY_DEPTH = 2,
    EVENT_IDENTITY_DEPTH = 3,
};

static struct metric unreadable_objects = {
    .name = "podmutator_unreadable_objects_total",
    .help = "Listed or watched objects that were treated as absent, being too large or too deep.",
    .type = METRIC_COUNTER,
    .labels = {"resource"},
};

struct feed {
    struct feed_source *source;
    char *namespace;
    struct feed_health health;

    char *version;   /* where the next watch starts; NULL if a list must come first */
    char *next_page; /* NULL for the first */
    bool unpaged;
    struct timer *resume, *steady;
    int cheap_failures, costly_failures, bad_watches;
    double failing_since;
    int misses;       /* requests that found the server away, since it last took one */
    double watch_due; /* when the server should end the watch under way; 0 for a list */
    bool interrupted; /* the last request failed, or was a watch that ended early */

    /* The request under way. */
    struct kube_call *call;
    struct framer framer;
    bool opened, advanced;
    char *fault; /* what was wrong inside a 200 */
    int fault_status;
};

static void set_health(struct feed *feed, const char *failure, bool serious, bool denied)
{
    struct feed_health *health = &feed->health;

    if (!string_set(&health->failure, text_of(failure)) && serious == health->serious &&
        denied == health->denied)
        return;
    health->serious = serious;
    health->denied = denied;
    feed->source->health_changed(feed->source);
}

static void set_healthy(struct feed *feed)
{
    set_health(feed, NULL, false, false);
}

static bool is_denial(const struct feed *feed, const struct kube_reply *reply)
{
    return feed->source->optional &&
           (reply->status == KUBE_FORBIDDEN || reply->status == KUBE_NOT_FOUND);
}

static bool may_pass(const struct kube_reply *reply)
{
    return reply->status == KUBE_NO_REPLY || reply->status == KUBE_TOO_MANY_REQUESTS ||
           reply->status >= KUBE_SERVER_ERROR;
}

static void set_failure(struct feed *feed, const struct kube_reply *reply)
{
    const struct feed_health *health = &feed->health;
    double now = clock_monotonic();

    if (!health->failure)
        feed->failing_since = now;
    set_health(feed, reply->failure,
               health->serious || !health->synced || !may_pass(reply) ||
                   now - feed->failing_since >= kube_client_timeout(feed->source->client),
               health->denied || is_denial(feed, reply));
}

static void forget_position(struct feed *feed)
{
    free(MOVE(feed->version));
    free(MOVE(feed->next_page));
}

/*
 * Meanwhile etcd may have been restored from a backup. The server takes a watch from a version
 * that it hasn't reached, and stays silent until it has, so only a list would show that.
 */
static bool had_outage(const struct feed *feed)
{
    return feed->misses >= MISSES_IN_AN_OUTAGE;
}

static void back_off(struct feed *feed, const struct kube_reply *reply)
{
    /* A denial may stand for months, and each attempt is a line in the server's audit log. */
    bool cheap = reply->status < KUBE_SERVER_ERROR && reply->status != KUBE_GONE &&
                 reply->status != KUBE_TOO_MANY_REQUESTS && !feed->opened &&
                 !is_denial(feed, reply);
    double pause = cheap || reply->retry_after > 0
                       ? backoff_pause(CHEAP_RETRY, feed->cheap_failures++)
                       : backoff_pause(COSTLY_RETRY, feed->costly_failures++);

    timer_start(feed->resume, fmax(reply->retry_after, pause / 2) + pause / 2 * random_fraction());
}

/* Returns false, for a reader to end its stream with. */
static bool set_fault(struct feed *feed, int status, const char *fault)
{
    feed->fault_status = status;
    string_set(&feed->fault, text_of(fault));
    return false;
}

/* The reply, with a fault from inside the stream in place of its 200. */
static struct kube_reply end_request(struct feed *feed, const struct kube_reply *reply)
{
    feed->call = NULL;
    feed->interrupted = reply->failure || clock_monotonic() < feed->watch_due;
    if (feed->opened)
        feed->misses = 0;
    else if (reply->status == KUBE_NO_REPLY || reply->status >= KUBE_SERVER_ERROR)
        feed->misses++;
    if (!reply->failure && !feed->fault && !framer_complete(&feed->framer))
        set_fault(feed, KUBE_NO_REPLY, "the API server's reply was cut short");
    if (reply->status == KUBE_NOT_FOUND && feed->source->resource == RESOURCE_POLICY)
        set_fault(feed, KUBE_NOT_FOUND, "the CRD " POLICY_CRD " is not installed");
    if (!feed->fault)
        return *reply;
    return (struct kube_reply){.status = feed->fault_status, .failure = feed->fault};
}

/* Of an object that the slicer refuses, just enough to tell which it is. May be NULL. */
static const struct slice *read_outline(struct arena *arena, struct text json, size_t depth)
{
    AUTO(buffer) outline = {0};

    framing_outline(&outline, json, depth);
    return slice_parse(arena, arena_copy(arena, buffer_text(&outline)), NULL);
}

static void report_unreadable(const struct feed *feed, const struct slice *outline,
                              const struct error *error)
{
    const char *resource = resources[feed->source->resource].plural;
    AUTO_FREE char *namespace = text_copy(slice_string_at(outline, "metadata.namespace"));
    AUTO_FREE char *name = text_copy(slice_string_at(outline, "metadata.name"));

    metric_add(&unreadable_objects, 1, LABELS(resource));
    log_warn("treating an object that cannot be read as absent", "resource", resource, "namespace",
             namespace, "name", name, "error", error ? error->message : "larger than 16 MiB");
}

static void note_opened(struct feed *feed)
{
    const struct feed_source *source = feed->source;

    feed->opened = true;
    if (feed->interrupted && source->handler.reconnected)
        source->handler.reconnected(source->context);
}

static void on_page_opened(void *context)
{
    struct feed *feed = context;

    note_opened(feed);
    if (!feed->next_page)
        feed->source->handler.list_started(feed->source->context, text_of(feed->namespace));
}

static bool read_item(void *context, struct text *bytes)
{
    struct feed *feed = context;
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct text json;
    enum frame frame = framer_next(&feed->framer, bytes, &json);

    if (frame == FRAME_MALFORMED)
        return set_fault(feed, KUBE_BAD_REQUEST, "the API server's reply is not a list");
    if (frame == FRAME_OVERSIZED)
        report_unreadable(feed, NULL, NULL);
    if (frame != FRAME_OBJECT)
        return true;
    const struct slice *object = slice_parse(&arena, json, &error);
    if (object)
        feed->source->handler.seen(feed->source->context, object);
    else
        report_unreadable(feed, read_outline(&arena, json, ITEM_IDENTITY_DEPTH), error);
    return true;
}

static void list_failed(struct feed *feed, const struct kube_reply *reply)
{
    bool expired = reply->status == KUBE_GONE && feed->next_page;

    /* Pages that were too slow once would be again, and one piece costs us no more memory. */
    feed->unpaged |= expired;
    if (!may_pass(reply) || had_outage(feed))
        forget_position(feed);
    back_off(feed, reply);
    if (!expired)
        set_failure(feed, reply);
}

static void list_finished(struct feed *feed, struct text version)
{
    string_set(&feed->version, version);
    feed->unpaged = false;
    feed->health.synced = true;
    feed->health.last_heard = clock_monotonic();
    feed->source->handler.list_finished(feed->source->context, text_of(feed->namespace));
    if (!feed->bad_watches) /* A list says nothing of what is wrong with watches. */
        set_healthy(feed);
}

static void on_page_done(void *context, const struct kube_reply *outer)
{
    struct feed *feed = context;
    struct kube_reply reply = end_request(feed, outer);
    AUTO(arena) arena = {0};
    const struct slice *list = slice_parse(&arena, buffer_text(&feed->framer.envelope), NULL);
    struct text version = slice_string_at(list, "metadata.resourceVersion");

    if (!reply.failure && !version.length)
        reply.failure = "the API server's reply is not a list";
    if (reply.failure) {
        list_failed(feed, &reply);
        return;
    }
    string_set(&feed->next_page, slice_string_at(list, "metadata.continue"));
    timer_start(feed->resume, 0);
    if (!feed->next_page)
        list_finished(feed, version);
}

static void on_watch_opened(void *context)
{
    struct feed *feed = context;

    note_opened(feed);
    timer_start(feed->steady, STEADY_SECONDS);
}

static void on_watch_steady(void *context)
{
    struct feed *feed = context;

    feed->cheap_failures = feed->costly_failures = feed->bad_watches = 0;
    set_healthy(feed);
}

static bool apply_event(struct feed *feed, struct arena *arena, const struct slice *event,
                        bool readable)
{
    const struct feed_source *source = feed->source;
    struct text type = slice_get_string(event, "type");
    const struct slice *object = slice_get(event, "object");
    struct text version = slice_string_at(object, "metadata.resourceVersion");
    bool present = text_is(type, "ADDED") || text_is(type, "MODIFIED");

    if (text_is(type, "ERROR")) {
        int status = (int)slice_integer(slice_get(object, "code"), KUBE_SERVER_ERROR);
        return set_fault(feed, status, message_refusal(arena, status, object));
    }
    if (!version.length || !(present || text_is(type, "DELETED") || text_is(type, "BOOKMARK")))
        return set_fault(feed, KUBE_BAD_REQUEST, "the API server sent a malformed watch event");
    string_set(&feed->version, version);
    feed->advanced = true;
    feed->health.last_heard = clock_monotonic();
    if (present && readable)
        source->handler.seen(source->context, object);
    else if (!text_is(type, "BOOKMARK"))
        source->handler.deleted(source->context, object);
    return true;
}

static bool read_event(void *context, struct text *bytes)
{
    struct feed *feed = context;
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct text json;
    enum frame frame = framer_next(&feed->framer, bytes, &json);

    if (frame == FRAME_NEEDS_MORE)
        return true;
    const struct slice *event = frame == FRAME_OBJECT ? slice_parse(&arena, json, &error) : NULL;
    if (error && (event = read_outline(&arena, json, EVENT_IDENTITY_DEPTH)))
        report_unreadable(feed, slice_get(event, "object"), error);
    return apply_event(feed, &arena, event, !error);
}

static void watch_failed(struct feed *feed, const struct kube_reply *reply)
{
    int status = reply->status;
    bool expected = status == KUBE_NO_REPLY || status == KUBE_TOO_MANY_REQUESTS;
    /* Something on the way may be holding back every watch, and then only lists get through. */
    bool mute = reply->timed_out && feed->opened && !feed->advanced;

    if (status == KUBE_GONE || status == KUBE_NOT_FOUND || status == KUBE_BAD_REQUEST ||
        status == KUBE_SERVER_TIMEOUT || (!expected && feed->fault) || mute || had_outage(feed))
        forget_position(feed);
    back_off(feed, reply);
    if (status == KUBE_GONE) {
        log_info("listing again, as a watch has expired", "resource",
                 resources[feed->source->resource].plural, "namespace", feed->namespace);
        return;
    }
    /* A watch that broke without getting anywhere counts, but a server that is away doesn't. */
    if ((!expected || (feed->opened && !feed->advanced)) &&
        ++feed->bad_watches % BAD_WATCHES_BEFORE_LIST == 0)
        forget_position(feed);
    set_failure(feed, reply);
}

static void on_watch_done(void *context, const struct kube_reply *outer)
{
    struct feed *feed = context;
    struct kube_reply reply = end_request(feed, outer);
    bool brief = timer_running(feed->steady);

    timer_stop(feed->steady);
    if (!reply.failure && brief && !feed->advanced)
        reply = (struct kube_reply){.failure = "the API server closed the watch at once"};
    /* Load balancers cut long requests as a matter of course. */
    bool cut = reply.status == KUBE_NO_REPLY && feed->opened && !brief && !reply.timed_out;
    if (reply.failure && !cut) {
        watch_failed(feed, &reply);
        return;
    }
    if (!cut)
        feed->health.last_heard = clock_monotonic();
    timer_start(feed->resume, brief ? CHEAP_RETRY.first : 0);
}

static void add_parameter(struct buffer *query, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(query, "%s%s=", query->length ? "&" : "", name);
    escape_url(query, text_of(value));
}

/* Returns how long to wait for the end. Lengths vary, so that watches don't all end together. */
static double add_watch_parameters(struct buffer *query, struct feed *feed)
{
    double usual = fmax(kube_client_timeout(feed->source->client), 2 * STEADY_SECONDS);
    double seconds = floor(usual * (1 + random_fraction() / 2));

    feed->watch_due = clock_monotonic() + seconds;
    buffer_printf(query, "watch=true&allowWatchBookmarks=true&timeoutSeconds=%.0f", seconds);
    add_parameter(query, "resourceVersion", feed->version);
    return seconds * (1 + WATCH_GRACE) + STEADY_SECONDS;
}

/* A list names no resourceVersion, so the server answers with its newest state. */
static void send_request(void *context)
{
    static const struct kube_reader page_reader = {on_page_opened, read_item, on_page_done};
    static const struct kube_reader watch_reader = {on_watch_opened, read_event, on_watch_done};
    struct feed *feed = context;
    const struct feed_source *source = feed->source;
    AUTO(buffer) query = {0};
    struct kube_request request = {
        .resource = source->resource,
        .namespace = text_of(feed->namespace),
        .metadata_only = source->metadata_only,
        .lane = feed->version ? KUBE_LANE_WATCH : KUBE_LANE_LIST,
    };

    feed->watch_due = 0;
    if (feed->version)
        request.timeout = add_watch_parameters(&query, feed);
    else if (!feed->unpaged)
        buffer_printf(&query, "limit=%d", PAGE_SIZE);
    add_parameter(&query, "continue", feed->next_page);
    add_parameter(&query, "fieldSelector", source->field_selector);
    request.query = buffer_string(&query);
    framer_cleanup(&feed->framer);
    feed->framer = (struct framer){.framing = feed->version ? FRAMING_WATCH : FRAMING_LIST};
    feed->opened = feed->advanced = false;
    free(MOVE(feed->fault));
    feed->call =
        kube_stream(source->client, &request, feed->version ? &watch_reader : &page_reader, feed);
}

struct feed *feed_start(struct feed_source *source, struct text namespace)
{
    struct feed *feed = NEW(feed);
    struct event_base *loop = kube_client_loop(source->client);

    feed->source = source;
    string_set(&feed->namespace, namespace);
    feed->health.last_heard = clock_monotonic();
    feed->resume = timer_new(loop, send_request, feed);
    feed->steady = timer_new(loop, on_watch_steady, feed);
    timer_start(feed->resume, 0);
    return feed;
}

void feed_restart(struct feed *feed)
{
    kube_cancel(MOVE(feed->call));
    forget_position(feed);
    feed->health.synced = false;
    timer_stop(feed->steady);
    timer_start(feed->resume, 0);
}

const struct feed_health *feed_health(const struct feed *feed)
{
    return &feed->health;
}

void feed_free(struct feed *feed)
{
    if (!feed)
        return;
    kube_cancel(feed->call);
    forget_position(feed);
    timer_free(feed->resume);
    timer_free(feed->steady);
    framer_cleanup(&feed->framer);
    free(feed->fault);
    free(feed->health.failure);
    free(feed->namespace);
    free(feed);
}
