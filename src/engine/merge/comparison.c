#include "engine/merge/comparison.h"

#include "base/names.h"

static bool list_includes(struct budget *budget, const struct slice *list, struct fragment part)
{
    SLICE_EACH(entry, list)
        if (budget_is_spent(budget) || value_includes(budget, entry, part))
            return true;
    return false;
}

bool value_includes(struct budget *budget, const struct slice *value, struct fragment part)
{
    /* In a list of strings, such as a command, more is different. */
    if (!value || (!slice_is(part.written, SLICE_OBJECT) &&
                   !slice_is(slice_first(part.written), SLICE_OBJECT)))
        return budget_spend(budget, 4 + part.written->raw.length / 4) &&
               fragment_equals(part, value);
    if (!budget_spend(budget, 2) || value->type != part.written->type)
        return false;
    if (value->type == SLICE_ARRAY) {
        FRAGMENT_EACH(element, part)
            if (!list_includes(budget, value, element))
                return false;
        return true;
    }
    SLICE_EACH(member, part.written)
        if (!value_includes(budget, slice_find(value, member->key),
                            (struct fragment){member, slice_find(part.normal, member->key)}))
            return false;
    return true;
}

static bool has_label_keys(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (name_index(NAMES("matchLabelKeys", "mismatchLabelKeys"), item->key) >= 0 ||
            has_label_keys(item))
            return true;
    return false;
}

bool is_expanded(struct budget *budget, const struct slice *value, struct fragment wanted)
{
    return has_label_keys(wanted.normal) && value_includes(budget, value, wanted);
}
