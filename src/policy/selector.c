#include "policy/selector.h"

const char *const selector_operator_names[] = {"In", "NotIn", "Exists", "DoesNotExist", NULL};

bool requirement_holds(const struct requirement *requirement, struct text value)
{
    switch (requirement->comparison) {
    case SELECTOR_IN:
        return value.data && texts_contain(&requirement->values, value);
    case SELECTOR_NOT_IN:
        return !value.data || !texts_contain(&requirement->values, value);
    case SELECTOR_EXISTS:
        return value.data != NULL;
    case SELECTOR_DOES_NOT_EXIST:
        return value.data == NULL;
    }
    return false;
}

static bool same_requirement(const struct requirement *a, const struct requirement *b)
{
    if (!text_equal(a->key, b->key) || a->comparison != b->comparison ||
        a->values.count != b->values.count)
        return false;
    for (size_t i = 0; i < a->values.count; i++)
        if (!text_equal(a->values.items[i], b->values.items[i]))
            return false;
    return true;
}

bool selector_has(const struct selector *selector, const struct requirement *wanted)
{
    VECTOR_EACH(requirement, selector)
        if (same_requirement(requirement, wanted))
            return true;
    return false;
}

struct requirement requirement_negated(struct requirement requirement)
{
    static const enum selector_operator OPPOSITES[] = {
        [SELECTOR_IN] = SELECTOR_NOT_IN,
        [SELECTOR_NOT_IN] = SELECTOR_IN,
        [SELECTOR_EXISTS] = SELECTOR_DOES_NOT_EXIST,
        [SELECTOR_DOES_NOT_EXIST] = SELECTOR_EXISTS,
    };

    requirement.comparison = OPPOSITES[requirement.comparison];
    return requirement;
}
