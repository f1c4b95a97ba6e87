#include "controller/reconciler/writes.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"

enum {
    MOST_IN_FLIGHT = 16
};

/* After a refusal as outdated. An admission webhook can give one too, with no version to follow. */
#define VERSION_PATIENCE_SECONDS 60.0
/*
 * After a stored write, in multiples of the client's timeout. By then a silent watch has given way
 * to a list, or counts as failing. A version that still hasn't come was lost in a restore of etcd.
 */
#define STORED_VERSION_PATIENCE 5
/* What fails for one pod often fails for all. */
#define FAILURE_LOG_INTERVAL_SECONDS 5.0

/* Lasts from a write until the object needs none. */
struct attempt {
    LIST_ENTRY(attempt) link;
    struct reconciler *reconciler;
    struct tracked *tracked; /* NULL once the object has gone */
    enum resource resource;

    struct kube_call *call;
    write_done *done;
    void *details;
    struct arena arena;

    char *version; /* the one that the patch was made from, until it is known to be current */
    double version_deadline;
    char *failure;
    int failures; /* in a row */
    double retry_at;
    bool is_for_tenant;
};

static struct metric writes_total = {
    .name = "podmutator_reconciler_writes_total",
    .help = "The reconciler's patches of pods and workloads, by result: ok, outdated or failed.",
    .type = METRIC_COUNTER,
    .labels = {"resource", "result"},
};

static void attempt_free(struct attempt *attempt)
{
    if (!attempt)
        return;
    kube_cancel(attempt->call);
    arena_cleanup(&attempt->arena);
    free(attempt->version);
    free(attempt->failure);
    free(attempt);
}

bool writes_have_room(const struct reconciler *reconciler)
{
    return reconciler->attempt_count + reconciler->rereads_for_writes < MOST_IN_FLIGHT;
}

bool writes_are_under_way(const struct reconciler *reconciler)
{
    return reconciler->attempt_count || reconciler->queue.counts[STAGE_WRITABLE];
}

static bool awaits_version(const struct attempt *attempt)
{
    AUTO(arena) arena = {0};

    return attempt->version &&
           text_is(stored_object_version(attempt->tracked->object, &arena), attempt->version);
}

bool write_is_outstanding(const struct assessment *assessment)
{
    const struct attempt *attempt = assessment->tracked->attempt;

    return attempt && (attempt->call ||
                       (awaits_version(attempt) && assessment->now < attempt->version_deadline));
}

bool write_is_overtaken(const struct tracked *tracked)
{
    return tracked->attempt && tracked->attempt->call && !awaits_version(tracked->attempt);
}

bool write_has_failed(const struct tracked *tracked)
{
    return tracked->attempt && tracked->attempt->failure;
}

static bool concerns(const struct attempt *attempt, const struct assessment *assessment)
{
    return attempt && (assessment->is_for_tenant || !attempt->is_for_tenant);
}

const char *write_failure(const struct assessment *assessment)
{
    const struct attempt *attempt = assessment->tracked->attempt;

    if (!concerns(attempt, assessment) || !attempt->failure)
        return NULL;
    return assessment->is_for_tenant ? "the patch failed: " CAUSE_FOR_A_TENANT : attempt->failure;
}

static bool wait_for_outstanding(struct assessment *assessment)
{
    const struct attempt *attempt = assessment->tracked->attempt;

    if (!write_is_outstanding(assessment))
        return false;
    if (!attempt->call)
        assessment_look_again(assessment, attempt->version_deadline);
    return true;
}

bool write_allowed(struct assessment *assessment)
{
    const struct attempt *attempt = assessment->tracked->attempt;

    if (wait_for_outstanding(assessment) ||
        (concerns(attempt, assessment) && !assessment_reached(assessment, attempt->retry_at)))
        return false;
    assessment->awaits_write =
        !assessment->tracked->has_turn_to_write &&
        (!writes_have_room(assessment->reconciler) || !queue_lets_write(assessment->tracked));
    return !assessment->awaits_write;
}

/* The object has changed, gone or been recreated, and the watch is about to say so. */
static bool is_outdated(const struct kube_reply *reply)
{
    return reply->status == KUBE_CONFLICT || reply->status == KUBE_NOT_FOUND ||
           (reply->status == KUBE_INVALID && slice_find_by(slice_at(reply->body, "details.causes"),
                                                           "field", text_of("metadata.uid")));
}

/* The server's own words for a missing permission name the object, and so differ for each. */
static char *describe_failure(enum resource resource, const struct kube_reply *reply)
{
    if (reply->status != KUBE_FORBIDDEN || !strstr(reply->failure, "cannot patch resource"))
        return xstrdup(reply->failure);
    return xasprintf("forbidden: the operator lacks the permission to patch %s%s",
                     resources[resource].plural,
                     resource == RESOURCE_POD ? "" : "; install the workload-changes component");
}

static void back_off(struct attempt *attempt, char *failure)
{
    struct reconciler *reconciler = attempt->reconciler;
    double now = clock_monotonic();
    bool shown = reconciler->failure_logged_at == 0 ||
                 now - reconciler->failure_logged_at > FAILURE_LOG_INTERVAL_SECONDS;

    log_write(shown ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG, "cannot patch an object", "kind",
              resources[attempt->resource].kind, "object", attempt->tracked->object->entry.key,
              "error", failure, NULL);
    if (shown)
        reconciler->failure_logged_at = now;
    free(attempt->failure);
    attempt->failure = failure;
    attempt->retry_at = now + backoff_pause(RECONCILER_RETRY, attempt->failures++);
}

static void take_success(struct attempt *attempt, const struct slice *stored)
{
    const char *failure =
        attempt->done(attempt->reconciler, attempt->tracked, stored, attempt->details);

    /* A write that changes nothing makes no new version to wait for. */
    if (text_is(slice_string_at(stored, "metadata.resourceVersion"), attempt->version))
        free(MOVE(attempt->version));
    if (failure) {
        back_off(attempt, xstrdup(failure));
    } else {
        free(MOVE(attempt->failure));
        attempt->failures = 0;
    }
}

static void take_reply(struct attempt *attempt, const struct kube_reply *reply)
{
    if (!reply->failure) {
        take_success(attempt, reply->body);
    } else if (!is_outdated(reply)) {
        free(MOVE(attempt->version));
        back_off(attempt, describe_failure(attempt->resource, reply));
    }
    arena_cleanup(&attempt->arena);
    double timeout = kube_client_timeout(cache_client(attempt->reconciler->cache));
    double patience = reply->failure ? VERSION_PATIENCE_SECONDS : STORED_VERSION_PATIENCE * timeout;
    attempt->version_deadline = clock_monotonic() + patience;
    if (awaits_version(attempt))
        requeue_at(attempt->tracked, attempt->version_deadline);
    else
        requeue(attempt->tracked);
}

static void on_reply(void *context, const struct kube_reply *reply)
{
    struct attempt *attempt = context;
    struct reconciler *reconciler = attempt->reconciler;
    const char *result = "ok";

    if (reply->failure)
        result = is_outdated(reply) ? "outdated" : "failed";
    metric_add(&writes_total, 1, LABELS(resources[attempt->resource].plural, result));
    attempt->call = NULL;
    LIST_REMOVE(attempt, link);
    reconciler->attempt_count--;
    timer_ensure(reconciler->queue.turn, 0);
    if (attempt->tracked)
        take_reply(attempt, reply);
    else
        attempt_free(attempt);
}

static struct attempt *begin_attempt(const struct assessment *assessment)
{
    struct reconciler *reconciler = assessment->reconciler;
    struct tracked *tracked = assessment->tracked;

    if (!tracked->attempt)
        tracked->attempt = NEW(attempt);
    struct attempt *attempt = tracked->attempt;
    attempt->reconciler = reconciler;
    attempt->tracked = tracked;
    attempt->resource = tracked->resource;
    free(attempt->version);
    attempt->version = text_copy(stored_object_version(tracked->object, assessment->arena));
    LIST_INSERT_HEAD(&reconciler->attempts, attempt, link);
    reconciler->attempt_count++;
    return attempt;
}

void write_send(struct assessment *assessment, struct slice *object, write_done *done,
                void *details, struct arena *arena)
{
    struct attempt *attempt = begin_attempt(assessment);
    AUTO(buffer) patch = {0};

    queue_charge_write(assessment->tracked);
    if (!concerns(attempt, assessment)) {
        free(MOVE(attempt->failure));
        attempt->failures = 0;
        attempt->retry_at = 0;
    }
    attempt->is_for_tenant = assessment->is_for_tenant;
    attempt->done = done;
    attempt->details = details;
    attempt->arena = *arena;
    *arena = (struct arena){0};
    write_metadata_patch(&patch, assessment->arena, object, text_of(attempt->version));
    struct kube_request request = {
        .verb = KUBE_MERGE_PATCH,
        .resource = attempt->resource,
        .namespace = assessment->namespace,
        .name = stored_object_name(assessment->tracked->object),
        .body = buffer_text(&patch),
        .metadata_only = attempt->resource == RESOURCE_POD,
        .leader_only = true,
    };
    attempt->call =
        kube_send(cache_client(assessment->reconciler->cache), &request, on_reply, attempt);
}

void write_not_needed(struct assessment *assessment)
{
    if (!wait_for_outstanding(assessment))
        attempt_free(MOVE(assessment->tracked->attempt));
}

void write_abandon(struct tracked *tracked)
{
    struct attempt *attempt = MOVE(tracked->attempt);

    if (attempt && attempt->call)
        attempt->tracked = NULL;
    else
        attempt_free(attempt);
}

void writes_cleanup(struct reconciler *reconciler)
{
    while (!LIST_EMPTY(&reconciler->attempts)) {
        struct attempt *attempt = LIST_FIRST(&reconciler->attempts);
        LIST_REMOVE(attempt, link);
        attempt_free(attempt);
    }
}
