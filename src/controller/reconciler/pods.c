/*
 * A pod is assessed when it changes, when a policy that may concern it does, and when something
 * that its last assessment read does: its node's labels, a claim, a volume, a storage class, its
 * controller or its RuntimeClass. All of a namespace's are when its labels or LimitRanges change,
 * and every pod is when the API server's release does.
 *
 * All policies' changes go in one patch. If the server refuses one that has a tenant's change, the
 * cluster's changes are sent without it. Labels from a binding are taken off again if the pod stays
 * unbound, because the binding failed or its review was forged.
 */
#include "controller/reconciler/pods.h"

#include "base/clock.h"
#include "base/log.h"
#include "cache/tally.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/fight.h"
#include "controller/reconciler/provisional.h"
#include "controller/reconciler/troubles/troubles.h"
#include "controller/reconciler/workloads.h"
#include "controller/reconciler/writes.h"

/* A binding that has been reviewed is stored within moments, or has failed. */
#define BINDING_PATIENCE_SECONDS 10.0

/* Most pods never have any of this. */
struct past {
    struct fight fights[2]; /* of the cluster's patches, and of those with a tenant's change */
    double unbound_since;   /* with labels or annotations from a binding; otherwise 0 */
    double ungated_at;      /* see troubles_note_pod() */
};

struct pod {
    struct tracked tracked;
    struct past *past; /* NULL until it is needed */
};

/* What is needed of a write when its reply comes. The rules may have changed by then. */
struct pod_write {
    struct texts policies; /* those whose change it counts as */
    uint32_t goal;
    enum fight_cause cause;
    struct fight *fight;
};

/* A patch that might be sent. */
struct patch {
    struct slice *edited;
    struct outcome outcome;
    struct change change;
    struct record before, after;
    uint32_t goal;
    enum fight_cause cause;
    bool is_fighting;
};

static struct pod *pod_of(struct tracked *tracked)
{
    return CONTAINER_OF(tracked, struct pod, tracked);
}

static struct past *past_of(struct tracked *tracked)
{
    struct pod *pod = pod_of(tracked);

    return pod->past = pod->past ?: NEW(past);
}

static void forget_binding(struct tracked *tracked)
{
    if (pod_of(tracked)->past)
        past_of(tracked)->unbound_since = 0;
}

void pod_changed(struct reconciler *reconciler, struct stored_object *object)
{
    if (!tracked_of(object))
        queue_add(&reconciler->queue, &NEW(pod)->tracked, RESOURCE_POD, object);
    /* The change may be another binding's, which gets the whole wait. */
    forget_binding(tracked_of(object));
    requeue(tracked_of(object));
}

void pod_free(struct tracked *tracked)
{
    free(pod_of(tracked)->past);
    free(pod_of(tracked));
}

static struct outcome run_engine(struct assessment *assessment, enum moment moment,
                                 struct slice *pod)
{
    struct pod_request request = {.moment = moment, .pod = pod, .namespace = assessment->namespace};

    return engine_run_pod(&assessment->engine, &request, assessment->arena);
}

static const char *on_written(struct reconciler *reconciler, struct tracked *tracked,
                              UNUSED const struct slice *stored, void *details)
{
    struct pod_write *write = details;

    log_debug("patched a pod", "pod", tracked->object->entry.key);
    fight_note_write(write->fight, write->goal, write->cause, clock_monotonic());
    if (tracked->inputs == INPUTS_BEING_FOLLOWED)
        tracked->inputs = INPUTS_FOLLOWED;
    /* A deleted policy's series are gone, and must stay so. */
    VECTOR_EACH(name, &write->policies)
        if (ruleset_find(cache_rules(reconciler->cache), *name))
            tally_change(name->data, MOMENT_RECONCILE);
    return NULL;
}

static struct fight *fight_of(const struct assessment *assessment)
{
    return &past_of(assessment->tracked)->fights[assessment->is_for_tenant];
}

/* `fight` is the finding's message, or NULL. */
static void report_obstacles(struct assessment *assessment, const struct change *change,
                             const char *fight)
{
    const char *failure = write_failure(assessment);

    VECTOR_EACH(policy, &change->policies) {
        if (is_tenants(*policy) != assessment->is_for_tenant)
            continue;
        struct report *report = report_of(assessment->reconciler, (*policy)->name);
        if (failure)
            assessment_find(assessment, report, FINDING_WRITE_FAILED, text_of(failure));
        if (fight)
            assessment_alert(assessment, report, FINDING_FIGHT, text_of(fight));
    }
}

static void send_patch(struct assessment *assessment, const struct patch *patch)
{
    struct arena arena = {0};
    struct pod_write *write = ARENA_NEW(&arena, pod_write);

    *write = (struct pod_write){
        .goal = patch->goal, .cause = patch->cause, .fight = fight_of(assessment)};
    if (assessment->tracked->inputs == INPUTS_CHANGED)
        assessment->tracked->inputs = INPUTS_BEING_FOLLOWED;
    VECTOR_EACH(verdict, &patch->outcome.verdicts)
        if (verdict_changes(verdict, MOMENT_RECONCILE))
            VECTOR_PUSH(&arena, &write->policies, arena_copy(&arena, verdict->name));
    write_send(assessment, patch->edited, on_written, write, &arena);
}

static bool must_back_off(struct assessment *assessment, enum fight_cause cause)
{
    struct fight *fight = fight_of(assessment);

    /* Until the cache shows the last write, nothing says that another is needed. */
    if (write_is_outstanding(assessment))
        return false;
    fight_note_need(fight, true, assessment->now);
    return !assessment_reached(assessment, fight_next_write(fight, cause, assessment->now));
}

static struct change change_of(struct assessment *assessment, const struct outcome *outcome)
{
    struct change change = {0};

    assessment->is_for_tenant = false;
    VECTOR_EACH(verdict, &outcome->verdicts) {
        if ((verdict->policy && verdict->policy->audit) ||
            !(verdict_calls_for(verdict, ACTION_PATCH) ||
              verdict_calls_for(verdict, ACTION_REVERT)))
            continue;
        assessment->is_for_tenant |= scope_of(verdict->name).data != NULL;
        if (verdict->policy)
            VECTOR_PUSH(assessment->arena, &change.policies, verdict->policy);
    }
    return change;
}

/* To this run a tenant's policy is there but not in force, so what it gave stays as it is. */
static void find_fact_for_cluster(void *context, struct arena *arena, struct fact *fact)
{
    const struct facts *facts = context;

    if (fact->query.kind == FACT_POLICY && scope_of(fact->query.name).data)
        fact->state = FACT_FOUND;
    else
        facts->find(facts->context, arena, fact);
}

static struct outcome run_without_tenant(struct assessment *assessment, enum moment moment,
                                         struct slice *pod)
{
    const struct ruleset rules = ruleset_of_cluster(assessment->engine.rules);
    const struct pod_request request = {moment, pod, .namespace = assessment->namespace};
    struct engine engine = assessment->engine;

    engine.rules = &rules;
    engine.facts = (struct facts){find_fact_for_cluster, &assessment->engine.facts};
    return engine_run_pod(&engine, &request, assessment->arena);
}

static void weigh(struct assessment *assessment, struct patch *patch)
{
    const struct slice *stored = assessment_read(assessment);

    patch->change = change_of(assessment, &patch->outcome);
    patch->before = record_read(assessment->arena, slice_get(stored, "metadata"));
    patch->after = record_read(assessment->arena, slice_get(patch->edited, "metadata"));
    patch->change.before = &patch->before;
    patch->change.after = &patch->after;
    patch->goal = fight_goal(&patch->after);
    patch->cause = fight_cause(fight_of(assessment), patch->goal,
                               assessment->tracked->inputs != INPUTS_FOLLOWED, assessment->now);
    patch->is_fighting = must_back_off(assessment, patch->cause);
    report_obstacles(assessment, &patch->change,
                     patch->is_fighting ? fight_message(patch->cause) : NULL);
}

/* If a tenant's change may be what holds the patch up, the cluster's policies go ahead alone. */
static void leave_out_tenant(struct assessment *assessment, enum moment moment, struct patch *patch)
{
    if (!assessment->is_for_tenant ||
        !(patch->is_fighting || write_has_failed(assessment->tracked)))
        return;
    struct slice *pod = assessment_read(assessment);
    const struct outcome alone = run_without_tenant(assessment, moment, pod);

    if (!alone.changed || alone.incomplete)
        return;
    *patch = (struct patch){pod, .outcome = alone};
    weigh(assessment, patch);
}

static void patch_pod(struct assessment *assessment, enum moment moment, struct slice *edited,
                      const struct outcome *outcome)
{
    struct patch patch = {edited, .outcome = *outcome};

    weigh(assessment, &patch);
    leave_out_tenant(assessment, moment, &patch);
    if (!patch.is_fighting && !provisional_holds_back(assessment, &patch.change) &&
        write_allowed(assessment))
        send_patch(assessment, &patch);
}

static void leave_as_it_is(struct assessment *assessment)
{
    struct past *past = pod_of(assessment->tracked)->past;

    if (!write_is_outstanding(assessment)) {
        assessment->tracked->inputs = INPUTS_FOLLOWED;
        for (size_t i = 0; past && i < COUNT_OF(past->fights); i++)
            fight_note_need(&past->fights[i], false, assessment->now);
    }
    write_not_needed(assessment);
}

static bool binding_is_overdue(struct assessment *assessment, const struct outcome *outcome)
{
    if (!outcome->awaits_binding) {
        forget_binding(assessment->tracked);
        return false;
    }
    struct past *past = past_of(assessment->tracked);
    if (past->unbound_since == 0)
        past->unbound_since = assessment->now;
    return assessment_reached(assessment, past->unbound_since + BINDING_PATIENCE_SECONDS);
}

static void note_scheduling(struct assessment *assessment, const struct outcome *outcome)
{
    const struct scheduler_wait wait =
        scheduler_wait_of(assessment->object, outcome, assessment->arena);

    if (wait.policy)
        troubles_note_pod(assessment, &wait, &past_of(assessment->tracked)->ungated_at);
}

/* False if there is nothing to take back. */
static bool take_back_binding(struct assessment *assessment)
{
    struct slice *pod = assessment_read(assessment);
    struct outcome outcome = run_engine(assessment, MOMENT_BINDING, pod);

    if (outcome.changed && !outcome.incomplete)
        patch_pod(assessment, MOMENT_BINDING, pod, &outcome);
    return outcome.changed;
}

void pod_assess(struct assessment *assessment)
{
    struct outcome outcome = run_engine(assessment, MOMENT_RECONCILE, assessment->object);

    if (assessment->incomplete)
        return;
    assessment_report(assessment, &outcome);
    workload_note_pod(assessment, &outcome);
    note_scheduling(assessment, &outcome);
    /* A patch may be waiting for any policy's verdict: see provisional.h. */
    if (!assessment->reconciler->options.pods || (!outcome.changed && !outcome.awaits_binding))
        assessment->sketch = outcome.sketch;
    if (!assessment->reconciler->options.pods)
        return;
    if (binding_is_overdue(assessment, &outcome) && take_back_binding(assessment))
        return;
    if (outcome.changed)
        patch_pod(assessment, MOMENT_RECONCILE, assessment->object, &outcome);
    else
        leave_as_it_is(assessment);
}
