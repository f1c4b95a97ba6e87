#include "cel/order.h"

#include "base/wide.h"

#include <math.h>

#define ORDER_OF(a, b) ((enum cel_order)(((a) > (b)) - ((a) < (b))))

static double as_double(struct cel_value number)
{
    if (number.kind == CEL_DOUBLE)
        return number.real;
    return number.kind == CEL_INT ? (double)number.integer : (double)number.natural;
}

static struct wide as_wide(struct cel_value number)
{
    return number.kind == CEL_UINT ? (struct wide){.low = number.natural} : wide_of(number.integer);
}

/* CEL rounds an integer to a double to compare it with one. */
static enum cel_order compare_numbers(struct cel_value a, struct cel_value b)
{
    if (a.kind != CEL_DOUBLE && b.kind != CEL_DOUBLE)
        return (enum cel_order)wide_compare(as_wide(a), as_wide(b));
    double left = as_double(a), right = as_double(b);
    return isunordered(left, right) ? CEL_UNORDERED : ORDER_OF(left, right);
}

enum cel_order cel_compare(struct cel_evaluation *evaluation, struct cel_value a,
                           struct cel_value b)
{
    if (cel_is_number(a) && cel_is_number(b))
        return compare_numbers(a, b);
    if (a.kind != b.kind || !cel_kind_is_ordered(a.kind))
        return CEL_UNORDERED;
    if (a.kind == CEL_BOOL)
        return ORDER_OF(a.integer, b.integer);
    if (!cel_spend_reading(evaluation, a.length < b.length ? a.length : b.length))
        return CEL_UNORDERED;
    int order = text_compare(cel_text(a), cel_text(b));
    return ORDER_OF(order, 0);
}

enum cel_order cel_compare_keys(struct cel_evaluation *evaluation, struct cel_value a,
                                struct cel_value b)
{
    enum cel_order order = cel_compare(evaluation, a, b);

    return order == CEL_UNORDERED ? ORDER_OF(a.kind, b.kind) : order;
}

static bool is_after(struct cel_evaluation *evaluation, const struct cel_entry *a,
                     const struct cel_entry *b)
{
    return cel_spend(evaluation, 1) && cel_compare_keys(evaluation, a->key, b->key) == CEL_GREATER;
}

/* Halves that are in order already cost one comparison, and the API server sorts its maps. */
static void merge_sort(struct cel_evaluation *evaluation, struct cel_entry *entries, size_t count,
                       struct cel_entry **spare, size_t spare_count)
{
    size_t half = count / 2, left = 0, right = half;

    if (count < 2 || !cel_spend(evaluation, 1))
        return;
    merge_sort(evaluation, entries, half, spare, spare_count);
    merge_sort(evaluation, entries + half, count - half, spare, spare_count);
    if (!is_after(evaluation, &entries[half - 1], &entries[half]))
        return;
    if (!*spare)
        *spare = CEL_NEW(evaluation, cel_entry, spare_count);
    if (!*spare || !cel_spend(evaluation, half))
        return;
    memcpy(*spare, entries, half * sizeof(*entries));
    for (struct cel_entry *out = entries; left < half; out++)
        if (right < count && is_after(evaluation, &(*spare)[left], &entries[right]))
            *out = entries[right++];
        else
            *out = (*spare)[left++];
}

bool cel_sort(struct cel_evaluation *evaluation, struct cel_entry *entries, size_t count)
{
    struct cel_entry *spare = NULL;

    merge_sort(evaluation, entries, count, &spare, count / 2);
    return !cel_is_spent(evaluation);
}
