#include "controller/reconciler/decisions.h"

#include "controller/reconciler/rollouts/progress.h"
#include "engine/record/record.h"

static const struct rollout_obstacle OWNED = {
    FINDING_OWNED, "another controller owns it, so it isn't rolled", "another controller owns it"};
static const struct rollout_obstacle PAUSED = {FINDING_PAUSED, "it isn't rolled while it is paused",
                                               "it is paused"};
static const struct rollout_obstacle ON_DELETE = {
    FINDING_ON_DELETE, "its update strategy leaves replacing pods to you",
    "its update strategy is OnDelete"};
static const struct rollout_obstacle LATER_RECORD = {
    FINDING_ROLLOUT_WAITING, "a later release wrote its record, so this one doesn't roll it",
    "a later release wrote its record"};

static bool patches_templates(const struct verdict *verdict)
{
    return verdict->policy && verdict->policy->reconcile.patch_templates;
}

enum action action_for(const struct verdict *verdict, const struct note *note)
{
    bool patches = !verdict->policy || verdict->policy->reconcile.patch_pods;

    switch (note->reason) {
    case REASON_PENDING:
        return patches ? ACTION_PATCH : ACTION_REPORT;
    case REASON_REVERT:
        return patches ? ACTION_REVERT : ACTION_REPORT;
    case REASON_NEEDS_RECREATION:
    case REASON_LEFTOVER:
        return ACTION_RECREATE;
    case REASON_TEMPLATE_OUTDATED:
        return patches_templates(verdict) && !awaits_edit(verdict, note) ? ACTION_ROLL
                                                                         : ACTION_REPORT;
    default:
        return reasons[note->reason].coverage == COVERAGE_SKIPPED ? ACTION_SKIP : ACTION_COUNT;
    }
}

bool verdict_calls_for(const struct verdict *verdict, enum action action)
{
    VECTOR_EACH(note, &verdict->notes)
        if (action_for(verdict, note) == action)
            return true;
    return false;
}

bool awaits_edit(const struct verdict *verdict, const struct note *note)
{
    const struct policy *policy = verdict->policy;

    if (!policy || !policy->predates_edition)
        return false;
    if (note->reason == REASON_TEMPLATE_OUTDATED)
        return policy->was_invalid && patches_templates(verdict);
    return (note->reason == REASON_NEEDS_RECREATION || note->reason == REASON_LEFTOVER) &&
           (note->is_correction || policy->was_invalid);
}

bool verdict_replaces_pod(const struct verdict *verdict)
{
    VECTOR_EACH(note, &verdict->notes)
        if (action_for(verdict, note) == ACTION_RECREATE && !awaits_edit(verdict, note))
            return true;
    return false;
}

struct note note_as_reported(const struct verdict *verdict, const struct note *note,
                             struct arena *arena)
{
    struct note reported = *note;

    if (!awaits_edit(verdict, note))
        return reported;
    const char *when = verdict->policy->reconcile.restart_stale_pods
                           ? "; the pod is rolled after the policy's next edit"
                           : "";
    if (note->reason == REASON_TEMPLATE_OUTDATED)
        reported.detail =
            arena_printf(arena, "%.*s, after the policy's next edit", TEXT_ARGS(note->detail));
    else if (note->reason == REASON_LEFTOVER)
        reported.detail = arena_printf(arena, "%.*s%s", TEXT_ARGS(note->detail), when);
    else
        reported.detail =
            arena_printf(arena, "an upgrade of podmutator %s%s",
                         verdict->policy->was_invalid ? "made this policy valid"
                                                      : "changed what this rule gives",
                         when);
    return reported;
}

enum workload_kind followed_kind_of(enum resource resource)
{
    return workload_kind_named(text_of(resources[resource].kind)) & FOLLOWED_KINDS;
}

bool policy_follows(const struct policy *policy, enum resource resource)
{
    return policy->needs.workloads & followed_kind_of(resource);
}

bool policy_restarts(const struct policy *policy, enum workload_kind kind)
{
    return policy->reconcile.restart_stale_pods && (kind & RESTARTABLE_KINDS);
}

const struct rollout_obstacle *rollout_obstacle(const struct slice *workload,
                                                enum workload_kind kind)
{
    struct progress progress = progress_of(workload, kind);
    AUTO(arena) arena = {0};

    if (controller_of(workload))
        return &OWNED;
    if (record_read(&arena, slice_get(workload, "metadata")).is_later)
        return &LATER_RECORD;
    if (progress.paused)
        return &PAUSED;
    return progress.on_delete ? &ON_DELETE : NULL;
}

enum action rollout_action(enum workload_kind kind, const struct rollout_obstacle *obstacle)
{
    return obstacle ? ACTION_SKIP : kind & RESTARTABLE_KINDS ? ACTION_ROLL : ACTION_PATCH;
}
