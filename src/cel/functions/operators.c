#include "cel/functions/operators.h"

#include "base/utf8.h"
#include "cel/equality.h"
#include "cel/order.h"

/* The outcomes of a comparison for which an operator holds. */
enum {
    IF_LESS = 1 << (CEL_LESS + 1),
    IF_SAME = 1 << (CEL_SAME + 1),
    IF_GREATER = 1 << (CEL_GREATER + 1),
};

/* False if the result overflows. */
static bool calculate_ints(int64_t a, int sign, int64_t b, int64_t *result)
{
    if (sign == '+' || sign == '-')
        return sign == '+' ? !__builtin_add_overflow(a, b, result)
                           : !__builtin_sub_overflow(a, b, result);
    if (sign == '*')
        return !__builtin_mul_overflow(a, b, result);
    if (a == INT64_MIN && b == -1)
        return false;
    *result = sign == '/' ? a / b : a % b;
    return true;
}

static bool calculate_uints(uint64_t a, int sign, uint64_t b, uint64_t *result)
{
    *result = sign == '+' ? a + b : a - b;
    if (sign == '+' || sign == '-')
        return sign == '+' ? *result >= a : a >= b;
    if (sign == '*')
        return !__builtin_mul_overflow(a, b, result);
    *result = sign == '/' ? a / b : a % b;
    return true;
}

static double calculate_doubles(double a, int sign, double b)
{
    if (sign == '+' || sign == '-')
        return sign == '+' ? a + b : a - b;
    return sign == '*' ? a * b : a / b;
}

struct cel_value cel_calculate(struct cel_evaluation *evaluation, struct cel_value a, int sign,
                               struct cel_value b)
{
    if (a.kind == CEL_DOUBLE)
        return cel_double(calculate_doubles(a.real, sign, b.real));
    if ((sign == '/' || sign == '%') && !b.integer)
        return cel_fail(evaluation, "division by zero");
    bool fits = a.kind == CEL_INT ? calculate_ints(a.integer, sign, b.integer, &a.integer)
                                  : calculate_uints(a.natural, sign, b.natural, &a.natural);
    return fits ? a : cel_fail(evaluation, "the result is out of range for %s", cel_a_kind(a.kind));
}

static struct cel_value calculate(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_calculate(evaluation, call->operands[0], call->variant, call->operands[1]);
}

static struct cel_value negate(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0];

    if (value.kind == CEL_INT)
        return cel_calculate(evaluation, cel_int(0), '-', value);
    return value.kind == CEL_DOUBLE ? cel_double(-value.real) : cel_bool(!value.integer);
}

static struct cel_value join_texts(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text a = cel_text(call->operands[0]), b = cel_text(call->operands[1]);
    char *joined = cel_allocate(evaluation, a.length + b.length, 1);

    if (!joined)
        return cel_over_budget();
    memcpy(joined, a.data, a.length);
    memcpy(joined + a.length, b.data, b.length);
    return cel_text_as(call->operands[0].kind, (struct text){joined, a.length + b.length});
}

static struct cel_value join_lists(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    size_t count =
        cel_count(evaluation, call->operands[0]) + cel_count(evaluation, call->operands[1]);
    struct cel_value *items = CEL_NEW(evaluation, cel_value, count), *next = items;

    for (size_t i = 0; items && i < 2; i++)
        CEL_EACH(cursor, evaluation, call->operands[i])
            *next++ = cursor.item;
    return cel_list(evaluation, items, count);
}

static struct cel_value equals(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_bool(cel_equal(evaluation, call->operands[0], call->operands[1]) == call->variant);
}

static struct cel_value compare(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    enum cel_order order = cel_compare(evaluation, call->operands[0], call->operands[1]);

    if (order == CEL_UNORDERED)
        return cel_fail(evaluation, "NaN is neither less nor greater than anything");
    return cel_bool(call->variant & 1 << (order + 1));
}

static struct cel_value is_in(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0], collection = call->operands[1], member;

    return cel_bool(collection.kind == CEL_LIST ? cel_index_of(evaluation, collection, value) >= 0
                                                : cel_find(evaluation, collection, value, &member));
}

static struct cel_value size(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0];

    if (value.kind == CEL_BYTES)
        return cel_int(value.length);
    if (value.kind != CEL_STRING)
        return cel_int((int64_t)cel_count(evaluation, value));
    return cel_spend_decoding(evaluation, value.length)
               ? cel_int((int64_t)utf8_count(cel_text(value)))
               : cel_over_budget();
}

/* clang-format off */
#define ON_INTEGERS(name, sign) \
    OPERATOR(name, (INT, INT), INT, calculate, .variant = (sign)), \
    OPERATOR(name, (UINT, UINT), UINT, calculate, .variant = (sign))
#define ON_NUMBERS(name, sign) \
    ON_INTEGERS(name, sign), OPERATOR(name, (DOUBLE, DOUBLE), DOUBLE, calculate, .variant = (sign))
#define ORDERS(name, holds, a, b) OPERATOR(name, (a, b), BOOL, compare, .variant = (holds))
#define ORDERS_WITH_NUMBERS(name, holds, a) \
    ORDERS(name, holds, a, INT), ORDERS(name, holds, a, UINT), ORDERS(name, holds, a, DOUBLE)
#define ORDERING(name, holds) \
    ORDERS_WITH_NUMBERS(name, holds, INT), ORDERS(name, holds, STRING, STRING), \
    ORDERS_WITH_NUMBERS(name, holds, DOUBLE), ORDERS_WITH_NUMBERS(name, holds, UINT), \
    ORDERS(name, holds, BYTES, BYTES), ORDERS(name, holds, BOOL, BOOL)
#define SIZE_OF(type) FUNCTION("size", (type), INT, size), METHOD("size", (type), INT, size)

const struct cel_overload cel_operators[] = {
    ON_NUMBERS("+", '+'),
    OPERATOR("+", (STRING, STRING), STRING, join_texts),
    OPERATOR("+", (BYTES, BYTES), BYTES, join_texts),
    OPERATOR("+", (LIST(ANY_A), LIST(ANY_A)), LIST(ANY_A), join_lists),
    ON_NUMBERS("-", '-'),
    OPERATOR("-", (INT), INT, negate),
    OPERATOR("-", (DOUBLE), DOUBLE, negate),
    ON_NUMBERS("*", '*'),
    ON_NUMBERS("/", '/'),
    ON_INTEGERS("%", '%'),
    OPERATOR("!", (BOOL), BOOL, negate),
    OPERATOR("==", (ANY_A, ANY_A), BOOL, equals, .variant = true),
    OPERATOR("!=", (ANY_A, ANY_A), BOOL, equals, .variant = false),
    ORDERING("<", IF_LESS),
    ORDERING("<=", IF_LESS | IF_SAME),
    ORDERING(">", IF_GREATER),
    ORDERING(">=", IF_GREATER | IF_SAME),
    OPERATOR("in", (ANY_A, LIST(ANY_A)), BOOL, is_in),
    OPERATOR("in", (ANY_A, MAP(ANY_A, ANY_B)), BOOL, is_in),
    SIZE_OF(STRING),
    SIZE_OF(LIST(ANY_A)),
    SIZE_OF(MAP(ANY_A, ANY_B)),
    SIZE_OF(BYTES),
    {0},
};
/* clang-format on */
