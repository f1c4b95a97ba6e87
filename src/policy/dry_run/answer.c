#include "policy/dry_run/answer.h"

#include "pod/defaults.h"
#include "pod/quantity.h"
#include "policy/gates.h"

#include <math.h>

/* The server rounds most amounts up to this. */
#define SMALLEST_AMOUNT 0.001

/* Every release that we support has these by default, but the older ones can turn them off. */
static const bool is_optional[SCHEMA_COUNT] = {
    [SCHEMA_Container_restartPolicy] = true,
    [SCHEMA_LifecycleHandler_sleep] = true,
    [SCHEMA_PodSecurityContext_appArmorProfile] = true,
    [SCHEMA_SecurityContext_appArmorProfile] = true,
    [SCHEMA_TopologySpreadConstraint_matchLabelKeys] = true,
    [SCHEMA_TopologySpreadConstraint_nodeAffinityPolicy] = true,
    [SCHEMA_TopologySpreadConstraint_nodeTaintsPolicy] = true,
};

static bool may_have_gate(const struct schema *field)
{
    return !field || first_release_with_field(field) || is_optional[field - schemas];
}

/* A volume goes whole with its source. No gate removes any other entry of a list. */
static bool gate_may_drop_entry(const struct schema *type, const struct slice *entry)
{
    SLICE_EACH(member, entry)
        if (type == &schemas[SCHEMA_Volume] && may_have_gate(schema_item(type, member)))
            return true;
    return false;
}

/* A gate also takes what it has emptied, as `lifecycle` goes with its `stopSignal`. */
static bool gate_may_drop(const struct schema *field, const struct slice *value)
{
    if (!value->key.data)
        return gate_may_drop_entry(field, value);
    if (may_have_gate(field))
        return true;
    SLICE_EACH(member, value)
        if (!gate_may_drop(schema_item(field, member), member))
            return false;
    return slice_first(value) != NULL;
}

static bool is_dropped_by_gate(const struct schema *field, const struct slice *value,
                               const struct slice *answer)
{
    if (!answer)
        return !is_same_as_absent(field, value) && gate_may_drop(field, value);
    /* Without its feature, this one is reset. */
    return field == &schemas[SCHEMA_SecurityContext_procMount] && slice_string(value).length &&
           !slice_equal(value, answer) && text_is(slice_string(answer), "Default");
}

static bool is_same_amount(const struct schema *field, const struct slice *a, const struct slice *b)
{
    /* Only the server can say what a spelling such as "Gi" amounts to. */
    if (field && field->type == SCHEMA_Quantity && isnan(quantity_amount(a)))
        return !isnan(quantity_amount(b));
    return (!field || field->type == SCHEMA_Quantity) &&
           fabs(quantity_amount(a) - quantity_amount(b)) < SMALLEST_AMOUNT;
}

enum likeness {
    UNLIKE,
    ALIKE_BUT_FOR_GATES,
    ALIKE,
};

/* Whether `answer` has all that `value` has. Lists are taken as alike: their entries may move. */
static enum likeness likeness_of(const struct schema *field, const struct slice *value,
                                 const struct slice *answer)
{
    enum likeness least = ALIKE;

    if (is_dropped_by_gate(field, value, answer))
        return ALIKE_BUT_FOR_GATES;
    if (!answer)
        return is_same_as_absent(field, value) ? ALIKE : UNLIKE;
    if (!slice_is_collection(value))
        return slice_equal(value, answer) || is_same_as_absent(field, value) ||
                       is_same_amount(field, value, answer)
                   ? ALIKE
                   : UNLIKE;
    for (const struct slice *member = slice_first(value); member && member->key.data && least;
         member = slice_skip_removed(member->next)) {
        enum likeness inner =
            likeness_of(schema_item(field, member), member, slice_find(answer, member->key));
        least = inner < least ? inner : least;
    }
    return least;
}

static enum likeness entry_likeness(const struct schema *list, const struct slice *entry,
                                    const struct slice *answer)
{
    bool has_key = list && schema_key(list, 0);

    if (!slice_is(answer, SLICE_OBJECT) || (has_key && !schema_same_keys(list, entry, answer)))
        return UNLIKE;
    enum likeness likeness = likeness_of(schema_item(list, entry), entry, answer);
    return has_key && likeness == UNLIKE ? ALIKE_BUT_FOR_GATES : likeness;
}

/* The entry of `answers` that stands for `entry`, or NULL. Mostly that is `in_its_place`. */
static const struct slice *find_entry(const struct schema *list, const struct slice *entry,
                                      const struct slice *answers, const struct slice *in_its_place)
{
    if (entry->type != SLICE_OBJECT)
        return in_its_place;
    enum likeness best = entry_likeness(list, entry, in_its_place);
    const struct slice *found = best == UNLIKE ? NULL : in_its_place;

    for (const struct slice *other = slice_first(answers); other && best != ALIKE;
         other = other->next) {
        enum likeness likeness = entry_likeness(list, entry, other);
        if (likeness > best) {
            best = likeness;
            found = other;
        }
    }
    return found;
}

/* Steps through the answers to a collection's items. */
struct answers {
    const struct schema *schema;
    const struct slice *collection, *next;
};

static struct answers answers_in(const struct schema *schema, const struct slice *collection)
{
    return (struct answers){schema, collection, slice_first(collection)};
}

static const struct slice *answer_to(struct answers *answers, const struct slice *item)
{
    const struct slice *in_its_place = answers->next;

    if (item->key.data)
        return slice_find(answers->collection, item->key);
    answers->next = in_its_place ? in_its_place->next : NULL;
    return find_entry(answers->schema, item, answers->collection, in_its_place);
}

void answer_report_dropped(struct field written, const struct schema *schema,
                           const struct slice *answer)
{
    struct answers answers = answers_in(schema, answer);
    size_t index = 0;

    if (!answer)
        return;
    SLICE_EACH(item, written.value) {
        const struct schema *inner = schema_item(schema, item);
        const struct slice *own = answer_to(&answers, item);
        struct field field = field_child(written, schema, index++, item);
        if (item->type == SLICE_NULL) /* a hole */
            continue;
        if (is_dropped_by_gate(inner, item, own))
            field_problem(field, "the API server drops this field; is its feature gate off?");
        else
            answer_report_dropped(field, inner, own);
    }
}

/* Go writes some strings and objects even when they are empty. Any other news is a webhook's. */
static bool is_servers_own(const struct schema *field, const struct slice *member)
{
    return !field || (field->holder != SCHEMA_NONE && is_same_as_absent(field, member) &&
                      (member->type == SLICE_STRING || member->type == SLICE_OBJECT));
}

void answer_learn(struct draft *draft, struct slice *foreseen, const struct schema *schema,
                  const struct slice *answer)
{
    struct answers answers = answers_in(schema, answer);

    if (!slice_is_collection(foreseen)) {
        if (is_same_amount(schema, foreseen, answer) && !slice_equal(foreseen, answer))
            draft_replace(draft, foreseen, answer);
        return;
    }
    if (!slice_is(answer, foreseen->type))
        return;
    SLICE_EACH(item, foreseen) {
        const struct schema *inner = schema_item(schema, item);
        const struct slice *own = answer_to(&answers, item);
        if (own)
            answer_learn(draft, item, inner, own);
        else if (item->key.data && may_have_gate(inner) && is_same_as_absent(inner, item))
            draft_remove_item(draft, item);
    }
    SLICE_EACH(member, answer)
        if (member->key.data && !slice_find(foreseen, member->key) &&
            is_servers_own(schema_item(schema, member), member))
            draft_put(draft, foreseen, member->key, member);
}
