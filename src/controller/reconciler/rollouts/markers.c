#include "controller/reconciler/rollouts/markers.h"

#include "base/clock.h"
#include "base/log.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/rollouts/workload_state.h"
#include "controller/reconciler/writes.h"
#include "engine/record/revision.h"

/* What is needed of a write when its reply comes. */
struct marker_write {
    struct rollout_marker marker;
    struct text policy, revision; /* of the writer, which may have taken the marker over */
    struct text annotations;      /* the template's beforehand, as JSON */
};

/* All that the webhook changes to start a rollout. */
static const struct slice *template_annotations(const struct tracked *tracked,
                                                const struct slice *workload)
{
    return slice_at(workload_template(workload, followed_kind_of(tracked->resource)),
                    "metadata.annotations");
}

static void announce(struct reconciler *reconciler, const struct tracked *tracked,
                     const struct marker_write *write, struct arena *arena)
{
    bool started = write->marker.state == ROLLOUT_REQUESTED;
    struct text workload = tracked_describe(tracked, arena);
    const struct report *report = map_get(&reconciler->reports, write->policy);
    const char *step = "has finished rolling";

    if (started)
        step = write->marker.restart ? "is rolling, to replace pods that need recreation"
                                     : "is getting its template's annotations";
    log_info(started ? "a rollout has started" : "a rollout has finished", "policy",
             write->policy.data, "workload", workload.data);
    if (report)
        report_event(report, EVENT_NORMAL, started ? "RolloutStarted" : "RolloutFinished",
                     arena_printf(arena, "%s %s", workload.data, step));
}

/* The stored marker, if it is the one that was sent. */
static const struct rollout_marker *answer_to(const struct marker_write *write,
                                              const struct slice *stored, struct arena *arena)
{
    struct record record = record_read(arena, slice_get(stored, "metadata"));
    const struct rollout_marker *marker = record_find_rollout(&record, write->marker.policy);

    return marker && text_equal(marker->since, write->marker.since) ? marker : NULL;
}

static const char *on_requested(struct reconciler *reconciler, struct tracked *tracked,
                                const struct slice *stored, void *details)
{
    const struct marker_write *write = details;
    AUTO(arena) arena = {0};
    const struct rollout_marker *answer = answer_to(write, stored, &arena);

    if (answer && answer->state == ROLLOUT_REQUESTED)
        return "the API server didn't reach the webhook, which makes the change";
    if (!answer && slice_equal(template_annotations(tracked, stored),
                               slice_parse(&arena, write->annotations, NULL)))
        return "the webhook doesn't have this generation of the policy yet";
    workload_recall(workload_of(tracked), write->revision)->has_rolled = true;
    announce(reconciler, tracked, write, &arena);
    return NULL;
}

static const char *on_nudged(UNUSED struct reconciler *reconciler, struct tracked *tracked,
                             UNUSED const struct slice *stored, void *details)
{
    const struct marker_write *write = details;

    workload_recall(workload_of(tracked), write->revision)->has_nudged = true;
    return NULL;
}

static const char *on_finished(struct reconciler *reconciler, struct tracked *tracked,
                               const struct slice *stored, void *details)
{
    AUTO(arena) arena = {0};
    const struct rollout_marker *answer = answer_to(details, stored, &arena);

    if (answer && answer->state != ROLLOUT_DONE)
        return "the end of the rollout wasn't recorded";
    announce(reconciler, tracked, details, &arena);
    return NULL;
}

static void send_marker(struct assessment *assessment, struct record *record,
                        const struct policy *policy, struct rollout_marker marker, write_done *done)
{
    struct slice *metadata = slice_get(assessment->object, "metadata");
    struct draft draft = {.arena = assessment->arena};
    AUTO(buffer) annotations = {0};
    struct arena arena = {0};
    struct marker_write *write = ARENA_NEW(&arena, marker_write);

    marker.policy = arena_copy(&arena, marker.policy);
    marker.revision = arena_copy(&arena, marker.revision);
    marker.since = arena_copy(&arena, marker.since);
    slice_write(&annotations, template_annotations(assessment->tracked, assessment->object));
    *write = (struct marker_write){.marker = marker,
                                   .policy = arena_copy(&arena, policy->name),
                                   .revision = revision_of(&arena, policy),
                                   .annotations = arena_copy(&arena, buffer_text(&annotations))};
    record_set_rollout(record, marker);
    draft_put(&draft, draft_ensure(&draft, metadata, "annotations", SLICE_OBJECT),
              text_of(RECORD_ANNOTATION), DRAFT_STRING(record_text(record)));
    write_send(assessment, assessment->object, done, write, &arena);
}

static struct text new_stamp(const struct assessment *assessment)
{
    return stamp_of(assessment->arena, clock_wall(),
                    stored_object_version(assessment->tracked->object, assessment->arena));
}

void marker_request(struct assessment *assessment, struct record *record,
                    const struct policy *policy, bool restart)
{
    struct rollout_marker marker = {.policy = policy->name,
                                    .revision = revision_of(assessment->arena, policy),
                                    .since = new_stamp(assessment),
                                    .state = ROLLOUT_REQUESTED,
                                    .restart = restart};

    send_marker(assessment, record, policy, marker, on_requested);
}

void marker_nudge(struct assessment *assessment, struct record *record, const struct policy *policy,
                  struct rollout_marker marker)
{
    marker.since = new_stamp(assessment);
    send_marker(assessment, record, policy, marker, on_nudged);
}

void marker_finish(struct assessment *assessment, struct record *record,
                   const struct policy *policy, struct rollout_marker marker)
{
    marker.state = ROLLOUT_DONE;
    send_marker(assessment, record, policy, marker, on_finished);
}
