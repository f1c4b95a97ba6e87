/*
 * One object gets 25 Events at once and then one every five minutes, and the rest are dropped. In
 * all, 50 are sent at once and then 20 a second, and up to 1,000 wait their turn. Tenants' Events
 * have a second such allowance, of which one namespace may have 64 waiting.
 */
#include "kube/events.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "kube/rate_limit.h"
#include "json/build.h"

#include <inttypes.h>
#include <sys/queue.h>

enum {
    LONGEST_MESSAGE = 1024,
    LONGEST_NAME_PREFIX = 200,
    MOST_REMEMBERED = 2 * EVENTS_MOST_WAITING,
};

static const struct rate_limit subject_limit = {.rate = 1.0 / 300, .burst = 25};
/* Leaves most of the client's own limit to the reconciler. */
static const struct rate_limit overall_limit = {.rate = 20, .burst = 50};

static struct metric events = {
    .name = "podmutator_events_total",
    .help = "Kubernetes Events: sent, failed, or dropped at a limit.",
    .type = METRIC_COUNTER,
    .labels = {"result"},
};

/* One Event, and how often it has happened. */
struct series {
    STAILQ_ENTRY(series) link;
    enum resource resource;
    enum event_type type;
    char *namespace, *subject, *uid, *reason, *message;
    char *name; /* NULL until the Event is created */
    int64_t count;
    double first_at, last_at;
    bool waiting;
};

struct event_recorder {
    struct kube_client *client;
    struct map series; /* by subject, type, reason and message */
    struct map limits; /* by subject */
    STAILQ_HEAD(, series) waiting;
    size_t waiting_count, share;
    struct map waiting_by_namespace; /* counts */
    struct rate_limit limit;
    struct timer *timer;
    uint64_t last_suffix;
    bool failing;

    /* One at a time, so that repeats gather while they wait. */
    struct series *sending;
    struct kube_call *call;
    bool creating;
};

static void series_free(struct series *series)
{
    free(series->namespace);
    free(series->subject);
    free(series->uid);
    free(series->reason);
    free(series->message);
    free(series->name);
    free(series);
}

static void enqueue(struct event_recorder *recorder, struct series *series)
{
    if (series->waiting)
        return;
    series->waiting = true;
    STAILQ_INSERT_TAIL(&recorder->waiting, series, link);
    recorder->waiting_count++;
    map_insert(&recorder->waiting_by_namespace, text_of(series->namespace))->count++;
    timer_ensure(recorder->timer, 0);
}

static struct series *dequeue(struct event_recorder *recorder)
{
    struct series *series = STAILQ_FIRST(&recorder->waiting);
    struct map_entry *own = map_find(&recorder->waiting_by_namespace, text_of(series->namespace));

    STAILQ_REMOVE_HEAD(&recorder->waiting, link);
    recorder->waiting_count--;
    if (!--own->count)
        map_remove(&recorder->waiting_by_namespace, own);
    series->waiting = false;
    return series;
}

static void on_sent(void *context, const struct kube_reply *reply)
{
    struct event_recorder *recorder = context;
    struct series *series = MOVE(recorder->sending);
    bool expired = reply->status == KUBE_NOT_FOUND && !recorder->creating;
    /* libcurl sends a request again if its connection dies unanswered. */
    bool failed = reply->failure && reply->status != KUBE_CONFLICT;

    recorder->call = NULL;
    timer_ensure(recorder->timer, 0);
    if (expired || (failed && recorder->creating))
        free(MOVE(series->name));
    if (expired) {
        enqueue(recorder, series);
        return;
    }
    metric_add(&events, 1, LABELS(failed ? "failed" : "sent"));
    if (failed && !recorder->failing)
        log_warn("cannot record an event", "reason", series->reason, "error", reply->failure);
    recorder->failing = failed;
}

static char *make_name(struct event_recorder *recorder, const char *subject)
{
    uint64_t nanoseconds = (uint64_t)(clock_wall() * 1e9);
    struct text prefix = text_truncate(text_of(subject), LONGEST_NAME_PREFIX);

    while (text_ends_with(prefix, text_of(".")) || text_ends_with(prefix, text_of("-")))
        prefix.length--;
    recorder->last_suffix =
        nanoseconds > recorder->last_suffix ? nanoseconds : recorder->last_suffix + 1;
    return xasprintf("%.*s.%" PRIx64, TEXT_ARGS(prefix), recorder->last_suffix);
}

static void describe(struct json_object *event, const struct series *series)
{
    struct timestamp first = timestamp_seconds(series->first_at);

    build_set_string(event, "apiVersion", resources[RESOURCE_EVENT].api_version);
    build_set_string(event, "kind", resources[RESOURCE_EVENT].kind);
    build_set_string(build_set(event, "metadata", build_object()), "name", series->name);
    struct json_object *subject = build_set(event, "involvedObject", build_object());
    build_set_string(subject, "apiVersion", resources[series->resource].api_version);
    build_set_string(subject, "kind", resources[series->resource].kind);
    build_set_string(subject, "namespace", series->namespace);
    build_set_string(subject, "name", series->subject);
    build_set_string(subject, "uid", series->uid);
    build_set_string(event, "type", series->type == EVENT_WARNING ? "Warning" : "Normal");
    build_set_string(event, "reason", series->reason);
    build_set_string(event, "message", series->message);
    build_set_string(event, "firstTimestamp", first.string);
    build_set_string(event, "reportingComponent", PACKAGE_NAME);
    build_set_string(build_set(event, "source", build_object()), "component", PACKAGE_NAME);
}

static void send_series(struct event_recorder *recorder, struct series *series)
{
    AUTO(json_object) *event = build_object();
    struct timestamp last = timestamp_seconds(series->last_at);

    recorder->sending = series;
    recorder->creating = !series->name;
    if (recorder->creating) {
        series->name = make_name(recorder, series->subject);
        describe(event, series);
    }
    build_set(event, "count", build_integer(series->count));
    build_set_string(event, "lastTimestamp", last.string);
    const struct kube_request request = {
        .verb = recorder->creating ? KUBE_CREATE : KUBE_MERGE_PATCH,
        .resource = RESOURCE_EVENT,
        .namespace = text_of(*series->namespace ? series->namespace : "default"),
        .name = text_of(series->name),
        .body = build_json(event),
        .leader_only = true,
    };
    recorder->call = kube_send(recorder->client, &request, on_sent, recorder);
}

static void send_next(void *context)
{
    struct event_recorder *recorder = context;
    if (!recorder->waiting_count || recorder->call)
        return;
    double wait = rate_limit_take(&recorder->limit, clock_monotonic());
    if (wait > 0) {
        timer_start(recorder->timer, wait);
        return;
    }
    send_series(recorder, dequeue(recorder));
}

/* Bounds memory. A repeat of what was forgotten starts a new Event. */
static void forget_idle(struct event_recorder *recorder)
{
    MAP_EACH(entry, &recorder->series) {
        struct series *series = entry->value;
        if (!series->waiting && series != recorder->sending) {
            series_free(series);
            map_remove(&recorder->series, entry);
        }
    }
    MAP_EACH(entry, &recorder->limits)
        free(entry->value);
    map_cleanup(&recorder->limits);
}

static bool within_limits(struct event_recorder *recorder, struct text namespace,
                          struct text subject_key)
{
    const struct map_entry *own = map_find(&recorder->waiting_by_namespace, namespace);

    if (recorder->waiting_count >= EVENTS_MOST_WAITING || (own && own->count >= recorder->share))
        return false;
    struct map_entry *entry = map_insert(&recorder->limits, subject_key);
    if (!entry->value)
        entry->value = memcpy(NEW(rate_limit), &subject_limit, sizeof(subject_limit));
    return rate_limit_take(entry->value, clock_monotonic()) == 0;
}

static struct series *series_new(const struct event_subject *subject, enum event_type type,
                                 const char *reason, struct text message)
{
    struct series *series = NEW(series);

    *series = (struct series){
        .resource = subject->resource,
        .type = type,
        .namespace = text_copy(subject->namespace),
        .subject = text_copy(subject->name),
        .uid = text_copy(subject->uid),
        .reason = xstrdup(reason),
        .message = text_copy(message),
        .first_at = clock_wall(),
    };
    return series;
}

void event_record(struct event_recorder *recorder, const struct event_subject *subject,
                  enum event_type type, const char *reason, struct text message)
{
    AUTO(buffer) key = {0};

    if (!subject->name.length)
        return;
    if (recorder->series.count >= MOST_REMEMBERED)
        forget_idle(recorder);
    message = text_truncate(message, LONGEST_MESSAGE);
    buffer_printf(&key, "%d/%.*s/%.*s/%.*s", subject->resource, TEXT_ARGS(subject->namespace),
                  TEXT_ARGS(subject->name), TEXT_ARGS(subject->uid));
    size_t subject_length = key.length;
    buffer_printf(&key, "/%d/%s/%.*s", type, reason, TEXT_ARGS(message));
    struct series *series = map_get(&recorder->series, buffer_text(&key));
    if ((series && series->waiting) ||
        within_limits(recorder, subject->namespace, (struct text){key.data, subject_length})) {
        if (!series)
            series = map_insert(&recorder->series, buffer_text(&key))->value =
                series_new(subject, type, reason, message);
        enqueue(recorder, series);
    } else {
        metric_add(&events, 1, LABELS("dropped"));
    }
    if (series) { /* A repeat that was dropped still shows in the next count that is sent. */
        series->count++;
        series->last_at = clock_wall();
    }
}

struct event_recorder *event_recorder_new(struct kube_client *client, size_t share)
{
    struct event_recorder *recorder = NEW(event_recorder);

    recorder->client = client;
    recorder->share = share;
    recorder->limit = overall_limit;
    recorder->timer = timer_new(kube_client_loop(client), send_next, recorder);
    STAILQ_INIT(&recorder->waiting);
    return recorder;
}

void event_recorder_free(struct event_recorder *recorder)
{
    if (!recorder)
        return;
    kube_cancel(recorder->call);
    timer_free(recorder->timer);
    MAP_EACH(entry, &recorder->series)
        series_free(entry->value);
    map_cleanup(&recorder->series);
    map_cleanup(&recorder->waiting_by_namespace);
    forget_idle(recorder);
    free(recorder);
}
