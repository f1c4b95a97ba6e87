#include "engine/expressions/spec_rule.h"

#include "engine/expressions/evaluation.h"
#include "engine/expressions/filling.h"
#include "engine/expressions/once.h"
#include "engine/forgery.h"
#include "engine/replay/replay.h"

enum {
    MOST_NAMES_EXPLAINED = 8
};

/* One rule's, through a run. What doesn't read a container or a volume is computed once. */
struct rule_state {
    bool is_tested;
    struct computed condition;
    const struct overlay *with_values;
    const struct note *pods_failure;
    bool has_lost_input; /* one of its values was unanswerable */
    bool has_applied;    /* in the last round, whether or not it changed anything */

    /* Of the step in hand. */
    const struct note *failure;
    struct {
        const struct expression *when;
        struct texts names;
    } passed_over[2]; /* containers and volumes, for an explanation */
};

static struct rule_state *state_of(struct run *run, const struct rule *rule)
{
    void **slot = hash_index_slot_at(run->arena, &run->rule_states, rule);

    return *slot = *slot ?: ARENA_NEW(run->arena, rule_state);
}

bool is_running_with(struct run *run, const struct rule *rule)
{
    const struct footprint *footprint = replay_footprint(run, rule);

    return footprint && text_equal(footprint->entry->value, rule->hash);
}

/* The same, or it has had it in an earlier round or admission. */
static bool has_got_rule(struct run *run, const struct rule *rule)
{
    return is_running_with(run, rule) || text_equal(record_hash_of(&run->record, rule), rule->hash);
}

static struct computed condition_of(struct run *run, const struct rule *rule)
{
    struct rule_state *state = state_of(run, rule);

    if (state->is_tested)
        return state->condition;
    struct computed answer = is_running_with(run, rule)
                                 ? (struct computed){.holds = true}
                                 : test_rules_condition(run, rule, rule->when, (struct subject){0});
    /* If it held for this pod, the record has the rule. */
    if (is_unanswerable(answer.failure) && rule->hash.data && has_got_rule(run, rule))
        answer = (struct computed){.holds = true};
    state->condition = answer;
    state->is_tested = state->condition.failure != &over_budget;
    return state->condition;
}

bool rule_is_on(struct run *run, const struct rule *rule)
{
    return !run_bar(run, rule) && (!rule->when || condition_of(run, rule).holds);
}

static void fail(struct run *run, const struct rule *rule, const struct note *failure)
{
    struct rule_state *state = state_of(run, rule);

    state->failure = state->failure ?: failure;
}

static void note_passed_over(struct run *run, const struct rule *rule,
                             const struct expression *when, struct subject subject)
{
    __auto_type passed = &state_of(run, rule)->passed_over[subject.volume != NULL];
    struct text name = slice_get_string(subject.container ?: subject.volume, "name");

    passed->when = when;
    if (passed->names.count < MOST_NAMES_EXPLAINED && !texts_contain(&passed->names, name))
        VECTOR_PUSH(run->arena, &passed->names, name);
}

bool selector_holds(struct run *run, const struct rule *rule, const struct expression *when,
                    struct subject subject)
{
    if (!when)
        return true;
    struct computed answer = test_rules_condition(run, rule, when, subject);
    /* The rule itself may have taken away what it reads. */
    if (answer.failure && !has_got_rule(run, rule))
        fail(run, rule, answer.failure);
    else if (!answer.failure && !answer.holds && run->engine->explain)
        note_passed_over(run, rule, when, subject);
    return answer.holds;
}

static struct overlay *copy_with(struct run *run, const struct overlay *overlay,
                                 enum overlay_part part, struct fragment value)
{
    struct overlay *copy = memcpy(ARENA_NEW(run->arena, overlay), overlay, sizeof(*copy));
    struct fragment *const parts[] = {&copy->pod, &copy->container, &copy->volume};

    budget_spend(&run->budget, sizeof(*copy) / 8);
    *parts[part] = value;
    return copy;
}

const struct overlay *overlay_with_values(struct run *run, const struct rule *rule)
{
    const struct overlay *overlay = as_overlay(rule);

    if (!overlay->holes[OVERLAY_POD].count)
        return overlay;
    struct rule_state *state = state_of(run, rule);
    if (!state->with_values || state->pods_failure == &over_budget) {
        struct filled filled = fill_holes(run, overlay, OVERLAY_POD, NULL);
        state->with_values = copy_with(run, overlay, OVERLAY_POD, filled.part);
        state->pods_failure = filled.failure;
        state->has_lost_input |= is_unanswerable(filled.failure);
    }
    if (state->pods_failure && !earlier_work_in(run, rule, OVERLAY_POD, run->spec))
        fail(run, rule, state->pods_failure);
    return state->with_values;
}

const struct overlay *overlay_for(struct run *run, const struct rule *rule, enum overlay_part part,
                                  const struct slice *target)
{
    const struct overlay *overlay = overlay_with_values(run, rule);

    if (!overlay->holes[part].count)
        return overlay;
    struct filled filled =
        state_of(run, rule)->failure ? (struct filled){0} : fill_holes(run, overlay, part, target);
    state_of(run, rule)->has_lost_input |= is_unanswerable(filled.failure);
    if (filled.failure && !earlier_work_in(run, rule, part, target))
        fail(run, rule, filled.failure);
    return copy_with(run, overlay, part, filled.part);
}

static void explain_selectors(const struct turn *turn, const struct rule_state *state)
{
    for (size_t i = 0; i < COUNT_OF(state->passed_over); i++) {
        const struct expression *when = state->passed_over[i].when;
        AUTO(buffer) names = {0};
        VECTOR_EACH(name, &state->passed_over[i].names)
            buffer_printf(&names, "%s%.*s", names.length ? ", " : "", NAME_ARGS(*name));
        if (when)
            turn_note(turn, REASON_NO_MATCH, "%s is false for %s: %s", when->field.data,
                      buffer_string(&names),
                      describe_expression(turn->run, turn->rule->policy, when).data);
    }
}

/* A later change of their inputs says nothing against the values that a pod got. */
static bool is_excused(struct run *run, const struct rule *rule, const struct note *failure)
{
    return is_unanswerable(failure) || (failure != &over_budget && is_running_with(run, rule));
}

static const struct note *take_step_while_on(const struct turn *turn, rule_step *step)
{
    struct run *run = turn->run;
    struct rule_state *state = state_of(run, turn->rule);
    const struct mark start = run_mark(run);
    size_t notes = turn->notes->count;

    state->failure = NULL;
    memset(state->passed_over, 0, sizeof(state->passed_over));
    const struct note *conflict = step(turn);
    if (!state->failure && step == turn->rule->kind->apply)
        explain_selectors(turn, state);
    if (!state->failure || !is_excused(run, turn->rule, state->failure))
        return state->failure ?: conflict;
    run_rollback(run, &start);
    turn->notes->count = notes;
    if (step == turn->rule->kind->apply && !has_got_rule(run, turn->rule))
        turn_note(turn, REASON_NO_MATCH, "%s", state->failure->detail.data);
    return NULL;
}

/* A later rule may give a container or a volume what an expression missed there. */
static bool changes_an_input(const struct journal *journal, const struct edit *edit)
{
    const struct reads *reads = run_reads(CONTAINER_OF(journal, struct run, journal));
    struct location at = journal_locate(journal, edit->place);

    if (at.container)
        return at.field && subset_member(reads->of[INPUT_CONTAINER], at.field->key);
    return reads->of[INPUT_VOLUME] && text_is(at.field->key, "volumes");
}

const struct note *take_rule_step(const struct turn *turn, rule_step *step)
{
    struct run *run = turn->run;
    const struct rule *rule = turn->rule;

    /* Scheduler rules, which have no hash, take one turn for all, and test their own `when`. */
    if (!rule->expressions.count || !rule->hash.data)
        return step(turn);
    if (rule_is_on(run, rule)) {
        const struct note *conflict = take_step_while_on(turn, step);
        if (rule->inputs & INPUTS_BEING_CHANGED)
            turn_watch(turn, changes_an_input);
        return conflict;
    }
    const struct note *failure = condition_of(run, rule).failure;
    if (failure && !is_unanswerable(failure))
        return failure;
    if (step == rule->kind->apply)
        explain_condition(turn, failure);
    return NULL;
}

static void explain_values(const struct turn *turn)
{
    const struct overlay *overlay = as_overlay(turn->rule);

    if (!overlay || !turn->run->engine->explain)
        return;
    for (enum overlay_part part = 0; part < OVERLAY_PART_COUNT; part++)
        VECTOR_EACH(hole, &overlay->holes[part])
            explain_origin(turn, hole->expression);
}

void conclude_rule(const struct turn *turn, bool has_acted)
{
    if (turn->rule->expressions.count) {
        struct rule_state *state = state_of(turn->run, turn->rule);

        state->has_applied = !turn->conflict && turn->rule->hash.data &&
                             rule_is_on(turn->run, turn->rule) && !state->condition.doubts_record;
    }
    if (!turn->conflict && has_acted)
        explain_values(turn);
}

bool has_applied_with_expressions(const struct run *run, const struct rule *rule)
{
    const struct rule_state *state = hash_index_get_at(&run->rule_states, rule);

    return state && state->has_applied;
}

struct slices irreplaceable_work(struct run *run, const struct rule *rule)
{
    struct slices places = {0};
    const struct earlier_work *work = rule->expressions.count && state_of(run, rule)->has_lost_input
                                          ? earlier_work_of(run, rule)
                                          : NULL;

    for (size_t i = 0; work && i < work->places.count; i++)
        if (slice_is_in_place(work->places.items[i]) &&
            overlay_may_give(run, as_overlay(rule), work->places.items[i]))
            VECTOR_PUSH(run->arena, &places, work->places.items[i]);
    return places;
}
