#include "controller/reconciler/rollouts.h"

#include "base/clock.h"
#include "base/log.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/needed_stores.h"
#include "controller/reconciler/provisional.h"
#include "controller/reconciler/writes.h"
#include "json/draft.h"

/* A report's `rollouts` groups. */
#define WAITING text_of("waiting")
#define IN_FLIGHT text_of("in flight")
#define STALLED text_of("stalled")

/* The same as a Deployment's default progressDeadlineSeconds. */
#define STALL_SECONDS 600.0
/* Pods are watched apart from workloads, so those that were just replaced may linger this long. */
#define STEADY_SECONDS 1.0
#define MICROSECONDS 1e6

/* One assessment of a workload's rollouts. */
struct review {
    struct assessment *assessment;
    struct workload *workload;
    struct record record;
    struct progress progress;
    bool keeps_grant;
    bool has_step; /* a marker is to be written, now or later; one at a time */
};

/* What is needed of a write when its reply comes. */
struct marker_write {
    struct rollout_marker marker;
    struct text annotations; /* the template's beforehand, as JSON */
};

/* All that the webhook changes to start a rollout. */
static const struct slice *template_annotations(const struct tracked *tracked,
                                                const struct slice *workload)
{
    return slice_at(workload_template(workload, followed_kind_of(tracked->resource)),
                    "metadata.annotations");
}

static void announce(struct reconciler *reconciler, const struct tracked *tracked,
                     const struct rollout_marker *marker, struct arena *arena)
{
    bool started = marker->state == ROLLOUT_REQUESTED;
    struct text workload = tracked_describe(tracked, arena);
    const struct report *report = map_get(&reconciler->reports, marker->policy);
    const char *step = "has finished rolling";

    if (started)
        step = marker->restart ? "is rolling, to replace pods that need recreation"
                               : "is getting its template's annotations";
    log_info(started ? "a rollout has started" : "a rollout has finished", "policy",
             marker->policy.data, "workload", workload.data);
    if (report)
        report_event(report, EVENT_NORMAL, started ? "RolloutStarted" : "RolloutFinished",
                     arena_printf(arena, "%s %s", workload.data, step));
}

static const char *on_written(struct reconciler *reconciler, struct tracked *tracked,
                              const struct slice *stored, void *details)
{
    const struct marker_write *write = details;
    const struct rollout_marker *sent = &write->marker;
    AUTO(arena) arena = {0};
    struct record record = record_read(&arena, slice_get(stored, "metadata"));
    const struct rollout_marker *marker = record_find_rollout(&record, sent->policy);
    bool answered = marker && text_equal(marker->since, sent->since);

    if (sent->state == ROLLOUT_DONE) {
        if (answered && marker->state != ROLLOUT_DONE)
            return "the end of the rollout wasn't recorded";
    } else if (answered && marker->state == ROLLOUT_REQUESTED) {
        return "the API server didn't reach the webhook, which makes the change";
    } else if (!answered && slice_equal(template_annotations(tracked, stored),
                                        slice_parse(&arena, write->annotations, NULL))) {
        return "the webhook doesn't have this generation of the policy yet";
    } else {
        map_insert(&workload_of(tracked)->rolled, sent->revision);
    }
    announce(reconciler, tracked, sent, &arena);
    return NULL;
}

static void send_marker(struct review *review, struct rollout_marker marker)
{
    struct assessment *assessment = review->assessment;
    struct slice *metadata = slice_get(assessment->object, "metadata");
    struct draft draft = {.arena = assessment->arena};
    AUTO(buffer) annotations = {0};
    struct arena arena = {0};
    struct marker_write *write = ARENA_NEW(&arena, marker_write);

    marker.policy = arena_copy(&arena, marker.policy);
    marker.revision = arena_copy(&arena, marker.revision);
    marker.since = arena_copy(&arena, marker.since);
    slice_write(&annotations, template_annotations(assessment->tracked, assessment->object));
    *write = (struct marker_write){marker, arena_copy(&arena, buffer_text(&annotations))};
    record_set_rollout(&review->record, marker);
    draft_put(&draft, draft_ensure(&draft, metadata, "annotations", SLICE_OBJECT),
              text_of(RECORD_ANNOTATION), DRAFT_STRING(record_text(&review->record)));
    write_send(assessment, assessment->object, on_written, write, &arena);
}

static bool only_reports(const struct review *review, const struct rollout_need *need)
{
    return need->policy->audit || !review->assessment->reconciler->options.workloads;
}

/* Reserves the workload's one step, and says whether it may be taken now. */
static bool may_step(struct review *review, const struct rollout_need *need)
{
    struct assessment *assessment = review->assessment;
    const char *failure = write_failure(assessment->tracked);

    if (review->has_step || only_reports(review, need))
        return false;
    review->has_step = true;
    if (failure)
        assessment_alert(assessment, need->report, FINDING_WRITE_FAILED, text_of(failure));
    return write_allowed(assessment);
}

static void note(struct review *review, const struct rollout_need *need, enum finding finding,
                 const char *message)
{
    assessment_find(review->assessment, need->report, finding, text_of(message));
}

static void join(struct review *review, const struct rollout_need *need, struct text group)
{
    placement_join(&review->assessment->placement, &need->report->rollouts, group);
}

/* NULL while the rollout may still finish by itself. */
static const char *stall_cause(struct review *review)
{
    const struct progress *progress = &review->progress;

    if (progress->paused)
        return "it was paused on the way; no other rollout starts";
    if (progress->past_deadline)
        return "it is past its progress deadline; no other rollout starts";
    if (!progress->has_deadline &&
        assessment_reached(review->assessment, review->workload->pace.moved_at + STALL_SECONDS))
        return "it has made no progress for ten minutes; no other rollout starts";
    return NULL;
}

static void follow_rollout(struct review *review, const struct rollout_need *need,
                           struct rollout_marker marker)
{
    const char *stall = review->progress.finished ? NULL : stall_cause(review);

    join(review, need, IN_FLIGHT);
    if (stall) {
        join(review, need, STALLED);
        assessment_alert(review->assessment, need->report, FINDING_ROLLOUT_STALLED, text_of(stall));
        return;
    }
    note(review, need, FINDING_ROLLING, "its pods are being replaced");
    marker.state = ROLLOUT_DONE;
    if (review->progress.finished && may_step(review, need))
        send_marker(review, marker);
}

static void use_grant(struct review *review, const struct rollout_need *need, struct text revision)
{
    struct assessment *assessment = review->assessment;
    struct pace *pace = &review->workload->pace;
    const struct reconciler_options *options = &assessment->reconciler->options;
    bool in_progress = false;

    review->keeps_grant = true;
    join(review, need, IN_FLIGHT);
    if (!may_step(review, need) || review->progress.replacing ||
        options->registration_problem(options->context, &in_progress) ||
        (need->restart && !assessment_reached(assessment, pace->steady_since + STEADY_SECONDS)))
        return;
    pace->moved_at = assessment->now;
    send_marker(review,
                (struct rollout_marker){
                    .policy = need->policy->name,
                    .revision = revision,
                    .since = arena_printf(assessment->arena, "%.0f", clock_wall() * MICROSECONDS),
                    .state = ROLLOUT_REQUESTED,
                    .restart = need->restart,
                });
}

/* A rollout can't be taken back, so none starts on a view that may be out of date. */
static bool may_start_rollouts(const struct report *report, const struct policy *policy)
{
    const struct policies *policies = cache_policies(report->reconciler->cache);

    return !group_size(&report->rollouts, STALLED) &&
           cache_release_is_settled(report->reconciler->cache) &&
           !informer_failure(policies_informer(policies)) &&
           !needed_stores_failure(report->reconciler, policy);
}

static bool is_granted(const struct review *review, const struct rollout_need *need)
{
    const struct workload *workload = review->workload;

    return workload->granted && text_is(need->policy->name, workload->granted) &&
           workload->granted_generation == need->policy->generation &&
           may_start_rollouts(need->report, need->policy);
}

/* While it is held back it isn't in line, where it could keep a place from another policy. */
static void get_in_line(struct review *review, const struct rollout_need *need,
                        struct text revision)
{
    struct change rollout = {0};

    VECTOR_PUSH(review->assessment->arena, &rollout.policies, need->policy);
    if (provisional_holds_back(review->assessment, &rollout))
        return;
    if (is_granted(review, need))
        use_grant(review, need, revision);
    else
        join(review, need, WAITING);
}

static void wait_for_turn(struct review *review, const struct rollout_need *need,
                          struct text revision)
{
    const char *message = "it is in line to be rolled";
    /* Our own request makes a Deployment look busy for a moment, even one that fails. */
    bool busy = review->progress.replacing && !write_failure(review->assessment->tracked);

    if (need->policy->audit)
        message = "it would be rolled, but the policy is in Audit mode";
    else if (!review->assessment->reconciler->options.workloads)
        message = "it would be rolled, but the workloads controller is off";
    else if (busy)
        message = "it has a rollout of its own to finish first";
    else
        get_in_line(review, need, revision);
    note(review, need, FINDING_ROLLOUT_WAITING, message);
}

static void consider(struct review *review, const struct rollout_need *need)
{
    const struct rollout_marker *marker = record_find_rollout(&review->record, need->policy->name);

    /* Where the end can't be recorded, it is only seen. */
    if (marker && marker->state == ROLLOUT_ROLLING &&
        !(review->progress.finished && only_reports(review, need))) {
        follow_rollout(review, need, *marker);
        return;
    }
    if (!need->backfill && !need->restart)
        return;
    struct text revision = policy_revision(review->assessment->arena, need->policy);
    const struct rollout_obstacle *obstacle = rollout_obstacle(
        review->assessment->object, followed_kind_of(review->workload->tracked.resource));
    if (obstacle)
        note(review, need, obstacle->finding, obstacle->message);
    else if (map_find(&review->workload->rolled, revision) ||
             (marker && marker->state != ROLLOUT_REQUESTED &&
              text_equal(marker->revision, revision)))
        note(review, need, FINDING_ALREADY_ROLLED,
             "it has had its one rollout for this generation of the policy");
    else
        wait_for_turn(review, need, revision);
}

void rollouts_assess(struct assessment *assessment, struct rollout_needs needs)
{
    struct workload *workload = workload_of(assessment->tracked);
    struct review review = {
        .assessment = assessment,
        .workload = workload,
        .record = record_read(assessment->arena, slice_get(assessment->object, "metadata")),
        .progress = progress_of(assessment->object, followed_kind_of(workload->tracked.resource)),
    };
    /* The request may have been taken, so the place stays held, whatever else has changed. */
    bool asking = workload->granted && write_is_outstanding(assessment);

    pace_note(&workload->pace, &review.progress, assessment->now);
    VECTOR_EACH(need, &needs) {
        if (asking && text_is(need->policy->name, workload->granted))
            join(&review, need, IN_FLIGHT);
        consider(&review, need);
    }
    if (!review.has_step)
        write_not_needed(assessment);
    if (workload->granted && !review.keeps_grant && !asking) {
        free(MOVE(workload->granted));
        assessment->reconciler->rollouts_changed = true;
    }
}

static void grant_next(struct reconciler *reconciler, const struct policy *policy)
{
    const struct report *report = report_of(reconciler, policy->name);
    const struct group_set *rollouts = &report->rollouts;
    struct group *waiting = map_get(&rollouts->groups, WAITING);

    if (!waiting || !may_start_rollouts(report, policy) ||
        (int64_t)group_size(rollouts, IN_FLIGHT) >= policy->reconcile.max_concurrent_rollouts)
        return;
    const struct shortlist *first = group_first(waiting, tracked_order);
    for (size_t i = 0; i < first->count; i++) {
        struct workload *workload = workload_of(first->items[i]);
        if (workload->granted)
            continue;
        workload->granted = text_copy(policy->name);
        workload->granted_generation = policy->generation;
        requeue(&workload->tracked);
        return;
    }
}

/* One for each policy: taking it up changes the groups, which leads to the next. */
void rollouts_grant(struct reconciler *reconciler)
{
    VECTOR_EACH(policy, &cache_rules(reconciler->cache)->policies)
        grant_next(reconciler, *policy);
}

void rollouts_resume(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->reports)
        group_visit(&((const struct report *)entry->value)->rollouts, IN_FLIGHT, requeue);
}
