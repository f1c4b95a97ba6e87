#include "cel/equality.h"

#include "cel/collection.h"
#include "cel/order.h"
#include "pod/exact_amount.h"

static bool texts_equal(struct cel_evaluation *evaluation, struct text a, struct text b)
{
    return a.length == b.length && cel_spend(evaluation, a.length / CEL_BYTES_IN_A_STEP) &&
           text_equal(a, b);
}

/* Also for optionals, which are lists of at most one item. */
static bool lists_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b)
{
    struct cel_cursor other = cel_cursor_of(b);

    if (!a.is_view && !b.is_view && a.length != b.length)
        return false;
    CEL_EACH(cursor, evaluation, a)
        if (!cel_advance(evaluation, &other) || !cel_equal(evaluation, cursor.item, other.item))
            return false;
    return !cel_advance(evaluation, &other);
}

static bool maps_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b)
{
    if (!cel_unfold(evaluation, &a) || !cel_unfold(evaluation, &b) || a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (!cel_equal(evaluation, a.entries[i].key, b.entries[i].key) ||
            !cel_equal(evaluation, a.entries[i].value, b.entries[i].value))
            return false;
    return true;
}

bool cel_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b)
{
    if (!cel_spend(evaluation, 1))
        return false;
    if (cel_is_number(a))
        return cel_compare(evaluation, a, b) == CEL_SAME;
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case CEL_STRING:
    case CEL_BYTES:
        return texts_equal(evaluation, cel_text(a), cel_text(b));
    case CEL_LIST:
    case CEL_OPTIONAL:
        return lists_equal(evaluation, a, b);
    case CEL_MAP:
        return maps_equal(evaluation, a, b);
    case CEL_QUANTITY:
        return wide_compare(a.amount->digits, b.amount->digits) == 0 &&
               a.amount->exponent == b.amount->exponent;
    case CEL_IMAGE:
        return texts_equal(evaluation, a.image->full, b.image->full);
    default:
        return a.integer == b.integer;
    }
}

int64_t cel_index_of(struct cel_evaluation *evaluation, struct cel_value list,
                     struct cel_value value)
{
    CEL_EACH(cursor, evaluation, list)
        if (cel_equal(evaluation, cursor.item, value))
            return (int64_t)cursor.taken - 1;
    return -1;
}
