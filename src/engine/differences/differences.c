#include "engine/differences/differences.h"

#include "base/names.h"
#include "engine/differences/before_after.h"
#include "engine/expressions/spec_rule.h"
#include "engine/merge/absence.h"
#include "engine/merge/merge_value.h"
#include "engine/path.h"
#include "engine/replay/cause.h"
#include "engine/replay/replay.h"
#include "engine/replay/tracing.h"

enum {
    MOST_FOR_A_WARNING = 8
};

/* One rule's edits, as far as they are differences. */
struct result {
    size_t collection; /* the number of the call that found them */
    struct differences differences;
    bool has_lost_traces;
};

struct results {
    struct hash_index by_rule;
    size_t collections;
};

static struct result *result_of(struct run *run, const struct rule *rule)
{
    struct results *results = run->results;
    /* Rules of different policies have equal ids, but each has its own copy. */
    void **slot = hash_index_slot_at(run->arena, &results->by_rule, rule->id.data);
    struct result *result = *slot = *slot ?: ARENA_NEW(run->arena, result);

    /* An Audit policy may get a second trial. */
    if (result->collection != results->collections)
        *result = (struct result){.collection = results->collections};
    return result;
}

static bool is_wanted(const struct run *run, const struct differences *so_far)
{
    return run->engine->explain || (run->moment != MOMENT_RECONCILE && run->budget.auditing &&
                                    so_far->count < MOST_FOR_A_WARNING);
}

static void add_difference(struct run *run, const struct edit *edit, const struct spot *spot)
{
    struct differences *differences = &result_of(run, edit->rule)->differences;

    if (!is_wanted(run, differences)) {
        differences->left_out++;
        return;
    }
    struct difference difference =
        difference_at(run->arena, journal_path(&run->journal, edit->place),
                      spot ? spot_value(spot) : journal_original(&run->journal, edit->place),
                      edit->after.written);
    difference.may_be_secret |= may_be_secret(edit->place);
    VECTOR_PUSH(run->arena, differences, difference);
}

/* Gates are there to be lifted. */
static bool is_gate(const struct slice *place)
{
    return text_is(place->parent->key, "schedulingGates");
}

static bool keeps(const struct rule *rule)
{
    return as_overlay(rule) && overlay_keeps(as_overlay(rule));
}

static bool overwrites(const struct rule *rule)
{
    return rule->role == ROLE_REMOVES ||
           (as_overlay(rule) && as_overlay(rule)->on_conflict == ON_CONFLICT_OVERWRITE);
}

static bool is_unedited(const struct edit *edit, const struct spot *spot)
{
    return !spot->is_shared && text_equal(spot->giver->entry->value, edit->rule->hash);
}

/* Whether the edit gives the running pod's place the value that it has, or that we gave it. */
static bool puts_back(struct run *run, const struct edit *edit, const struct spot *spot)
{
    /* Any other value that a removal finds is one that the running pod has. */
    if (spot->trace->kind == TRACE_REMOVED)
        return edit->before->state == SLICE_ADDED;
    if (spot->trace->kind == TRACE_JOINED)
        return true;
    if (!spot->running || !edit->after.written)
        return !spot->running && (!edit->after.written || is_gate(edit->place));
    if (spot->trace->digest.data)
        return is_unedited(edit, spot) || text_equal(spot->trace->digest, edit_digest(run, edit));
    /* Unless the rule insists, it is for the server and other webhooks to edit what it added. */
    if (is_unedited(edit, spot) &&
        (spot->trace->kind == TRACE_ADDED || spot->trace->kind == TRACE_REWRITTEN) &&
        !overwrites(edit->rule))
        return true;
    /* A tenant's rewrite, of which the cluster's has made more. */
    if (spot->trace->kind == TRACE_REWRITTEN && slice_equal(spot->running, edit->place))
        return true;
    return has_wanted_value(run, spot->running, edit->after) ||
           (spot->as_added && has_wanted_value(run, spot->as_added, edit->after));
}

/* The last entry that a rule has put back into a list whose order matters. */
struct sequence {
    const struct rule *rule;
    const struct slice *running;
};

static bool keeps_order(struct sequence *last, const struct edit *edit, const struct spot *spot)
{
    const struct slice *earlier = last->rule == edit->rule ? last->running : NULL;

    if (!spot->running || is_unedited(edit, spot) ||
        name_index(NAMES("initContainers", "envFrom"), edit->place->parent->key) < 0)
        return true;
    *last = (struct sequence){edit->rule, spot->running};
    if (!earlier || earlier->parent != spot->running->parent)
        return true;
    while (earlier && earlier != spot->running)
        earlier = earlier->next;
    return earlier;
}

static void take_spot(struct spot *spot, const struct rule *rule, bool is_same)
{
    if (rule->policy->audit) {
        spot->is_audited |= text_equal(rule->policy->name, spot->giver->entry->policy);
    } else {
        spot->heir = rule;
        spot->is_same = is_same;
    }
}

static struct spot *spot_of(struct run *run, const struct edit *edit)
{
    if (!run->replay || !run->replay->spots.by_path.count)
        return NULL;
    struct trace trace =
        edit_trace(run, edit, path_to(run->arena, run->pod, edit->place, PATH_EXACT));
    return replay_spot(run, &trace);
}

/* Its values were computed when the pod was created, whatever their inputs have become. */
static bool is_computed_once(struct run *run, const struct rule *rule)
{
    return rule->expressions.count && is_running_with(run, rule);
}

/* Whether the rule gets the spot only because an earlier one's expression now gives it nothing. */
static bool was_won_by_a_computed_value(struct run *run, const struct rule *rule,
                                        const struct spot *spot)
{
    const struct rule *giver = spot ? present_rule(run, spot->giver->entry) : NULL;

    return giver && is_computed_once(run, giver) &&
           giver_state(run, spot->giver->entry) == GIVER_MATCHES && rule->role != ROLE_REMOVES &&
           (giver->policy == rule->policy
                ? giver->kind == rule->kind && giver->position < rule->position
                : policy_runs_before(giver->policy, rule->policy));
}

static void collect_change(struct run *run, const struct edit *edit, struct sequence *sequence)
{
    if (journal_is_superseded(&run->journal, edit))
        return;
    struct spot *spot = spot_of(run, edit);
    if (spot && !spot->heir && was_won_by_a_computed_value(run, edit->rule, spot))
        return;
    bool is_same = is_computed_once(run, edit->rule) ||
                   (spot && puts_back(run, edit, spot) && keeps_order(sequence, edit, spot));

    if (spot)
        take_spot(spot, edit->rule, is_same);
    if (is_same)
        return;
    add_difference(run, edit, edit_is_removals(edit) ? NULL : spot);
    if (run->replay && !run->budget.auditing)
        run->replay->differs = true;
}

/* A rule that gives a zero value, such as `hostPID: false`, keeps later ones from filling it in. */
static void collect_absence(struct run *run, const struct edit *edit)
{
    struct spot *spot = run->budget.auditing ? NULL : replay_spot_at(run, edit->place);

    if (spot && spot->trace->kind == TRACE_ADDED)
        spot->is_outranked = true;
}

/* A value that we overwrote can't be taken out, so the rule finds its own in place. */
static void collect_agreement(struct run *run, const struct edit *edit)
{
    const struct rule *winner = journal_winner_then(&run->journal, edit);
    struct spot *spot = overwrites(edit->rule) ? replay_spot_at(run, edit->place) : NULL;

    if (slice_is_gone(edit->place))
        collect_absence(run, edit);
    if (!spot || spot->trace->kind != TRACE_REPLACED || spot->heir)
        return;
    /* Only Keep would stand in the way of a new pod's value being overwritten. */
    if (winner && keeps(winner))
        spot->is_outranked |= !edit->rule->policy->audit;
    else
        take_spot(spot, winner && overwrites(winner) ? winner : edit->rule, true);
}

/* What was joined stays in the replay, so the rule finds it in place. */
static void collect_found_part(struct run *run, const struct edit *edit)
{
    struct spot *spot = spot_of(run, edit);

    if (spot && !spot->heir)
        take_spot(spot, edit->rule, true);
}

/* The mounts that go with a volume are worth showing. That a list is left empty isn't. */
static void collect_side_effect(struct run *run, const struct edit *edit)
{
    if (edit->before->state != SLICE_ADDED &&
        (!slice_is_collection(edit->before) || edit->place->parent->type == SLICE_ARRAY))
        add_difference(run, edit, NULL);
}

/* Only the first release left variables in another order, and it left no footprints. */
static bool counts_side_effects(struct run *run, const struct rule *rule)
{
    const struct footprint *footprint = replay_footprint(run, rule);

    return footprint && !footprint->is_known;
}

/*
 * Whether a removal finds what somebody has put into a running pod since it did its work there. Had
 * the rules changed meanwhile, it could also be a value that another rule used to keep.
 */
static bool finds_a_later_addition(struct run *run, const struct edit *edit)
{
    const char *const *mutable_fields =
        NAMES("activeDeadlineSeconds", "affinity", "nodeSelector", "resources", "tolerations");
    const struct footprint *footprint = replay_footprint(run, edit->rule);
    const struct slice *field = journal_locate(&run->journal, edit->place).field;

    return footprint && text_equal(footprint->entry->value, edit->rule->hash) &&
           edit->before->state != SLICE_ADDED &&
           (run->is_settled || (field && name_index(mutable_fields, field->key) >= 0));
}

static void collect(struct run *run, const struct edit *edit, struct sequence *sequence)
{
    if (edit_is_removals(edit) &&
        (finds_a_later_addition(run, edit) || is_computed_once(run, edit->rule)))
        return;
    if (edit_leaves_trace(run, edit))
        collect_change(run, edit, sequence);
    else if (edit->part)
        collect_found_part(run, edit);
    else if (edit_is_removals(edit))
        collect_side_effect(run, edit);
    else if (edit->kind == EDIT_AGREE)
        collect_agreement(run, edit);
    else if (edit->kind == EDIT_KEEP && !text_is(edit->place->parent->key, "hostAliases"))
        run_participant(run, edit->rule->policy->name)->verdict.kept_own = true;
    else if (edit->kind == EDIT_INSERT && counts_side_effects(run, edit->rule))
        result_of(run, edit->rule)->differences.left_out++;
}

static bool may_cover(const struct rule *removal, const struct spot *spot)
{
    return !removal->policy->audit || text_equal(removal->policy->name, spot->giver->entry->policy);
}

/* What a removal took can't be put back, so it makes no edit. It still holds if a rule names it. */
static void collect_removed(struct run *run, struct spot *spot)
{
    VECTOR_EACH(rule, &run->by_role[ROLE_REMOVES])
        if (!spot->heir && may_cover(*rule, spot) &&
            (!budget_spend(&run->budget, 4) ||
             text_equal((*rule)->hash, spot->giver->entry->value) ||
             removal_covers(run, (const struct removal *)*rule, spot->trace->path, NULL)))
            take_spot(spot, *rule, true);
}

/* Nor does a removal find what another rule gave, once that is out and kept from coming back. */
static void collect_unwanted(struct run *run, const struct spot *spot)
{
    const struct policy *giver = run_policy(run, spot->giver->entry->policy);

    VECTOR_EACH(rule, &run->by_role[ROLE_REMOVES]) {
        if (!budget_spend(&run->budget, 4) || (*rule)->policy->audit || (*rule)->policy == giver ||
            !removal_covers(run, (const struct removal *)*rule, spot->trace->path, spot->running))
            continue;
        struct differences *differences = &result_of(run, *rule)->differences;
        if (is_wanted(run, differences))
            VECTOR_PUSH(run->arena, differences,
                        difference_at(run->arena,
                                      path_to(run->arena, run->pod, spot->running, PATH_SHORT),
                                      spot->running, NULL));
        else
            differences->left_out++;
        run->replay->differs = true;
        return;
    }
}

static void collect_for_removals(struct run *run)
{
    VECTOR_EACH(footprint, &run->replay->footprints)
        VECTOR_EACH(trace, &(*footprint)->traces) {
            struct spot *spot = replay_spot(run, trace);
            if (!spot || spot->trace != trace || spot->heir)
                continue;
            if (trace->kind == TRACE_REMOVED)
                collect_removed(run, spot);
            else if (trace->kind == TRACE_ADDED && spot->running && !spot->is_audited)
                collect_unwanted(run, spot);
        }
}

void differences_collect(struct run *run, size_t first_edit)
{
    struct sequence sequence = {0};

    if (run->moment != MOMENT_RECONCILE && !run->engine->explain && !run->budget.auditing)
        return;
    /* Comparing is linear in the edits, which have been paid for. It must change no result. */
    const struct budget budget = run->budget;
    budget_renew(&run->budget, BUDGET_FOR_SPEC);
    run->results = run->results ?: ARENA_NEW(run->arena, results);
    run->results->collections++;
    EDITS_EACH(edit, &run->journal, first_edit) {
        if (!edit->rule || edit->rule->policy->audit != run->budget.auditing)
            continue;
        run_work_for(run, edit->rule->policy);
        collect(run, edit, &sequence);
    }
    run_work_for(run, NULL);
    if (run->replay && !run->budget.auditing && run->by_role[ROLE_REMOVES].count)
        collect_for_removals(run);
    run->budget = budget;
}

void differences_note_lost_traces(struct run *run, const struct rule *rule)
{
    struct result *result = hash_index_get_at(&run->results->by_rule, rule->id.data);

    (result ?: result_of(run, rule))->has_lost_traces = true;
}

static struct result find_result(const struct run *run, const struct text *id)
{
    const struct result *result = hash_index_get_at(&run->results->by_rule, id->data);

    return result ? *result : (struct result){0};
}

static void report_stale(struct turn turn, bool is_correction)
{
    const struct footprint *footprint = replay_footprint(turn.run, turn.rule);

    turn.recorded = footprint && text_equal(footprint->entry->value, turn.rule->hash);
    turn_note(&turn, REASON_NEEDS_RECREATION, "%s",
              staleness_cause(&turn, footprint && !turn.recorded));
    turn.notes->items[turn.notes->count - 1].is_correction = is_correction;
}

/* `notes` are the rule's. It has a Changed from each round in which it wasn't skipped. */
static void judge_rule(struct turn turn, struct notes notes)
{
    struct result result = find_result(turn.run, &turn.rule->id);
    bool applies = false, is_correction = true, says_more = false;

    VECTOR_EACH(note, &notes) {
        if (note->reason != REASON_CHANGED) {
            VECTOR_PUSH(turn.run->arena, turn.notes, *note);
            says_more |= note->reason != REASON_COMPUTED;
            continue;
        }
        applies = true;
        is_correction &= note->is_correction;
    }
    if (result.has_lost_traces ||
        (applies && (result.differences.count || result.differences.left_out)))
        report_stale(turn, is_correction && !result.has_lost_traces);
    else if (!says_more)
        turn_note(&turn, REASON_UP_TO_DATE, "the pod has all of it");
}

static const struct rule *recorded_rule_of(const struct participant *participant, struct text id)
{
    const struct policy *policy = participant->verdict.policy;

    for (size_t i = 0; policy && i < policy->rules.count; i++)
        if (policy->rules.items[i]->id.data == id.data && policy->rules.items[i]->hash.data)
            return policy->rules.items[i];
    return NULL;
}

static void judge_rules(struct run *run, struct participant *participant)
{
    const struct notes all = participant->verdict.notes;

    participant->verdict.notes = (struct notes){0};
    for (size_t i = 0; i < all.count;) {
        struct notes own = {all.items + i, 1, 0};
        while (i + own.count < all.count && own.items[own.count].rule.data == own.items->rule.data)
            own.count++;
        const struct rule *rule = recorded_rule_of(participant, own.items->rule);
        if (rule)
            judge_rule(turn_of(run, participant, rule), own);
        for (size_t j = 0; !rule && j < own.count; j++)
            VECTOR_PUSH(run->arena, &participant->verdict.notes, own.items[j]);
        i += own.count;
    }
}

/* Of a rule's several notes, as from several rounds, the first gets them. */
static void attach_differences(struct run *run, struct notes *notes)
{
    const char *served = NULL;

    VECTOR_EACH(note, notes) {
        if ((note->reason != REASON_CHANGED && note->reason != REASON_NEEDS_RECREATION) ||
            note->rule.data == served)
            continue;
        note->differences = find_result(run, &note->rule).differences;
        served = note->rule.data;
    }
}

void differences_report(struct run *run)
{
    if (!run->results)
        return;
    VECTOR_EACH(participant, &run->participants) {
        if (run->moment == MOMENT_RECONCILE)
            judge_rules(run, *participant);
        attach_differences(run, &(*participant)->verdict.notes);
    }
}
