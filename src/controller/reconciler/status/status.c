#include "controller/reconciler/status/status.h"

#include "base/clock.h"
#include "base/log.h"
#include "cache/policies/policy_request.h"
#include "controller/reconciler/status/crd_check.h"
#include "controller/reconciler/status/gauges.h"
#include "controller/reconciler/status/lanes.h"
#include "controller/reconciler/status/readiness.h"
#include "kube/lacks.h"

#define WRITE_INTERVAL_SECONDS 1.0
/* Long enough for a pod that was found pending to be patched, which then needs no mention. */
#define GATHER_SECONDS 0.1
/* A new leader learns of a lack by trying, and until then would only seem to lack nothing. */
#define LACKS_SETTLING_SECONDS 5.0

/* A write goes: a review finds a difference, the ticket waits in a lane, the call is made. */
struct status_writer {
    struct report *report;
    struct timer *timer; /* for the next review */
    struct timer *pause; /* runs after a write, until another may follow */
    struct status_ticket ticket;
    struct shown shown;
    struct kube_call *call;
    char *sent, *replaced; /* the statuses of the write in flight */
    char *spent_version;   /* the policy's version that has been written over, or found outdated */
    int failures;          /* in a row */
};

static struct text tenant_of(const struct report *report)
{
    return scope_of(text_of(report->name));
}

/* The condition, if it now says something else; otherwise NULL. */
static const struct slice *changed_condition(const struct slice *before, const struct slice *after,
                                             const char *type)
{
    const struct slice *old = slice_find_by(slice_get(before, "conditions"), "type", text_of(type));
    const struct slice *new = slice_find_by(slice_get(after, "conditions"), "type", text_of(type));

    return slice_equal(slice_get(old, "message"), slice_get(new, "message")) ? NULL : new;
}

static bool holds(const struct slice *condition)
{
    return text_is(slice_get_string(condition, "status"), "True");
}

static void announce(const struct status_writer *writer, const struct slice *status)
{
    const struct report *report = writer->report;
    AUTO(arena) arena = {0};
    const struct slice *before = slice_parse(&arena, text_of(writer->replaced), NULL);
    const struct slice *ready = changed_condition(before, status, "Ready");
    const struct slice *conflict = changed_condition(before, status, "Conflict");

    if (ready) {
        struct text reason =
            arena_printf(&arena, "%.*s", TEXT_ARGS(slice_get_string(ready, "reason")));
        struct text message = arena_copy(&arena, slice_get_string(ready, "message"));
        log_write(holds(ready) ? LOG_LEVEL_INFO : LOG_LEVEL_WARN,
                  holds(ready) ? "a policy is ready" : "a policy is not ready", "policy",
                  report->name, "reason", reason.data, "detail", message.data, NULL);
        report_event(report, holds(ready) ? EVENT_NORMAL : EVENT_WARNING, reason.data, message);
    }
    if (holds(conflict))
        report_event(report, EVENT_WARNING, "Conflict", slice_get_string(conflict, "message"));
}

static void take_success(struct status_writer *writer, const struct slice *policy)
{
    AUTO(arena) arena = {0};
    const struct slice *status = slice_get(policy, "status");

    writer->failures = 0;
    announce(writer, status);
    if (!tenant_of(writer->report).data)
        crd_check_note_write(writer->report->reconciler->crd_check,
                             slice_parse(&arena, text_of(writer->sent), NULL), status);
    if (text_is(slice_string_at(policy, "metadata.resourceVersion"), writer->spent_version))
        free(MOVE(writer->spent_version));
}

static void on_reply(void *context, const struct kube_reply *reply)
{
    struct status_writer *writer = context;
    double pause = WRITE_INTERVAL_SECONDS;

    writer->call = NULL;
    status_lane_leave(&writer->ticket);
    if (!reply->failure) {
        take_success(writer, reply->body);
    } else if (reply->status == KUBE_CONFLICT) {
        pause = GATHER_SECONDS;
    } else {
        if (reply->status != KUBE_NOT_FOUND)
            log_warn("cannot write a policy's status", "policy", writer->report->name, "error",
                     reply->failure);
        free(MOVE(writer->spent_version));
        pause = fmax(pause, backoff_pause(RECONCILER_RETRY, writer->failures++));
    }
    free(MOVE(writer->sent));
    free(MOVE(writer->replaced));
    timer_start(writer->pause, pause);
}

static void send_status(struct status_writer *writer, struct json_object *status)
{
    const struct installed_policy *installed = report_policy(writer->report);
    AUTO(json_object) *patch = build_object();

    writer->sent = text_copy(build_json(build_set(patch, "status", status)));
    build_set_string(build_set(patch, "metadata", build_object()), "resourceVersion",
                     installed->resource_version);
    struct kube_request request = {
        .verb = KUBE_MERGE_PATCH,
        .resource = resource_of_policy(installed->latest->name),
        .namespace = installed->latest->namespace,
        .name = name_within_scope(installed->latest->name),
        .subresource = "status",
        .body = build_json(patch),
        .leader_only = true,
    };
    writer->spent_version = xstrdup(installed->resource_version);
    writer->replaced = xstrdup(installed->status);
    writer->call =
        kube_send(cache_client(writer->report->reconciler->cache), &request, on_reply, writer);
}

/* False if it is too soon to say. */
static bool gather_facts(struct status_facts *facts, const struct report *report,
                         struct arena *arena)
{
    const struct installed_policy *installed = report_policy(report);

    *facts = (struct status_facts){
        .generation = installed->latest->generation,
        .stored = slice_parse(arena, text_of(installed->status), NULL),
        .now = clock_wall(),
        .is_tenants = is_tenants(installed->latest),
        .lacks_are_known = !timer_running(report->reconciler->lacks_settling),
    };
    /* The installation is no tenant's concern. */
    for (enum lack lack = 0; lack < LACK_COUNT && !facts->is_tenants; lack++)
        facts->lacks[lack] = lack_message(lack);
    return readiness_judge(facts, report, installed, arena);
}

/* NULL if the stored status is right. */
static struct json_object *status_if_different(const struct status_facts *facts,
                                               struct arena *arena)
{
    AUTO(json_object) *status = status_build(facts);
    struct slice *stored = facts->stored ? slice_copy(arena, facts->stored) : NULL;

    struct slice *built = slice_parse(arena, build_json(status), NULL);
    bool differs = facts->is_tenants ? !slice_equal(built, stored)
                                     : crd_check_statuses_differ(built, stored, arena);

    return differs ? MOVE(status) : NULL;
}

/* What it waited with may be old, so the status is built again. */
static void take_turn(struct ticket *ticket)
{
    struct status_writer *writer = CONTAINER_OF(ticket, struct status_writer, ticket.ticket);
    AUTO(arena) arena = {0};
    struct status_facts facts;
    struct json_object *status =
        gather_facts(&facts, writer->report, &arena) ? status_if_different(&facts, &arena) : NULL;

    if (status)
        send_status(writer, status);
    else
        status_lane_leave(&writer->ticket);
}

static bool may_write(struct status_writer *writer)
{
    if (!writer->report->reconciler->options.status || writer->call ||
        timer_running(writer->pause) ||
        text_is(text_of(writer->spent_version), report_policy(writer->report)->resource_version))
        return false;
    free(MOVE(writer->spent_version)); /* It can be current again, once etcd has been restored. */
    return true;
}

static void get_in_lane(struct status_writer *writer, const struct status_facts *facts,
                        struct arena *arena)
{
    bool urgent = !writer->failures && status_has_news_of_ready(facts);
    struct status_lane *lane =
        status_lane(writer->report->reconciler->status_lanes, urgent ? NEWS_OF_READY : NEWS_OF_PODS,
                    facts->is_tenants);

    if (lane == writer->ticket.lane)
        return;
    AUTO(json_object) *status = status_if_different(facts, arena);
    status_lane_leave(&writer->ticket);
    if (status)
        status_lane_join(lane, &writer->ticket, tenant_of(writer->report));
}

/* The metrics keep up even while the status can't be written. */
static void review(void *context)
{
    struct status_writer *writer = context;
    AUTO(arena) arena = {0};
    struct status_facts facts;

    if (report_is_caught_up(writer->report))
        gauges_show_pods(writer->report, &writer->shown);
    if (!gather_facts(&facts, writer->report, &arena))
        return;
    gauges_show_readiness(writer->report, &facts, &writer->shown);
    if (may_write(writer))
        get_in_lane(writer, &facts, &arena);
}

static struct status_writer *writer_of(struct report *report)
{
    if (report->status)
        return report->status;
    struct status_writer *writer = report->status = NEW(status_writer);

    writer->report = report;
    writer->timer = timer_new(report->reconciler->queue.loop, review, writer);
    writer->pause = timer_new(report->reconciler->queue.loop, review, writer);
    return writer;
}

void statuses_review(struct reconciler *reconciler)
{
    const double deadline = clock_monotonic() + LOOP_TURN_SECONDS;
    struct report *report;

    while ((report = reports_next(&reconciler->changed_reports)))
        if (report_policy(report))
            timer_ensure(writer_of(report)->timer, GATHER_SECONDS);
    while (clock_monotonic() < deadline && (report = reports_next(&reconciler->backlog)))
        if (report_policy(report))
            review(writer_of(report));
    if (!TAILQ_EMPTY(&reconciler->backlog))
        timer_ensure(reconciler->queue.turn, 0);
}

static void review_all(void *reconciler)
{
    reports_review(reconciler);
}

void statuses_init(struct reconciler *reconciler)
{
    reconciler->status_lanes = status_lanes_new(reconciler, take_turn);
    reconciler->crd_check = crd_check_start(cache_client(reconciler->cache));
    reconciler->lacks_settling = timer_new(reconciler->queue.loop, review_all, reconciler);
    timer_start(reconciler->lacks_settling, LACKS_SETTLING_SECONDS);
    lacks_watch(review_all, reconciler);
}

void status_stop(struct report *report)
{
    struct status_writer *writer = MOVE(report->status);

    if (!writer)
        return;
    gauges_take_back(&writer->shown);
    kube_cancel(writer->call);
    status_lane_leave(&writer->ticket);
    timer_free(writer->timer);
    timer_free(writer->pause);
    free(writer->sent);
    free(writer->replaced);
    free(writer->spent_version);
    free(writer);
}

void statuses_cleanup(struct reconciler *reconciler)
{
    lacks_watch(NULL, NULL);
    MAP_EACH(entry, &reconciler->reports)
        status_stop(entry->value);
    timer_free(reconciler->lacks_settling);
    crd_check_free(reconciler->crd_check);
    status_lanes_free(reconciler->status_lanes);
}
