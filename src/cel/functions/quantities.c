/* quantity() and its methods. Unlike Kubernetes' they go by the amount, not by its spelling. */
#include "cel/functions/function.h"
#include "cel/number.h"
#include "pod/exact_amount.h"

enum {
    STEPS_TO_COMPARE = 8,
    STEPS_FOR_A_CHARACTER = 1,
};

static bool parse(struct cel_evaluation *evaluation, struct cel_value text,
                  struct exact_amount *amount)
{
    return cel_spend(evaluation,
                     CEL_STEPS_FOR_AN_AMOUNT + (size_t)text.length * STEPS_FOR_A_CHARACTER) &&
           exact_amount_parse(cel_text(text), amount);
}

static struct cel_value quantity_of(struct cel_evaluation *evaluation, struct exact_amount amount)
{
    struct exact_amount *kept = CEL_NEW(evaluation, exact_amount, 1);

    if (!kept)
        return cel_over_budget();
    *kept = amount;
    return (struct cel_value){CEL_QUANTITY, .amount = kept};
}

static struct cel_value quantity(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct exact_amount amount;

    return parse(evaluation, call->operands[0], &amount)
               ? quantity_of(evaluation, amount)
               : cel_fail(evaluation, "%s is not a quantity, such as 100m, 2 or 1Gi",
                          cel_shown(evaluation, call->operands[0]));
}

static struct cel_value is_quantity(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct exact_amount amount;

    return cel_bool(parse(evaluation, call->operands[0], &amount));
}

static struct cel_value sign(UNUSED struct cel_evaluation *evaluation, const struct cel_call *call)
{
    const struct exact_amount *amount = call->operands[0].amount;

    return cel_int(wide_compare(amount->digits, wide_of(0)));
}

static bool to_int(struct cel_evaluation *evaluation, const struct cel_call *call, int64_t *integer)
{
    return cel_spend(evaluation, STEPS_TO_COMPARE) &&
           exact_amount_to_int(call->operands[0].amount, integer);
}

static struct cel_value is_integer(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    int64_t integer;

    return cel_bool(to_int(evaluation, call, &integer));
}

static struct cel_value as_integer(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    int64_t integer;

    return to_int(evaluation, call, &integer)
               ? cel_int(integer)
               : cel_fail(evaluation, "the quantity isn't a whole number that fits an int; "
                                      "asApproximateFloat() takes any");
}

static struct cel_value as_double(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    return cel_spend(evaluation, cel_steps_to_parse_double(EXACT_AMOUNT_DIGITS))
               ? cel_double(exact_amount_to_double(call->operands[0].amount))
               : cel_over_budget();
}

/* The variant is the sign of the second operand. */
static struct cel_value add(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value second = call->operands[1];
    struct exact_amount sum;

    if (!cel_spend(evaluation, CEL_STEPS_FOR_AN_AMOUNT))
        return cel_over_budget();
    struct exact_amount addend =
        second.kind == CEL_INT ? exact_amount_of(second.integer) : *second.amount;
    if (call->variant < 0)
        addend.digits = wide_negate(addend.digits);
    return exact_amount_add(*call->operands[0].amount, addend, &sum)
               ? quantity_of(evaluation, sum)
               : cel_fail(evaluation, "the quantity would have more than %d digits",
                          EXACT_AMOUNT_DIGITS);
}

/* The variant is the order that is asked about, or 0 for the order itself. */
static struct cel_value compare(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    if (!cel_spend(evaluation, STEPS_TO_COMPARE))
        return cel_over_budget();
    int order = exact_amount_compare(call->operands[0].amount, call->operands[1].amount);
    return call->variant ? cel_bool(order == call->variant) : cel_int(order);
}

const struct cel_overload cel_quantity_functions[] = {
    FUNCTION("quantity", (STRING), QUANTITY, quantity, .is_folded = true),
    FUNCTION("isQuantity", (STRING), BOOL, is_quantity),
    /* Kubernetes has the function, and documents the method. */
    FUNCTION("sign", (QUANTITY), INT, sign),
    METHOD("sign", (QUANTITY), INT, sign),
    METHOD("isInteger", (QUANTITY), BOOL, is_integer),
    METHOD("asInteger", (QUANTITY), INT, as_integer),
    METHOD("asApproximateFloat", (QUANTITY), DOUBLE, as_double),
    METHOD("add", (QUANTITY, QUANTITY), QUANTITY, add, .variant = 1),
    METHOD("add", (QUANTITY, INT), QUANTITY, add, .variant = 1),
    METHOD("sub", (QUANTITY, QUANTITY), QUANTITY, add, .variant = -1),
    METHOD("sub", (QUANTITY, INT), QUANTITY, add, .variant = -1),
    METHOD("isLessThan", (QUANTITY, QUANTITY), BOOL, compare, .variant = -1),
    METHOD("isGreaterThan", (QUANTITY, QUANTITY), BOOL, compare, .variant = 1),
    METHOD("compareTo", (QUANTITY, QUANTITY), INT, compare, .variant = 0),
    {0},
};
