#include "controller/reconciler/workloads.h"

#include "controller/reconciler/decisions.h"
#include "controller/reconciler/rollouts/rollouts.h"
#include "controller/reconciler/rollouts/workload_state.h"
#include "controller/reconciler/troubles/troubles.h"
#include "engine/workload.h"

#include <inttypes.h>

void workload_changed(struct reconciler *reconciler, enum resource resource,
                      struct stored_object *object)
{
    if (!followed_kind_of(resource))
        replica_set_changed(reconciler, resource, object);
    else if (!tracked_of(object))
        queue_add(&reconciler->queue, &NEW(workload)->tracked, resource, object);
    requeue(tracked_of(object));
}

void workload_free(struct tracked *tracked)
{
    if (!followed_kind_of(tracked->resource)) {
        replica_set_free(tracked);
        return;
    }
    workload_cleanup(workload_of(tracked));
    free(workload_of(tracked));
}

/* The names of the groups in which a workload's stale pods are. See `struct rollout_need`. */
struct stale_groups {
    struct text all, by_restart, taken_back, unready;
};

/* `pod` may be the workload's template, which has what a new pod would. */
static struct stale_groups stale_groups_of(const struct assessment *assessment, struct text uid,
                                           const struct slice *pod)
{
    struct arena *arena = assessment->arena;
    struct text all =
        arena_printf(arena, "workload %.*s/%.*s", TEXT_ARGS(assessment->namespace), NAME_ARGS(uid));
    uint64_t restart = text_fingerprint(
        slice_get_string(slice_at(pod, "metadata.annotations"), RESTART_ANNOTATION));

    return (struct stale_groups){
        .all = all,
        .by_restart = arena_printf(arena, "%s %" PRIx64, all.data, restart),
        .taken_back = arena_printf(arena, "%s %" PRIx64 " taken back", all.data, restart),
        .unready = arena_printf(arena, "%s unready", all.data),
    };
}

static bool carries_a_change(const struct verdict *verdict)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == REASON_LEFTOVER)
            return true;
    return verdict->has_changed_pod;
}

static bool is_ready(const struct slice *pod)
{
    const struct slice *condition =
        slice_find_by(slice_at(pod, "status.conditions"), "type", text_of("Ready"));

    return text_is(slice_get_string(condition, "status"), "True");
}

static void join_stale_groups(struct assessment *assessment, const struct verdict *verdict,
                              const struct workload_name *owner)
{
    struct group_set *stale = &report_of(assessment->reconciler, verdict->name)->stale;
    struct stale_groups groups = stale_groups_of(assessment, owner->uid, assessment->object);

    placement_join(&assessment->placement, stale, groups.all);
    placement_join(&assessment->placement, stale, groups.by_restart);
    if (carries_a_change(verdict))
        placement_join(&assessment->placement, stale, groups.taken_back);
    if (owner->template_kind == WORKLOAD_STATEFUL_SET && !is_ready(assessment->object))
        placement_join(&assessment->placement, stale, groups.unready);
}

/* A workload watches its stale pods only once it has some. */
static void alert_owner(const struct assessment *assessment, const struct workload_name *owner)
{
    const struct store *store =
        cache_store(assessment->reconciler->cache, fact_resource(owner->fact));

    requeue(tracked_of(store_find(store, assessment->namespace, owner->name)));
}

void workload_note_pod(struct assessment *assessment, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts) {
        if (!verdict->policy || !verdict->policy->reconcile.restart_stale_pods ||
            !verdict_replaces_pod(verdict))
            continue;
        struct workload_name owner = find_workload(assessment->object, assessment->namespace,
                                                   &assessment->engine.facts, assessment->arena);
        if (!policy_restarts(verdict->policy, owner.template_kind))
            continue;
        join_stale_groups(assessment, verdict, &owner);
        alert_owner(assessment, &owner);
    }
}

/* NULL if it is empty. The workload is assessed again when that changes. */
static struct group *watch_group(struct assessment *assessment, const struct report *report,
                                 struct text name)
{
    placement_join(&assessment->placement, &assessment->reconciler->dependents, name);
    return map_get(&report->stale.groups, name);
}

static void read_stale_groups(struct assessment *assessment, const struct stale_groups *groups,
                              struct rollout_need *need)
{
    if (!group_size(&need->report->stale, groups->all))
        return;
    need->restart = watch_group(assessment, need->report, groups->all);
    need->outlasts_rollout = watch_group(assessment, need->report, groups->by_restart);
    need->takes_back = watch_group(assessment, need->report, groups->taken_back);
    struct group *unready = watch_group(assessment, need->report, groups->unready);
    if (unready) {
        const struct tracked *pod = group_first(unready, tracked_order)->items[0];
        need->unready = stored_object_name(pod->object);
    }
}

static struct rollout_needs needs_of(struct assessment *assessment, enum workload_kind kind,
                                     const struct outcome *outcome)
{
    struct stale_groups groups =
        stale_groups_of(assessment, slice_string_at(assessment->object, "metadata.uid"),
                        workload_template(assessment->object, kind));
    struct rollout_needs needs = {0};

    POLICIES_IN(each, assessment->engine.rules, assessment->namespace) {
        const struct policy *policy = *each;
        if (!policy->reconcile.patch_templates && !policy->reconcile.restart_stale_pods)
            continue;
        const struct verdict *verdict =
            outcome_find(outcome, assessment->engine.rules, policy->name);
        struct rollout_need need = {
            .policy = policy,
            .report = report_of(assessment->reconciler, policy->name),
            .backfill = verdict && verdict_calls_for(verdict, ACTION_ROLL),
        };
        if (policy_restarts(policy, kind))
            read_stale_groups(assessment, &groups, &need);
        VECTOR_PUSH(assessment->arena, &needs, need);
    }
    return needs;
}

static bool needs_any_rollout(const struct rollout_needs *needs)
{
    VECTOR_EACH(need, needs)
        if (need->backfill || need->restart)
            return true;
    return false;
}

void workload_assess(struct assessment *assessment)
{
    struct workload_request request = {
        .operation = WORKLOAD_INSPECT,
        .kind = followed_kind_of(assessment->tracked->resource),
        .workload = assessment->object,
        .namespace = assessment->namespace,
    };

    if (!request.kind) {
        replica_set_assess(assessment);
        return;
    }
    if (slice_at(assessment->object, "metadata.deletionTimestamp"))
        return;
    struct outcome outcome = engine_run_workload(&assessment->engine, &request, assessment->arena);
    if (assessment->incomplete)
        return;
    assessment_report(assessment, &outcome);
    const struct rollout_needs needs = needs_of(assessment, request.kind, &outcome);
    if (!needs_any_rollout(&needs))
        assessment->sketch = outcome.sketch;
    rollouts_assess(assessment, needs);
}
