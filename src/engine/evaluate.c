#include "engine/evaluate.h"

#include "engine/authors_pod.h"
#include "engine/expressions/authors_spec.h"
#include "engine/expressions/evaluation.h"
#include "engine/match.h"
#include "engine/metadata/wants.h"
#include "engine/spec/spec_rules.h"
#include "engine/spec/tracing.h"
#include "pod/containers.h"

/* The record outlives the policy, and must say by then what its deletion means. */
static void record_on_removal(struct run *run)
{
    struct text previous = NO_TEXT;

    VECTOR_EACH(entry, &run->record.entries) {
        if (entry->policy.data == previous.data)
            continue;
        const struct policy *policy = ruleset_find(run->engine->rules, previous = entry->policy);
        if (policy && !policy->audit)
            record_set_retain(&run->record, policy->name, !policy->reconcile.revert);
    }
}

static void skip_every_policy(struct run *run, const struct note *why)
{
    VECTOR_EACH(participant, &run->participants) {
        struct turn turn = turn_of(run, *participant, NULL);
        if (turn.participant->verdict.matched || turn.participant->verdict.undecided)
            turn_report(&turn, why);
    }
}

static void admit_pod(struct run *run)
{
    const struct footprints on_arrival = footprints_read(run);

    spec_rules_apply(run);
    /* An overlay may have named the node. */
    run->node_name = slice_get_string(run->spec, "nodeName");
    wants_grant(run);
    trace_admission(run, on_arrival);
    authors_spec_record(run);
}

static void reconcile_pod(struct run *run)
{
    spec_rules_compare(run);
    /* From here on the record also gets what is yet to be written. */
    VECTOR_EACH(participant, &run->participants)
        (*participant)->verdict.has_changed_pod =
            record_has_changes_of(&run->record, (*participant)->verdict.name);
    wants_grant(run);
}

/* The request can change nothing else, not even the record. */
static void admit_debug_containers(struct run *run)
{
    run->sees_only_those = true;
    spec_rules_apply(run);
}

static void run_rules(struct run *run, const struct mark *start)
{
    record_on_removal(run);
    if (run->moment == MOMENT_CREATE)
        admit_pod(run);
    else if (run->moment == MOMENT_RECONCILE)
        reconcile_pod(run);
    else
        wants_grant(run);
    /* Each rule was measured as it ran. Only our own upkeep can have passed a limit. */
    const struct note *overflow = run_overflow_of_all_room(run, start);
    if (overflow) {
        journal_rollback(&run->journal, &start->journal);
        skip_every_policy(run, overflow);
    } else if (run->moment == MOMENT_TEMPLATE || draft_changed(run->record.root)) {
        /* A workload's record comes from the stored object, whatever the update has instead. */
        run_write_metadata(run, NULL, run->object, KEY_ANNOTATION, text_of(RECORD_ANNOTATION),
                           record_text(&run->record));
    }
}

static void give_verdicts(struct run *run)
{
    struct outcome *outcome = &run->outcome;

    VECTOR_EACH(participant, &run->participants) {
        struct verdict verdict = (*participant)->verdict;
        verdict.coverage = COVERAGE_UP_TO_DATE;
        VECTOR_EACH(note, &verdict.notes)
            if (reasons[note->reason].coverage < verdict.coverage)
                verdict.coverage = reasons[note->reason].coverage;
        if (verdict.matched || verdict.notes.count)
            VECTOR_PUSH(run->arena, &outcome->verdicts, verdict);
    }
    outcome_sort(outcome);
}

struct outcome evaluate(struct run *run, const struct mark *start)
{
    const struct note *refusal = run_refusal(run);

    match_policies(run);
    authors_spec_set_aside(run);
    if (refusal)
        skip_every_policy(run, refusal);
    else if (run->moment == MOMENT_DEBUG)
        admit_debug_containers(run);
    else
        run_rules(run, start);
    give_verdicts(run);
    run->outcome.changed = draft_changed(run->object);
    run->outcome.steps = budget_total(&run->budget);
    return run->outcome;
}

/* The server lets nobody change or remove the earlier ones, but they may come in any order. */
static struct slices new_debug_containers(struct run *run, const struct slice *old_pod)
{
    struct slice *list = slice_get(run->spec, DEBUG_CONTAINERS);
    struct hash_index earlier = {0};
    struct slices added = {0};

    SLICE_EACH(container, slice_get(slice_get(old_pod, "spec"), DEBUG_CONTAINERS))
        *hash_index_slot(run->arena, &earlier, container_name(container)) = container;
    SLICE_EACH(container, slice_is(list, SLICE_ARRAY) ? list : NULL)
        if (container->type == SLICE_OBJECT && !hash_index_get(&earlier, container_name(container)))
            VECTOR_PUSH(run->arena, &added, container);
    return added;
}

static struct run run_on_pod(const struct engine *engine, const struct pod_request *request,
                             struct arena *arena)
{
    struct slice *pod = request->pod, *metadata = slice_get(pod, "metadata");
    struct run run = {
        .engine = engine,
        .arena = arena,
        .moment = request->moment,
        .object = pod,
        .pod = pod,
        .spec = slice_get(pod, "spec"),
        .namespace = request->namespace,
        .name = slice_get_string(metadata, "generateName"),
        .node_name = request->node_name,
        .binding_labels = request->binding_labels,
        .user_info = request->user_info,
        .controller = controller_of(pod),
    };

    /* The server makes the name up after admission, so it must not count later either. */
    if (!run.name.length)
        run.name = slice_get_string(metadata, "name");
    if (request->moment == MOMENT_RECONCILE)
        run.node_name = slice_get_string(run.spec, "nodeName");
    run.owner_kind = slice_get_string(run.controller, "kind");
    return run;
}

struct outcome engine_run_pod(const struct engine *engine, const struct pod_request *request,
                              struct arena *arena)
{
    struct run run = run_on_pod(engine, request, arena);

    if (!slice_is(run.spec, SLICE_OBJECT) || pod_is_mirror(run.pod))
        return run.outcome;
    if (request->moment == MOMENT_DEBUG) {
        run.debug_containers = new_debug_containers(&run, request->old_pod);
        if (!run.debug_containers.count)
            return run.outcome;
    }
    struct mark start = run_begin(&run);
    return evaluate(&run, &start);
}

bool engine_show_expression(const struct engine *engine, const struct pod_request *request,
                            struct arena *arena, struct slice **value, struct error **error)
{
    const struct policy *policy = engine->rules->policies.items[0];
    struct run run = run_on_pod(engine, request, arena);
    const struct subject subject = {slice_first(slice_get(run.spec, "containers")),
                                    slice_first(slice_get(run.spec, "volumes")),
                                    request->node_name};

    run_begin(&run);
    budget_renew(&run.budget, BUDGET_TO_MATCH);
    authors_pod_read(&run);
    return compute_to_show(
        &run, &(struct question){policy, policy->cel.expressions.items[0], .subject = subject},
        value, error);
}

void write_metadata_patch(struct buffer *out, struct arena *arena, struct slice *object,
                          struct text resource_version)
{
    struct draft draft = {.arena = arena};
    struct slice *metadata = draft_ensure(&draft, object, "metadata", SLICE_OBJECT);
    struct text uid = slice_get_string(metadata, "uid");

    draft_put(&draft, metadata, text_of("uid"), DRAFT_STRING(uid));
    draft_put(&draft, metadata, text_of("resourceVersion"), DRAFT_STRING(resource_version));
    buffer_add(out, "{\"metadata\":");
    draft_write_merge_patch(out, metadata);
    buffer_add_byte(out, '}');
    draft_rollback(&draft, 0);
}
