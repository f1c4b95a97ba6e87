#include "engine/journal.h"

#include "base/names.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "policy/scope.h"

enum {
    EDIT_STEPS = 20,
    COPY_STEPS = 8,    /* for one JSON value */
    COMPARE_STEPS = 3, /* the same */
};

static const struct edit *edit_numbered(const struct journal *journal, uint32_t number)
{
    return number ? &journal->edits.items[number - 1] : NULL;
}

/* A place's tag is the number of its last edit, unless an earlier run of the engine left it. */
static const struct edit *last_edit(const struct journal *journal, const struct slice *place)
{
    const struct edit *edit =
        place->tag <= journal->edits.count ? edit_numbered(journal, place->tag) : NULL;

    return edit && edit->place == place ? edit : NULL;
}

/* It stops counting at `most`. */
static size_t count_values(const struct slice *value, size_t most)
{
    size_t count = 1;

    SLICE_EACH(item, value) {
        if (count == most)
            break;
        count += count_values(item, most - count);
    }
    return count;
}

static void pay_for(const struct journal *journal, const struct slice *value)
{
    budget_spend(journal->budget, COPY_STEPS * count_values(value, SIZE_MAX) +
                                      slice_size(value) / BYTES_READ_IN_A_STEP);
}

static bool is_annotation(const struct journal *journal, const struct slice *place)
{
    const struct slice *map = place->parent;

    return text_is(map->key, "annotations") && text_is(map->parent->key, "metadata") &&
           map->parent->parent == journal->pod;
}

static ptrdiff_t annotation_size(const struct slice *annotation)
{
    return annotation ? (ptrdiff_t)(annotation->key.length + slice_string(annotation).length) : 0;
}

static struct slice *log_edit(struct journal *journal, struct edit edit)
{
    const struct edit *earlier = last_edit(journal, edit.place);
    uint32_t number = (uint32_t)journal->edits.count + 1;

    edit.earlier = earlier ? edit.place->tag : 0;
    edit.change = edit_changes(&edit) ? number : earlier ? earlier->change : 0;
    if (earlier && earlier->winner > journal->round_start)
        edit.winner = earlier->winner;
    else if (edit.kind != EDIT_TRANSFORM && edit.rule && !edit_is_removals(&edit))
        edit.winner = number;
    edit.place->tag = number;
    journal->changes += edit_changes(&edit);
    if (edit_changes(&edit) && is_annotation(journal, edit.place))
        journal->annotation_growth +=
            annotation_size(edit.after.written ? edit.place : NULL) - annotation_size(edit.before);
    budget_spend(journal->budget, EDIT_STEPS);
    return VECTOR_PUSH(journal->draft.arena, &journal->edits, edit)->place;
}

static struct edit change_of(struct journal *journal, enum edit_kind kind, const struct rule *rule,
                             struct slice *place, struct fragment after)
{
    struct slice *before = NULL;

    if (!slice_is_gone(place)) {
        before = ARENA_NEW(journal->draft.arena, slice);
        *before = *place;
    }
    return (struct edit){kind, .rule = rule, .place = place, .before = before, .after = after};
}

void journal_replace(struct journal *journal, const struct rule *rule, struct slice *place,
                     struct fragment value)
{
    struct edit edit = change_of(journal, EDIT_SET, rule, place, value);

    pay_for(journal, value.written);
    draft_replace(&journal->draft, place, value.written);
    list_note_value(journal->draft.arena, journal->budget, place);
    log_edit(journal, edit);
}

struct slice *journal_set(struct journal *journal, const struct rule *rule, struct slice *object,
                          struct text key, struct fragment value)
{
    struct slice *place = slice_place(object, key);
    struct edit edit = place ? change_of(journal, EDIT_SET, rule, place, value)
                             : (struct edit){EDIT_SET, .rule = rule, .after = value};

    pay_for(journal, value.written);
    edit.place = draft_put(&journal->draft, object, key, value.written);
    return log_edit(journal, edit);
}

struct slice *journal_insert(struct journal *journal, const struct rule *rule, struct slice *list,
                             struct slice *before, struct fragment value)
{
    struct slice *entry = draft_insert(&journal->draft, list, before, value.written);

    pay_for(journal, value.written);
    list_note_entry(journal->draft.arena, journal->budget, entry);
    return log_edit(journal,
                    (struct edit){EDIT_INSERT, .rule = rule, .place = entry, .after = value});
}

void journal_move(struct journal *journal, const struct rule *rule, struct slice *entry,
                  struct slice *before)
{
    const struct edit *last = last_edit(journal, entry);
    const struct slice *normal = journal_normal_form(journal, entry);
    uint32_t winner = last ? last->winner : 0;

    /* Inserting walks the list up to the place, past removed entries too. */
    for (const struct slice *at = before ? entry->parent->first : NULL; at != before; at = at->next)
        budget_spend(journal->budget, 1);
    journal_remove_in_passing(journal, rule, entry);
    const struct slice *value = last_edit(journal, entry)->before;
    journal_insert(journal, rule, entry->parent, before,
                   (struct fragment){value, normal == entry ? value : normal});
    journal->edits.items[journal->edits.count - 1].winner = winner;
    journal->edits.items[journal->edits.count - 1].is_side_effect = true;
}

void journal_transform(struct journal *journal, const struct rule *rule, struct slice *place,
                       struct text value)
{
    struct edit edit =
        change_of(journal, EDIT_TRANSFORM, rule, place, journal_string(journal, value));

    draft_replace(&journal->draft, place, edit.after.written);
    log_edit(journal, edit);
}

void journal_call_it_a_join(struct journal *journal, const struct slice *part)
{
    struct edit *edit = &journal->edits.items[journal->edits.count - 1];

    edit->part = part;
    if (edit->kind == EDIT_SET)
        edit->kind = EDIT_TRANSFORM;
}

void journal_remove(struct journal *journal, const struct rule *rule, struct slice *place)
{
    if (!place || slice_is_gone(place))
        return;
    struct edit edit = change_of(journal, EDIT_REMOVE, rule, place, (struct fragment){0});
    draft_remove_item(&journal->draft, place);
    log_edit(journal, edit);
}

void journal_remove_in_passing(struct journal *journal, const struct rule *rule,
                               struct slice *place)
{
    size_t count = journal->edits.count;

    journal_remove(journal, rule, place);
    if (journal->edits.count > count)
        journal->edits.items[count].is_side_effect = true;
}

void journal_hold(struct journal *journal, const struct rule *rule, struct slice *place,
                  enum edit_kind kind)
{
    log_edit(journal, (struct edit){kind, .rule = rule, .place = place});
}

struct fragment journal_string(struct journal *journal, struct text text)
{
    struct slice *string = ARENA_NEW(journal->draft.arena, slice);

    *string = *DRAFT_STRING(text);
    return (struct fragment){string, string};
}

void journal_rollback(struct journal *journal, const struct journal *mark)
{
    while (journal->edits.count > mark->edits.count) {
        const struct edit *edit = &journal->edits.items[--journal->edits.count];
        edit->place->tag = edit->earlier;
    }
    draft_rollback(&journal->draft, draft_mark(&mark->draft));
    journal->round_start = mark->round_start;
    journal->changes = mark->changes;
    journal->annotation_growth = mark->annotation_growth;
}

static bool is_container(const struct journal *journal, const struct slice *place)
{
    const struct slice *list = place->parent;

    return list && list->parent == journal->spec &&
           (name_index(container_lists, list->key) >= 0 || container_is_debug(place));
}

const struct edit *journal_winner(const struct journal *journal, const struct slice *place)
{
    const struct edit *edit = place ? last_edit(journal, place) : NULL;

    return edit && edit->winner > journal->round_start ? edit_numbered(journal, edit->winner)
                                                       : NULL;
}

const struct rule *journal_superior(const struct journal *journal, const struct rule *rule,
                                    const struct slice *place)
{
    for (; is_tenants(rule->policy) && place && place != journal->spec; place = place->parent) {
        const struct edit *won = journal_winner(journal, place);
        if (won && !is_tenants(won->rule->policy))
            return won->rule;
    }
    return NULL;
}

const struct rule *journal_rival(const struct journal *journal, const struct rule *rule,
                                 const struct slice *place)
{
    for (const struct slice *at = place; at && at != journal->spec; at = at->parent) {
        const struct edit *won = journal_winner(journal, at);
        if (won && won->rule != rule && (at == place || !is_container(journal, at)))
            return won->rule;
    }
    return journal_superior(journal, rule, place);
}

const struct rule *journal_rival_within(const struct journal *journal, const struct rule *rule,
                                        const struct slice *place)
{
    CHARGED_EACH(item, place, journal->budget, 2) {
        const struct edit *won = journal_winner(journal, item);
        const struct rule *rival =
            won && won->rule != rule ? won->rule : journal_rival_within(journal, rule, item);
        if (rival)
            return rival;
    }
    return NULL;
}

bool journal_is_rules_own(const struct journal *journal, const struct rule *rule,
                          const struct slice *place)
{
    const struct edit *edit = last_edit(journal, place);

    return edit && place->tag > journal->round_start && edit->rule == rule &&
           edit->kind != EDIT_KEEP;
}

static const struct edit *last_change(const struct journal *journal, const struct edit *edit)
{
    return edit ? edit_numbered(journal, edit->change) : NULL;
}

static const struct edit *change_before(const struct journal *journal, const struct edit *edit)
{
    return last_change(journal, edit_numbered(journal, edit->earlier));
}

bool journal_is_superseded(const struct journal *journal, const struct edit *edit)
{
    const struct edit *last = last_change(journal, last_edit(journal, edit->place));

    while (last && last != edit && last->kind == EDIT_TRANSFORM)
        last = change_before(journal, last);
    return last && last != edit && last->rule && !last->is_side_effect && !edit_is_removals(edit);
}

const struct slice *journal_untransformed(const struct journal *journal, const struct slice *place)
{
    const struct edit *last = place ? last_change(journal, last_edit(journal, place)) : NULL;

    for (; last && last->kind == EDIT_TRANSFORM; last = change_before(journal, last))
        place = last->before;
    return place;
}

const struct edit *journal_tenants_rewrite(const struct journal *journal, const struct slice *place)
{
    const struct edit *last = place ? last_change(journal, last_edit(journal, place)) : NULL;

    for (; last && last->kind == EDIT_TRANSFORM; last = change_before(journal, last))
        if (last->rule && is_tenants(last->rule->policy))
            return last;
    return NULL;
}

bool journal_was_cleared(const struct journal *journal, const struct edit *edit)
{
    while ((edit = change_before(journal, edit)))
        if (edit_is_removals(edit))
            return true;
    return false;
}

const struct rule *journal_winner_then(const struct journal *journal, const struct edit *edit)
{
    return edit->winner ? edit_numbered(journal, edit->winner)->rule : NULL;
}

const struct slice *journal_original(const struct journal *journal, const struct slice *place)
{
    for (const struct edit *change = last_change(journal, last_edit(journal, place)); change;
         change = change_before(journal, change))
        place = change->before;
    return place;
}

/* The rule's value, or the part of one, that `place` is a copy of. Zeroed if there is none. */
static struct fragment source_of(const struct journal *journal, const struct slice *place)
{
    const struct edit *change = last_change(journal, last_edit(journal, place));

    if (change || place->state != SLICE_ADDED)
        return change ? change->after : (struct fragment){0};
    struct fragment whole = source_of(journal, place->parent);
    if (place->parent->type == SLICE_OBJECT)
        return fragment_member(whole, place->key);
    FRAGMENT_EACH(element, whole)
        if (budget_read(journal->budget, place->raw.length) &&
            text_equal(element.written->raw, place->raw))
            return element;
    return (struct fragment){0};
}

const struct slice *journal_normal_form(const struct journal *journal, const struct slice *place)
{
    /* A collection loses its text once another rule has edited inside it. */
    struct fragment source =
        draft_changed(place) && place->raw.data ? source_of(journal, place) : (struct fragment){0};

    return source.written ? source.normal : place;
}

/* The cost depends on `wanted` alone: what has far more values differs, and isn't read through. */
static bool is_equal(const struct journal *journal, const struct slice *place,
                     struct fragment wanted)
{
    size_t values = count_values(wanted.written, SIZE_MAX);
    size_t too_many = values + count_values(wanted.normal, SIZE_MAX) + 1;

    if (!budget_spend(journal->budget,
                      COMPARE_STEPS * values + slice_size(wanted.written) / BYTES_READ_IN_A_STEP))
        return false;
    if (count_values(place, too_many) < too_many && fragment_equals(wanted, place))
        return true;
    const struct slice *normal = journal_normal_form(journal, place);
    return normal != place && fragment_equals(wanted, normal);
}

bool journal_has_value(const struct journal *journal, const struct slice *place,
                       struct fragment wanted)
{
    if (!is_equal(journal, place, wanted))
        return false;
    /* More than setting and recording it costs, so admitting our output again gets no further. */
    pay_for(journal, wanted.written);
    budget_spend(journal->budget, COPY_STEPS);
    return true;
}

struct location journal_locate(const struct journal *journal, const struct slice *place)
{
    const struct slice *inner = NULL;

    for (; place->parent && place->parent != journal->spec; place = place->parent) {
        if (is_container(journal, place))
            return (struct location){(struct slice *)place, inner};
        inner = place;
    }
    return (struct location){NULL, place};
}

struct text journal_path(const struct journal *journal, const struct slice *place)
{
    return path_to(journal->draft.arena, journal->pod, place, PATH_SHORT);
}
