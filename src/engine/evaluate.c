/*
 * How the limits of docs/limits.md apply in the corners:
 *
 * - Rules that edit the spec are measured before our old labels and annotations are reverted, so
 *   those still count against them.
 * - A rule with safeToEvict sets aside room for its annotation, so that the pod gets both or
 *   neither: about 400 bytes, and one entry of the record for each volume. But the annotation's
 *   steps are counted with the other annotations', so if those run out, the pod gets the volume
 *   without it.
 * - No label or annotation of ours is reverted because the steps ran out.
 * - Audit policies get the same steps as enforced ones, except that adding and checking containers,
 *   the rest of the spec and images share 4,000,000.
 * - The spec's rules may be repeated: when one changes an image by which an earlier one selects
 *   containers, when one is skipped after others have seen its sidecar, or when their joint result
 *   is outside a LimitRange. Each repeat gets its steps afresh. If a sidecar fails after 6,000,000
 *   steps in all, there is one last repeat, in which every rule that adds containers is skipped.
 * - After a look-up the rules run again with a new budget. A claim can lead to a volume or a class,
 *   and so to a third run.
 * - Checking that a pod has something costs more than adding it. A removal that finds nothing costs
 *   far less than one that takes something.
 */
#include "engine/evaluate.h"

#include "engine/authors_pod.h"
#include "engine/expressions/authors_spec.h"
#include "engine/metadata/wants.h"
#include "engine/replay/tracing.h"
#include "engine/rounds/spec_rules.h"

/* The record outlives the policy, and must say by then what its deletion means. */
static void record_on_removal(struct run *run)
{
    struct text previous = NO_TEXT;

    VECTOR_EACH(entry, &run->record.entries) {
        if (entry->policy.data == previous.data)
            continue;
        const struct policy *policy = run_policy(run, previous = entry->policy);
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
    run->sees_only_debug_containers = true;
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
        run_write_record(run);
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
