#include "controller/reconciler/rollouts/standing.h"

#include "engine/record/revision.h"

static const struct rollout_marker *last_marker(const struct record *record,
                                                const struct policy *policy)
{
    const struct rollout_marker *last = record_find_rollout(record, policy->name);

    VECTOR_EACH(marker, &record->rollouts)
        if ((!last || (last->state != ROLLOUT_ROLLING && marker->state == ROLLOUT_ROLLING)) &&
            revision_has_spec(marker->revision, policy))
            last = marker;
    return last;
}

/* A new name inherits the old one's rollout, but an edit that comes back to that spec doesn't. */
static bool is_of_present_generation(const struct rollout_marker *marker,
                                     const struct policy *policy)
{
    return text_equal(marker->policy, policy->name) ? revision_is_present(marker->revision, policy)
                                                    : policy->generation == 1;
}

/* A request that misses the webhook is stored as it is, over the marker of what it was to mend. */
static bool hides_a_rollout(const struct rollout_marker *marker, const struct slice *template,
                            const struct progress *progress)
{
    struct text restarted =
        slice_get_string(slice_at(template, "metadata.annotations"), RESTART_ANNOTATION);
    AUTO_FREE char *restarter = xasprintf("%.*s/", TEXT_ARGS(marker->policy));

    return marker->state == ROLLOUT_REQUESTED && progress->has_old_pods &&
           text_starts_with(restarted, text_of(restarter));
}

struct standing standing_of(const struct ruleset *rules, const struct policy *policy,
                            const struct slice *workload, enum workload_kind kind,
                            const struct record *record)
{
    const struct rollout_marker *last = last_marker(record, policy);
    struct standing standing = {.marker = last,
                                .progress = progress_of(workload, kind),
                                .obstacle = rollout_obstacle(workload, kind)};

    VECTOR_EACH(marker, &record->rollouts)
        standing.is_abandoned |=
            marker->state == ROLLOUT_ROLLING && !ruleset_find(rules, marker->policy);
    if (!last)
        return standing;
    standing.is_under_way =
        last->state == ROLLOUT_ROLLING ||
        hides_a_rollout(last, workload_template(workload, kind), &standing.progress);
    standing.is_present =
        last->state != ROLLOUT_REQUESTED && is_of_present_generation(last, policy);
    return standing;
}

const char *standing_stall(const struct standing *standing)
{
    if (standing->progress.finished)
        return NULL;
    if (standing->progress.paused)
        return "it was paused on the way";
    return standing->progress.past_deadline ? "it is past its progress deadline" : NULL;
}

struct rollout_remark standing_hindrance(const struct standing *standing,
                                         const struct policy *policy)
{
    if (standing->obstacle)
        return (struct rollout_remark){standing->obstacle->finding, standing->obstacle->message};
    if (standing->is_present)
        return (struct rollout_remark){
            FINDING_ALREADY_ROLLED, "it has had its one rollout for this generation of the policy"};
    return (struct rollout_remark){
        FINDING_ROLLOUT_WAITING,
        policy->audit ? "it would be rolled, but the policy is in Audit mode" : NULL};
}

struct rollout_remark standing_remark(const struct standing *standing, const struct policy *policy,
                                      bool is_needed)
{
    struct rollout_remark hindrance = standing_hindrance(standing, policy);

    if (standing->is_under_way && standing_stall(standing))
        return (struct rollout_remark){FINDING_ROLLOUT_STALLED, standing_stall(standing)};
    if (standing->is_under_way && !standing->progress.finished)
        return (struct rollout_remark){FINDING_ROLLING, standing->progress.refused
                                                            ? "its new pods are refused"
                                                            : "its pods are being replaced"};
    if (!is_needed)
        return (struct rollout_remark){0};
    if (hindrance.message)
        return hindrance;
    return (struct rollout_remark){FINDING_ROLLOUT_WAITING,
                                   standing->progress.replacing
                                       ? "it has a rollout of its own to finish first"
                                       : "it is in line to be rolled"};
}
