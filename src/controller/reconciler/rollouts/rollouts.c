#include "controller/reconciler/rollouts/rollouts.h"

#include "controller/reconciler/provisional.h"
#include "controller/reconciler/rollouts/markers.h"
#include "controller/reconciler/rollouts/standing.h"
#include "controller/reconciler/rollouts/workload_state.h"
#include "controller/reconciler/writes.h"
#include "engine/record/revision.h"

#include <math.h>

/*
 * Each watch has its own lag. Pods that were just replaced may linger this long, and another
 * replica may take this long to have a policy's new generation.
 */
#define LAG_SECONDS 1.0
/* After an edit of the policy, a rollout that stays stuck gives up its place this much later. */
#define CHANCE_SECONDS 15.0

/* One assessment of a workload's rollouts. */
struct review {
    struct assessment *assessment;
    struct workload *workload;
    struct record record;
    bool is_first_look;
    bool keeps_grant;
    bool has_step; /* a marker is to be written, now or later; one at a time */
};

/* One policy's part of that. */
struct claim {
    struct review *review;
    const struct rollout_need *need;
    struct text revision;
    struct standing standing;
};

static bool only_reports(const struct claim *claim)
{
    return claim->need->policy->audit || !claim->review->assessment->reconciler->options.workloads;
}

/* Reserves the workload's one step, and says whether it may be taken now. */
static bool may_step(const struct claim *claim)
{
    struct assessment *assessment = claim->review->assessment;

    if (claim->review->has_step || only_reports(claim))
        return false;
    claim->review->has_step = true;
    assessment->is_for_tenant = is_tenants(claim->need->policy);
    const char *failure = write_failure(assessment);
    if (failure)
        assessment_alert(assessment, claim->need->report, FINDING_WRITE_FAILED, text_of(failure));
    return write_allowed(assessment);
}

static void note(const struct claim *claim, enum finding finding, const char *message)
{
    assessment_find(claim->review->assessment, claim->need->report, finding, text_of(message));
}

static void join(const struct claim *claim, enum position position)
{
    place_join(claim->review->assessment, claim->need->report, position);
}

/* NULL while the rollout may still finish by itself. */
static const char *stall_cause(const struct claim *claim)
{
    struct assessment *assessment = claim->review->assessment;
    const struct progress *progress = &claim->standing.progress;
    double timeout = assessment->reconciler->options.stall_timeout;

    if (standing_stall(&claim->standing) || progress->finished || progress->has_deadline)
        return standing_stall(&claim->standing);
    if (!assessment_reached(assessment, claim->review->workload->pace.moved_at + timeout))
        return NULL;
    return stall_message(assessment->arena, timeout).data;
}

/* A new leader can't tell since when a rollout has been stuck, and takes it for long. */
static struct recollection *recall(const struct claim *claim)
{
    struct recollection *recollection = workload_recall(claim->review->workload, claim->revision);

    if (recollection->first_seen == 0) {
        recollection->first_seen = claim->review->assessment->now;
        recollection->is_excused =
            claim->review->is_first_look || claim->standing.progress.refused || stall_cause(claim);
    }
    return recollection;
}

/* Whether a pod that is created now gets the policy as we have it. */
static bool new_pods_are_served(const struct claim *claim, bool is_hasty)
{
    struct assessment *assessment = claim->review->assessment;
    const struct reconciler_options *options = &assessment->reconciler->options;
    bool in_progress = false;

    return !options->registration_problem(options->context, &in_progress) &&
           (!is_hasty || assessment_reached(assessment, recall(claim)->first_seen + LAG_SECONDS));
}

static bool is_steady(const struct claim *claim)
{
    return !claim->standing.progress.replacing &&
           (!claim->need->restart ||
            assessment_reached(claim->review->assessment,
                               claim->review->workload->pace.steady_since + LAG_SECONDS));
}

/* With `overtakes`, it doesn't wait for the rollout that is under way. */
static void use_grant(const struct claim *claim, bool overtakes)
{
    struct review *review = claim->review;

    review->keeps_grant = true;
    join(claim, POSITION_IN_FLIGHT);
    if (!may_step(claim) || !new_pods_are_served(claim, overtakes) ||
        !(overtakes || is_steady(claim)))
        return;
    review->workload->pace.moved_at = review->assessment->now;
    marker_request(review->assessment, &review->record, claim->need->policy, claim->need->restart);
}

/* While it is held back it isn't in line, where it could keep a place from another policy. */
static void get_in_line(const struct claim *claim, enum position line, bool overtakes)
{
    struct assessment *assessment = claim->review->assessment;
    struct change rollout = {0};

    VECTOR_PUSH(assessment->arena, &rollout.policies, claim->need->policy);
    if (provisional_holds_back(assessment, &rollout))
        return;
    if (place_is_granted(assessment, claim->need->report, claim->need->policy, line))
        use_grant(claim, overtakes);
    else
        join(claim, line);
}

/* Whether the workload would need a rollout even after the one that is under way. */
static bool needs_another(const struct claim *claim)
{
    return claim->need->backfill || claim->need->outlasts_rollout;
}

static const char *advice(const struct claim *claim, bool has_stalled)
{
    const struct assessment *assessment = claim->review->assessment;
    struct text pod = claim->need->unready;

    if (!pod.data || !(has_stalled || claim->standing.progress.waits_for_ready_pods))
        return "";
    return arena_printf(assessment->arena,
                        "; a StatefulSet doesn't replace a pod that isn't Ready, so if %.*s won't "
                        "recover, run: kubectl delete pod -n %.*s %.*s",
                        TEXT_ARGS(pod), TEXT_ARGS(assessment->namespace), TEXT_ARGS(pod))
        .data;
}

/* An upgrade rolls nothing, so it lifts no stop either. */
static bool is_superseded(const struct claim *claim)
{
    return !claim->standing.is_present && !claim->need->policy->predates_edition;
}

/* Whether the policy has been edited since the rollout got stuck. */
static bool is_excused(const struct claim *claim)
{
    if (!is_superseded(claim))
        return false;
    struct recollection *recollection = recall(claim);
    /* Its pod has been created at last, and needs time to start. */
    if (recollection->is_excused && recollection->has_nudged &&
        !claim->standing.progress.lacks_pods) {
        recollection->is_excused = false;
        claim->review->workload->pace.moved_at = claim->review->assessment->now;
    }
    return recollection->is_excused;
}

/* The edit may set it going again, and then it must still have its place. */
static bool has_had_its_chance(const struct claim *claim)
{
    struct assessment *assessment = claim->review->assessment;
    double chance = fmin(CHANCE_SECONDS, assessment->reconciler->options.stall_timeout);

    return assessment_reached(assessment, recall(claim)->first_seen + LAG_SECONDS + chance);
}

static void follow_progress(const struct claim *claim)
{
    struct assessment *assessment = claim->review->assessment;
    bool excused = is_excused(claim);
    const char *stall = stall_cause(claim), *effect = "";
    bool is_stuck = stall || claim->standing.progress.refused;

    if (!is_stuck || !excused || !has_had_its_chance(claim))
        join(claim, POSITION_IN_FLIGHT);
    if (is_stuck && !excused)
        join(claim, POSITION_STOPPING);
    if (is_stuck)
        effect = excused ? "; since the policy's edit, other rollouts go on without it"
                         : "; no other rollout starts";
    struct text message =
        arena_printf(assessment->arena, "%s%s%s",
                     stall ?: standing_remark(&claim->standing, claim->need->policy, true).message,
                     effect, advice(claim, stall));
    if (stall && !excused)
        assessment_alert(assessment, claim->need->report, FINDING_ROLLOUT_STALLED, message);
    else
        note(claim, stall ? FINDING_ROLLOUT_STALLED : FINDING_ROLLING, message.data);
}

/* The new generation may have removed the cause for which pods were refused. */
static void nudge(const struct claim *claim)
{
    const struct standing *standing = &claim->standing;

    if (is_superseded(claim) && standing->marker->state == ROLLOUT_ROLLING &&
        standing->progress.lacks_pods && !recall(claim)->has_nudged && may_step(claim) &&
        new_pods_are_served(claim, true))
        marker_nudge(claim->review->assessment, &claim->review->record, claim->need->policy,
                     *standing->marker);
}

static void follow_rollout(const struct claim *claim)
{
    const struct standing *standing = &claim->standing;

    if (standing->progress.finished) {
        join(claim, POSITION_IN_FLIGHT);
        note(claim, FINDING_ROLLING, "its pods are being replaced");
        if (may_step(claim))
            marker_finish(claim->review->assessment, &claim->review->record, claim->need->policy,
                          *standing->marker);
    } else if (is_superseded(claim) && needs_another(claim) && !only_reports(claim) &&
               !standing->obstacle) {
        join(claim, POSITION_IN_FLIGHT);
        note(claim, FINDING_ROLLING, "it is about to be rolled again, for the policy's edit");
        get_in_line(claim, POSITION_WAITING_IN_PLACE, true);
    } else {
        follow_progress(claim);
        nudge(claim);
    }
}

/* Somebody else's rollout goes first, unless what we gave its pods may be why it can't finish. */
static bool is_stuck_on_our_change(const struct claim *claim)
{
    return claim->need->takes_back && (claim->review->workload->granted || stall_cause(claim));
}

static void wait_for_turn(const struct claim *claim)
{
    const struct standing *standing = &claim->standing;
    const char *message = "it is in line to be rolled";
    bool is_replacing = standing->progress.replacing, may_overtake = is_superseded(claim);

    if (only_reports(claim))
        message = "it would be rolled, but the workloads controller is off";
    else if (may_overtake && is_replacing && standing->is_abandoned && needs_another(claim))
        get_in_line(claim, POSITION_WAITING, true);
    else if (may_overtake && standing->progress.has_old_pods && is_stuck_on_our_change(claim))
        get_in_line(claim, POSITION_WAITING_LAST, true);
    /* Our own request makes a Deployment look busy for a moment, even one that fails. */
    else if (is_replacing && !write_has_failed(claim->review->assessment->tracked))
        message = "it has a rollout of its own to finish first";
    else
        get_in_line(claim, POSITION_WAITING, false);
    note(claim, FINDING_ROLLOUT_WAITING, message);
}

static void consider(const struct claim *claim)
{
    const struct standing *standing = &claim->standing;
    struct rollout_remark hindrance = standing_hindrance(standing, claim->need->policy);

    /* Where the end can't be recorded, it is only seen. */
    if (standing->is_under_way && !(standing->progress.finished && only_reports(claim)))
        follow_rollout(claim);
    else if (!claim->need->backfill && !claim->need->restart)
        return;
    else if (hindrance.message)
        note(claim, hindrance.finding, hindrance.message);
    else if (standing->progress.outdated > 0 && !standing->progress.replacing &&
             !needs_another(claim))
        note(claim, FINDING_ALREADY_ROLLED, "its partition holds back the pods that are stale");
    else
        wait_for_turn(claim);
}

static struct claim claim_of(struct review *review, const struct rollout_need *need)
{
    struct assessment *assessment = review->assessment;
    struct claim claim = {
        .review = review,
        .need = need,
        .revision = revision_of(assessment->arena, need->policy),
        .standing = standing_of(assessment->engine.rules, need->policy, assessment->object,
                                followed_kind_of(assessment->tracked->resource), &review->record),
    };

    /* Until the cache shows our write, the status is still that of the rollout before. */
    claim.standing.is_present |=
        workload_has_rolled(review->workload, claim.revision) && !write_is_outstanding(assessment);
    return claim;
}

void rollouts_assess(struct assessment *assessment, struct rollout_needs needs)
{
    struct workload *workload = workload_of(assessment->tracked);
    struct review review = {
        .assessment = assessment,
        .workload = workload,
        .record = record_read(assessment->arena, slice_get(assessment->object, "metadata")),
        .is_first_look = workload->pace.moved_at == 0,
    };
    struct progress progress =
        progress_of(assessment->object, followed_kind_of(workload->tracked.resource));
    /* The request may have been taken, so the place stays held, whatever else has changed. */
    bool asking = workload->granted && write_is_outstanding(assessment);

    workload_observe(workload, assessment->object, &progress, assessment->now);
    VECTOR_EACH(need, &needs) {
        if (asking && text_is(need->policy->name, workload->granted))
            place_join(assessment, need->report, POSITION_IN_FLIGHT);
        /* With many policies, most have nothing to do with most workloads. */
        if (!need->backfill && !need->restart && !review.record.rollouts.count)
            continue;
        struct claim claim = claim_of(&review, need);
        consider(&claim);
    }
    if (!review.has_step)
        write_not_needed(assessment);
    if (workload->granted && !review.keeps_grant && !asking) {
        free(MOVE(workload->granted));
        assessment->reconciler->rollouts_changed = true;
    }
}
