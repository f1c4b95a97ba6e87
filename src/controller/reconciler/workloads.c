#include "controller/reconciler/workloads.h"

#include "controller/reconciler/decisions.h"
#include "controller/reconciler/rollouts.h"

void workload_changed(struct reconciler *reconciler, enum resource resource,
                      struct stored_object *object)
{
    if (!object->tracking)
        queue_add(&reconciler->queue, &NEW(workload)->tracked, resource, object);
    requeue(object->tracking);
}

void workload_free(struct tracked *tracked)
{
    struct workload *workload = workload_of(tracked);

    free(workload->granted);
    map_cleanup(&workload->rolled);
    free(workload);
}

/* `identity` is the workload's metadata, or a reference to it. */
static struct text stale_group_name(const struct assessment *assessment, enum workload_kind kind,
                                    const struct slice *identity)
{
    return arena_printf(assessment->arena, "workload %d/%.*s/%.*s/%.*s", kind,
                        TEXT_ARGS(assessment->namespace),
                        TEXT_ARGS(slice_get_string(identity, "name")),
                        TEXT_ARGS(slice_get_string(identity, "uid")));
}

void workload_note_pod(struct assessment *assessment, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts) {
        if (!verdict->policy || !verdict->policy->reconcile.restart_stale_pods ||
            !verdict_replaces_pod(verdict))
            continue;
        const struct slice *owner =
            workload_of_pod(assessment->object, assessment->namespace, RESTARTABLE_KINDS,
                            &assessment->engine.facts, assessment->arena);
        enum workload_kind kind = workload_kind_named(slice_get_string(owner, "kind"));
        if (policy_restarts(verdict->policy, kind))
            placement_join(&assessment->placement,
                           &report_of(assessment->reconciler, verdict->name)->stale,
                           stale_group_name(assessment, kind, owner));
    }
}

static struct rollout_needs needs_of(struct assessment *assessment, enum workload_kind kind,
                                     const struct outcome *outcome)
{
    struct text stale =
        stale_group_name(assessment, kind, slice_get(assessment->object, "metadata"));
    struct rollout_needs needs = {0};

    VECTOR_EACH(each, &assessment->engine.rules->policies) {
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
        if (policy_restarts(policy, kind)) {
            placement_join(&assessment->placement, &assessment->reconciler->dependents, stale);
            need.restart = group_size(&need.report->stale, stale);
        }
        VECTOR_PUSH(assessment->arena, &needs, need);
    }
    return needs;
}

void workload_assess(struct assessment *assessment)
{
    struct workload_request request = {
        .operation = WORKLOAD_INSPECT,
        .kind = followed_kind_of(assessment->tracked->resource),
        .workload = assessment->object,
        .namespace = assessment->namespace,
    };

    if (slice_at(assessment->object, "metadata.deletionTimestamp"))
        return;
    struct outcome outcome = engine_run_workload(&assessment->engine, &request, assessment->arena);
    if (assessment->incomplete)
        return;
    assessment_report(assessment, &outcome);
    rollouts_assess(assessment, needs_of(assessment, request.kind, &outcome));
}
