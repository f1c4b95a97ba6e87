#include "engine/rounds/seat.h"

#include "engine/authors_pod.h"
#include "engine/expressions/once.h"
#include "engine/expressions/spec_rule.h"
#include "engine/merge/selection.h"
#include "engine/replay/cause.h"
#include "engine/replay/replay.h"

enum {
    TURN_STEPS = 50
};

/* An expression that reads the container would find our value in place of the one that it needs. */
static bool has_destroyed_its_input(const struct rule *rule, const struct footprint *footprint)
{
    VECTOR_EACH(trace, &footprint->traces)
        if ((rule->inputs & INPUTS_BEING_CHANGED) &&
            (trace->kind == TRACE_REPLACED || trace->kind == TRACE_REMOVED))
            return true;
    return false;
}

static bool was_edited(const struct turn *turn)
{
    const struct footprint *footprint = replay_footprint(turn->run, turn->rule);

    return footprint && !text_equal(footprint->entry->value, turn->rule->hash) &&
           (!footprint->is_known || has_destroyed_its_input(turn->rule, footprint));
}

void seat_take(struct seat *seat)
{
    struct turn *turn = &seat->turn;
    const struct rule *rule = turn->rule;
    struct text hash = record_hash_of(&turn->run->record, rule);

    *seat = (struct seat){.turn = *turn, .withdrawn = seat->withdrawn};
    turn->notes = &seat->notes;
    turn->recorded =
        hash.data && text_equal(hash, rule->hash) &&
        (turn->run->moment == MOMENT_RECONCILE || !record_says_idle(&turn->run->record, rule));
    turn->conflict = seat->withdrawn;
    seat->was_edited = was_edited(turn);
    seat->was_skipped = rule->policy->was_invalid;
    if (seat->withdrawn)
        turn_watch(turn, is_any_change);
}

static bool is_watched(struct run *run, size_t first_edit)
{
    VECTOR_EACH(watch, &run->watches)
        EDITS_EACH(edit, &run->journal, first_edit)
            if (edit_changes(edit) && (*watch)(&run->journal, edit))
                return true;
    return false;
}

/* Also what the rule's containers are, of which it may only have found some in place. */
static void record_step(const struct seat *seat, size_t first_edit, struct text first_container)
{
    const struct turn *turn = &seat->turn;
    const struct rule *rule = turn->rule;

    if (!rule->hash.data)
        return;
    record_put(&turn->run->record, record_rule_entry(rule->policy, rule->id, rule->hash));
    record_first_container(turn->run, rule, first_container);
    authors_pod_record(turn, seat->first_addition, seat->end_of_additions);
    authors_pod_record(turn, first_edit, turn->run->journal.edits.count);
}

/* To make a rewrite again that was only undone is no change. */
static bool has_changed_since(const struct seat *seat, const struct mark *mark)
{
    const struct journal *journal = &seat->turn.run->journal;

    if (seat->turn.rule->role != ROLE_REWRITES)
        return journal->changes > mark->journal.changes;
    EDITS_EACH(edit, journal, mark->journal.edits.count)
        if (edit->rule)
            return true;
    return false;
}

/* True if the step has changed the pod. If it fails, it is taken back and the rule is skipped. */
static bool try_step(struct seat *seat, rule_step *step)
{
    struct turn *turn = &seat->turn;
    struct run *run = turn->run;

    const struct mark mark = run_mark(run);
    struct text first = first_container(run, turn->rule);
    run->corrections = (struct corrections){0};
    turn->conflict = budget_spend(&run->budget, TURN_STEPS) ? take_rule_step(turn, step) : NULL;
    bool changed = has_changed_since(seat, &mark);
    if (!turn->conflict && (changed || (seat->has_added && !seat->has_edits)))
        record_step(seat, mark.journal.edits.count, first);
    if (budget_is_spent(&run->budget))
        turn->conflict = &over_budget;
    turn->conflict = turn->conflict ?: run_overflow(run, &mark);
    if (!turn->conflict) {
        seat->has_old_edits |= run->journal.changes > mark.journal.changes + run->corrections.edits;
        seat->was_skipped |= run->corrections.lifts_skip;
        seat->needs_round |= changed && is_watched(run, mark.journal.edits.count);
        return changed;
    }
    run_rollback(run, &mark);
    seat->notes.count = 0;
    if (turn->conflict->reason != REASON_TOO_LARGE) {
        turn_watch(turn, is_any_change);
        /* It may fare better once the earlier edits count as the pod's own. */
        seat->needs_round |= changed;
    }
    return false;
}

static bool take_step(struct seat *seat, rule_step *step)
{
    run_work_for(seat->turn.run, seat->turn.rule->policy);
    bool has_changed = !seat->turn.conflict && try_step(seat, step);
    run_work_for(seat->turn.run, NULL);
    return has_changed;
}

/* For a rule that has made its own notes. */
static void mark_as_corrections(struct notes *notes)
{
    VECTOR_EACH(note, notes)
        note->is_correction = note->reason == REASON_NEEDS_RECREATION;
}

/* A rule without a hash says for itself what it has done. */
void seat_conclude(const struct seat *seat, bool has_lifted_skip)
{
    const struct turn *turn = &seat->turn;
    bool reconciling = turn->run->moment == MOMENT_RECONCILE;

    if (has_lifted_skip && !turn->rule->hash.data)
        mark_as_corrections(turn->notes);
    /* What its earlier form left can't be taken out, and would pass for a conflict or its own. */
    if (seat->was_edited) {
        turn_note(turn, REASON_NEEDS_RECREATION, "%s", staleness_cause(turn, true));
    } else if (turn->conflict) {
        turn_report(turn, turn->conflict);
    } else if (turn->rule->hash.data && (seat->has_edits || reconciling)) {
        /*
         * Of a running pod this only says that the rule applies: see
         * engine/differences/differences.h.
         */
        turn_note(turn, REASON_CHANGED, "%s", turn->rule->kind->change);
        turn->notes->items[turn->notes->count - 1].is_correction =
            has_lifted_skip || !seat->has_old_edits;
    } else if (turn->rule->hash.data && !seat->notes.count) {
        turn_note(turn, REASON_UP_TO_DATE, "the pod has all of it");
    }
    run_work_for(turn->run, turn->rule->policy);
    conclude_rule(turn, seat->has_edits || seat->has_acted);
    run_work_for(turn->run, NULL);
}

void seat_add_containers(struct seat *seat)
{
    const struct run *run = seat->turn.run;
    size_t first_edit = run->journal.edits.count;

    seat->has_added = take_step(seat, seat->turn.rule->kind->add_containers);
    seat->first_addition = first_edit;
    seat->end_of_additions = run->journal.edits.count;
    seat->gives_containers = seat->turn.conflict || seat->end_of_additions > first_edit;
}

void seat_apply(struct seat *seat)
{
    const struct run *run = seat->turn.run;
    size_t first_edit = run->journal.edits.count;

    once_hold(&seat->turn);
    seat->has_edits = take_step(seat, seat->turn.rule->kind->apply) || seat->has_added;
    seat->has_acted = run->journal.edits.count > first_edit;
}

void seat_verify(struct seat *seat)
{
    take_step(seat, seat->turn.rule->kind->verify);
}
