/* The functions that make optionals and take them apart. */
#include "cel/functions/function.h"

static struct cel_value of(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return call->count ? cel_some(evaluation, call->operands[0]) : cel_none();
}

static bool is_zero(struct cel_evaluation *evaluation, struct cel_value value)
{
    switch (value.kind) {
    case CEL_NULL:
    case CEL_BOOL:
    case CEL_INT:
    case CEL_UINT:
        return !value.integer;
    case CEL_DOUBLE:
        return value.real == 0;
    case CEL_STRING:
    case CEL_BYTES:
        return !value.length;
    case CEL_LIST:
    case CEL_MAP:
        return !cel_count(evaluation, value);
    default:
        return false;
    }
}

static struct cel_value of_non_zero(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return is_zero(evaluation, call->operands[0]) ? cel_none() : of(evaluation, call);
}

static struct cel_value has_value(UNUSED struct cel_evaluation *evaluation,
                                  const struct cel_call *call)
{
    return cel_bool(call->operands[0].length);
}

static struct cel_value value_of(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return call->operands[0].length
               ? call->operands[0].items[0]
               : cel_fail(evaluation,
                          "the optional has no value; orValue() gives a default instead");
}

/* The variant says whether the last. */
static struct cel_value end_of(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value list = call->operands[0], item;
    int64_t index = call->variant ? (int64_t)cel_count(evaluation, list) - 1 : 0;

    return cel_item_at(evaluation, list, index, &item) ? cel_some(evaluation, item) : cel_none();
}

static struct cel_value unwrap(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_items values = {0};

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        if (cursor.item.kind != CEL_OPTIONAL)
            return cel_fail(evaluation, "expected optionals, but the list has %s",
                            cel_a_kind(cursor.item.kind));
        if (cursor.item.length)
            cel_append(evaluation, &values, cursor.item.items[0]);
    }
    return cel_list_of(evaluation, &values);
}

const struct cel_overload cel_optional_functions[] = {
    FUNCTION("optional.of", (ANY_A), OPTIONAL(ANY_A), of),
    FUNCTION("optional.ofNonZeroValue", (ANY_A), OPTIONAL(ANY_A), of_non_zero),
    FUNCTION("optional.none", (NULL), OPTIONAL(ANY_A), of),
    FUNCTION("optional.unwrap", (LIST(OPTIONAL(ANY_A))), LIST(ANY_A), unwrap),
    METHOD("unwrapOpt", (LIST(OPTIONAL(ANY_A))), LIST(ANY_A), unwrap),
    METHOD("hasValue", (OPTIONAL(ANY_A)), BOOL, has_value),
    METHOD("value", (OPTIONAL(ANY_A)), ANY_A, value_of),
    METHOD("first", (LIST(ANY_A)), OPTIONAL(ANY_A), end_of, .variant = false),
    METHOD("last", (LIST(ANY_A)), OPTIONAL(ANY_A), end_of, .variant = true),
    /* These two are here for their types. The evaluator has them as CEL_NODE_FALLBACK. */
    METHOD("or", (OPTIONAL(ANY_A), OPTIONAL(ANY_A)), OPTIONAL(ANY_A), NULL),
    METHOD("orValue", (OPTIONAL(ANY_A), ANY_A), ANY_A, NULL),
    {0},
};
