#include "cel/functions/lists.h"

#include "cel/equality.h"
#include "cel/functions/operators.h"
#include "cel/order.h"

static struct cel_value fail_unordered(struct cel_evaluation *evaluation, struct cel_value item)
{
    return cel_fail(evaluation,
                    "only numbers, strings, bytes and bools have an order, but the list has %s",
                    cel_a_kind(item.kind));
}

static struct cel_value fail_mixed(struct cel_evaluation *evaluation, struct cel_value a,
                                   struct cel_value b)
{
    return cel_fail(evaluation, "the items must have one type, but the list has %s and %s",
                    cel_a_kind(a.kind), cel_a_kind(b.kind));
}

/* Here and in extreme(), Kubernetes passes over a pair that has no order, such as 1 and NaN. */
static struct cel_value is_sorted(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value previous = cel_null();

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        if (!cel_kind_is_ordered(cursor.item.kind))
            return fail_unordered(evaluation, cursor.item);
        if (cel_compare(evaluation, previous, cursor.item) == CEL_GREATER)
            return cel_bool(false);
        previous = cursor.item;
    }
    return cel_bool(true);
}

/* The variant is how the result compares with the other items. */
static struct cel_value extreme(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value best = cel_null();

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        if (!cel_kind_is_ordered(cursor.item.kind))
            return fail_unordered(evaluation, cursor.item);
        if (cursor.taken == 1 || cel_compare(evaluation, cursor.item, best) == call->variant)
            best = cursor.item;
    }
    return best.kind != CEL_NULL ? best
                                 : cel_fail(evaluation, "an empty list has no %s item",
                                            call->variant == CEL_LESS ? "least" : "greatest");
}

/* The variant is the kind of an empty list's sum. */
static struct cel_value sum(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value total = {.kind = (enum cel_kind)call->variant};

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        if (!cel_is_number(cursor.item))
            return cel_fail(evaluation, "sum() takes numbers, but the list has %s",
                            cel_a_kind(cursor.item.kind));
        if (cursor.taken == 1)
            total.kind = cursor.item.kind;
        if (cursor.item.kind != total.kind)
            return fail_mixed(evaluation, total, cursor.item);
        total = cel_calculate(evaluation, total, '+', cursor.item);
        if (cel_is_error(total))
            break;
    }
    return total;
}

static struct cel_value index_of(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_int(cel_index_of(evaluation, call->operands[0], call->operands[1]));
}

static struct cel_value last_index_of(struct cel_evaluation *evaluation,
                                      const struct cel_call *call)
{
    int64_t found = -1;

    CEL_EACH(cursor, evaluation, call->operands[0])
        if (cel_equal(evaluation, cursor.item, call->operands[1]))
            found = (int64_t)cursor.taken - 1;
    return cel_int(found);
}

static struct cel_value slice(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value list = call->operands[0];
    int64_t start = call->operands[1].integer, end = call->operands[2].integer;

    if (!cel_unfold(evaluation, &list))
        return cel_over_budget();
    if (start < 0 || start > end || end > list.length)
        return cel_fail(evaluation, "slice() needs 0 <= start <= end <= the size of the list");
    return cel_list(evaluation, start < end ? list.items + start : NULL, (size_t)(end - start));
}

static void flatten_into(struct cel_evaluation *evaluation, struct cel_items *flat,
                         struct cel_value list, int64_t levels)
{
    CEL_EACH(cursor, evaluation, list)
        if (levels && cursor.item.kind == CEL_LIST)
            flatten_into(evaluation, flat, cursor.item, levels - 1);
        else
            cel_append(evaluation, flat, cursor.item);
}

static struct cel_value flatten(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    int64_t levels = call->count > 1 ? call->operands[1].integer : 1;
    struct cel_items flat = {0};

    if (levels < 0)
        return cel_fail(evaluation, "flatten() can't go down a negative number of levels");
    flatten_into(evaluation, &flat, call->operands[0], levels);
    return cel_list_of(evaluation, &flat);
}

/* Equality isn't transitive where an int meets a double, so no hash or sort would do. */
static struct cel_value distinct(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_items kept = {0};

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        struct cel_value earlier = {CEL_LIST, .length = (uint32_t)kept.count, .items = kept.items};
        if (cel_index_of(evaluation, earlier, cursor.item) < 0)
            cel_append(evaluation, &kept, cursor.item);
    }
    return cel_list_of(evaluation, &kept);
}

static struct cel_value reverse(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    size_t count = cel_count(evaluation, call->operands[0]);
    struct cel_value *items = CEL_NEW(evaluation, cel_value, count);

    if (!items)
        return cel_over_budget();
    CEL_EACH(cursor, evaluation, call->operands[0])
        items[count - cursor.taken] = cursor.item;
    return cel_list(evaluation, items, count);
}

struct cel_value cel_sorted_by(struct cel_evaluation *evaluation, struct cel_value list,
                               const struct cel_value *keys)
{
    size_t count = cel_count(evaluation, list);
    struct cel_entry *entries = CEL_NEW(evaluation, cel_entry, count);
    struct cel_value *items = CEL_NEW(evaluation, cel_value, count);

    if (!entries || !items)
        return cel_over_budget();
    CEL_EACH(cursor, evaluation, list) {
        struct cel_value key = keys[cursor.taken - 1];
        if (!cel_kind_is_ordered(key.kind))
            return fail_unordered(evaluation, key);
        if (key.kind != keys[0].kind)
            return fail_mixed(evaluation, keys[0], key);
        entries[cursor.taken - 1] = (struct cel_entry){key, cursor.item};
    }
    if (!cel_sort(evaluation, entries, count))
        return cel_over_budget();
    for (size_t i = 0; i < count; i++)
        items[i] = entries[i].value;
    return cel_list(evaluation, items, count);
}

static struct cel_value sort(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value list = call->operands[0];

    return cel_unfold(evaluation, &list) ? cel_sorted_by(evaluation, list, list.items)
                                         : cel_over_budget();
}

static struct cel_value range(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    uint64_t count = call->operands[0].integer > 0 ? call->operands[0].natural : 0;
    struct cel_value *items = CEL_NEW(evaluation, cel_value, count);

    for (size_t i = 0; items && i < count; i++)
        items[i] = cel_int((int64_t)i);
    return cel_list(evaluation, items, (size_t)count);
}

/* Whether `list` has, or else lacks, any item of `others`. */
static bool any_is(struct cel_evaluation *evaluation, bool present, struct cel_value list,
                   struct cel_value others)
{
    CEL_EACH(cursor, evaluation, others)
        if ((cel_index_of(evaluation, list, cursor.item) >= 0) == present)
            return true;
    return false;
}

static struct cel_value contains_all(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_bool(!any_is(evaluation, false, call->operands[0], call->operands[1]));
}

static struct cel_value equivalent(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_bool(!any_is(evaluation, false, call->operands[0], call->operands[1]) &&
                    !any_is(evaluation, false, call->operands[1], call->operands[0]));
}

static struct cel_value intersects(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_bool(any_is(evaluation, true, call->operands[0], call->operands[1]));
}

/* clang-format off */
#define FOR_ORDERED(ROW) ROW(INT), ROW(UINT), ROW(DOUBLE), ROW(STRING), ROW(BYTES), ROW(BOOL)
#define IS_SORTED(type) METHOD("isSorted", (LIST(type)), BOOL, is_sorted)
#define MINIMUM(type) METHOD("min", (LIST(type)), type, extreme, .variant = CEL_LESS)
#define MAXIMUM(type) METHOD("max", (LIST(type)), type, extreme, .variant = CEL_GREATER)
#define SORT(type) METHOD("sort", (LIST(type)), LIST(type), sort)

const struct cel_overload cel_list_functions[] = {
    FOR_ORDERED(IS_SORTED),
    FOR_ORDERED(MINIMUM),
    FOR_ORDERED(MAXIMUM),
    FOR_ORDERED(SORT),
    METHOD("sum", (LIST(INT)), INT, sum, .variant = CEL_INT),
    METHOD("sum", (LIST(UINT)), UINT, sum, .variant = CEL_UINT),
    METHOD("sum", (LIST(DOUBLE)), DOUBLE, sum, .variant = CEL_DOUBLE),
    METHOD("indexOf", (LIST(ANY_A), ANY_A), INT, index_of),
    METHOD("lastIndexOf", (LIST(ANY_A), ANY_A), INT, last_index_of),
    METHOD("slice", (LIST(ANY_A), INT, INT), LIST(ANY_A), slice),
    METHOD("flatten", (LIST(LIST(ANY_A))), LIST(ANY_A), flatten),
    METHOD("flatten", (LIST(DYN), INT), LIST(DYN), flatten),
    METHOD("distinct", (LIST(ANY_A)), LIST(ANY_A), distinct),
    METHOD("reverse", (LIST(ANY_A)), LIST(ANY_A), reverse),
    FUNCTION("lists.range", (INT), LIST(INT), range),
    FUNCTION("sets.contains", (LIST(ANY_A), LIST(ANY_A)), BOOL, contains_all),
    FUNCTION("sets.equivalent", (LIST(ANY_A), LIST(ANY_A)), BOOL, equivalent),
    FUNCTION("sets.intersects", (LIST(ANY_A), LIST(ANY_A)), BOOL, intersects),
    {0},
};
/* clang-format on */
