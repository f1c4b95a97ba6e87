#include "engine/spec/returning.h"

#include "engine/expressions/spec_rule.h"
#include "engine/merge/comparison.h"
#include "engine/merge/merge_value.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "policy/kind.h"

enum {
    PATH_STEPS = 40
};

/*
 * A variable that is joined to a source has two entries, and a list may be joined more than once.
 */
struct values {
    VECTOR_FIELDS(struct fragment);
};

bool may_return_values(const struct policy *policy)
{
    VECTOR_EACH(rule, &policy->rules)
        if (as_overlay(*rule))
            return true;
    return false;
}

static struct text exact_path(struct run *run, const struct slice *place)
{
    budget_spend(&run->budget, PATH_STEPS);
    return path_to(run->arena, run->pod, place, PATH_EXACT);
}

static void note_value(struct run *run, struct hash_index *index, struct text path,
                       struct fragment value)
{
    void **slot = hash_index_slot(run->arena, index, path);
    struct values *values = *slot = *slot ?: ARENA_NEW(run->arena, values);

    VECTOR_PUSH(run->arena, values, value);
}

/* The server copies a limit that has no request beside it. */
static void note_request(struct run *run, struct hash_index *index, struct text path,
                         struct fragment limit)
{
    const struct text limits = text_of(".resources.limits");
    const char *found = memmem(path.data, path.length, limits.data, limits.length);
    size_t length = found ? (size_t)(found - path.data) : 0;

    if (found)
        note_value(run, index,
                   arena_printf(run->arena, "%.*s.resources.requests%s", (int)length, path.data,
                                found + limits.length),
                   limit);
}

/* A path may lead to any part of a value, so each part is noted too. `path` is terminated. */
static void note_all(struct run *run, struct hash_index *index, struct text path,
                     const struct schema *field, struct fragment value)
{
    AUTO(buffer) inner = {0};

    if (!value.normal || !budget_spend(&run->budget, PATH_STEPS))
        return;
    value.written = value.written ?: value.normal;
    note_value(run, index, path, value);
    note_request(run, index, path, value);
    SLICE_EACH(item, value.normal) {
        buffer_set(&inner, path);
        const struct schema *its_field = path_add_step(&inner, field, item, PATH_EXACT);
        const struct slice *written = item->key.data ? slice_find(value.written, item->key) : NULL;
        note_all(run, index, arena_copy(run->arena, buffer_text(&inner)), its_field,
                 (struct fragment){written, item});
    }
}

static void note_container(const struct turn *turn, struct returning *returning,
                           enum schema_id list, struct fragment given)
{
    struct run *run = turn->run;
    const struct slice *container = run_find(run, list, container_name(given.written));
    const struct edit *won = journal_winner(&run->journal, container);

    if (won && won->rule->policy == turn->rule->policy)
        note_all(run, &returning->present, exact_path(run, container), container_schema, given);
}

void returning_note_containers(const struct turn *turn, struct returning *returning)
{
    static const enum schema_id lists[] = {SCHEMA_PodSpec_initContainers,
                                           SCHEMA_PodSpec_containers};

    VECTOR_EACH(rule, &turn->rule->policy->rules)
        for (size_t i = 0;
             (*rule)->has_containers && rule_is_on(turn->run, *rule) && i < COUNT_OF(lists); i++)
            FRAGMENT_EACH(given, fragment_member(overlay_with_values(turn->run, *rule)->pod,
                                                 schemas[lists[i]].name))
                note_container(turn, returning, lists[i], given);
}

static void rehearse(struct turn turn)
{
    struct run *run = turn.run;
    const struct corrections corrections = run->corrections;
    const struct mark mark = run_mark(run);
    struct text hash = record_hash_of(&run->record, turn.rule);

    turn.notes = &(struct notes){0};
    turn.recorded = hash.data && text_equal(hash, turn.rule->hash);
    if (budget_spend(&run->budget, PATH_STEPS) && take_rule_step(&turn, turn.rule->kind->apply))
        run_rollback(run, &mark);
    run->corrections = corrections;
}

static bool is_agreement(const struct edit *edit)
{
    return edit->kind == EDIT_AGREE;
}

static void note_rehearsal(const struct turn *turn, struct hash_index *index,
                           bool (*counts)(const struct edit *))
{
    struct run *run = turn->run;
    size_t first_edit = run->journal.edits.count;

    VECTOR_EACH(rule, &turn->rule->policy->rules)
        if (as_overlay(*rule) && !run_bar(run, *rule))
            rehearse(turn_of(run, turn->participant, *rule));
    EDITS_EACH(edit, &run->journal, first_edit)
        if (counts(edit) && edit->after.written && edit->rule && !edit->is_side_effect)
            note_all(run, index, exact_path(run, edit->place), path_schema(run->pod, edit->place),
                     edit->after);
}

void returning_rehearse(const struct turn *turn, struct returning *returning)
{
    note_rehearsal(turn, &returning->given, edit_changes);
}

void returning_note_present(const struct turn *turn, struct returning *returning)
{
    const struct mark start = run_mark(turn->run);

    note_rehearsal(turn, &returning->present, is_agreement);
    run_rollback(turn->run, &start);
    VECTOR_EACH(rule, &turn->rule->policy->rules) {
        struct slices places = irreplaceable_work(turn->run, *rule);
        VECTOR_EACH(place, &places) {
            const struct slice *value = slice_copy(turn->run->arena, *place);
            note_all(turn->run, &returning->present, exact_path(turn->run, *place),
                     path_schema(turn->run->pod, *place), (struct fragment){value, value});
        }
    }
}

static bool is_noted(struct run *run, const struct hash_index *index, const struct slice *place)
{
    const struct values *values =
        index->count ? hash_index_get(index, exact_path(run, place)) : NULL;

    for (size_t i = 0; values && i < values->count; i++)
        if (has_wanted_value(run, place, values->items[i]) ||
            is_expanded(&run->budget, place, values->items[i]))
            return true;
    return false;
}

bool returns_as_it_is(struct run *run, const struct returning *returning, const struct slice *place)
{
    return is_noted(run, &returning->given, place) || is_noted(run, &returning->present, place);
}

bool returns_at_all(struct run *run, const struct returning *returning, const struct slice *place)
{
    return returning->given.count && hash_index_get(&returning->given, exact_path(run, place));
}
