/* format() and strings.quote(). */
#include "base/names.h"
#include "base/utf8.h"
#include "cel/functions/function.h"
#include "cel/functions/printing.h"
#include "cel/number.h"

#include <math.h>

enum {
    LARGEST_PRECISION = 255,
    STEPS_FOR_A_CLAUSE = 2,
};

#define KIND(name) (1U << CEL_##name)
#define INTEGERS (KIND(INT) | KIND(UINT))

static const struct verb {
    char letter;
    unsigned base; /* of an integer's digits */
    unsigned kinds;
    const char *takes;
} verbs[] = {
    {'s', 10, ~(KIND(OPTIONAL) | KIND(QUANTITY) | KIND(IMAGE)),
     "anything but an optional, a quantity, an image, or bytes that aren't UTF-8"},
    {'d', 10, INTEGERS, "an integer"},
    {'o', 8, INTEGERS, "an integer"},
    {'b', 2, INTEGERS | KIND(BOOL), "an integer or a bool"},
    {'x', 16, INTEGERS | KIND(STRING) | KIND(BYTES), "an integer, a string or bytes"},
    {'X', 16, INTEGERS | KIND(STRING) | KIND(BYTES), "an integer, a string or bytes"},
    {'f', 10, KIND(DOUBLE) | KIND(STRING), "a double"},
    {'e', 10, KIND(DOUBLE) | KIND(STRING), "a double"},
};

/* Text to copy, and then what to print. The verb is NULL for %% and at the end of the format. */
struct clause {
    struct text text;
    const struct verb *verb;
    int precision;
};

/* Takes one off a format that isn't empty. Only an error is worth returning. */
static struct cel_value take_clause(struct cel_evaluation *evaluation, struct text *rest,
                                    struct clause *clause)
{
    uint64_t precision = CEL_DEFAULT_PRECISION;

    *clause = (struct clause){0};
    if (!cel_spend(evaluation, STEPS_FOR_A_CLAUSE))
        return cel_over_budget();
    text_split(rest, '%', &clause->text);
    if (!rest->data)
        return cel_null();
    if (take_prefix(rest, "%")) {
        clause->text.length++;
        return cel_null();
    }
    if (take_prefix(rest, ".") &&
        (!cel_parse_digits(take_digits(rest, 10, SIZE_MAX), 10, &precision) ||
         precision > LARGEST_PRECISION))
        return cel_fail(evaluation, "a precision in a format is from 0 to %d, as in %%.2f",
                        LARGEST_PRECISION);
    clause->precision = (int)precision;
    for (const struct verb *verb = verbs; rest->length && verb < verbs + COUNT_OF(verbs); verb++)
        if (rest->data[0] == verb->letter) {
            clause->verb = verb;
            *rest = text_from(*rest, 1);
            return cel_null();
        }
    return cel_fail(evaluation,
                    "a %% in a format must start %%s, %%d, %%f, %%e, %%b, %%o, %%x, %%X or %%%%");
}

static struct cel_value fail_argument(struct cel_evaluation *evaluation, const struct verb *verb,
                                      size_t number, enum cel_kind kind)
{
    return cel_fail(evaluation, "item %zu of the format's list must be %s, but it is %s", number,
                    verb->takes, cel_a_kind(kind));
}

static struct cel_value fail_count(struct cel_evaluation *evaluation, const char *comparison)
{
    return cel_fail(evaluation, "the list has %s items than the format has places", comparison);
}

/* A string may stand for a double that has no literal. */
static bool print_double(struct cel_evaluation *evaluation, struct buffer *out,
                         const struct clause *clause, struct cel_value value)
{
    static const double named[] = {NAN, INFINITY, -INFINITY};

    if (value.kind == CEL_STRING) {
        int index = name_index(NAMES("NaN", "Infinity", "-Infinity"), cel_text(value));
        if (index < 0)
            return false;
        value = cel_double(named[index]);
    }
    return clause->verb->letter == 'f'
               ? cel_print_fixed(evaluation, out, value.real, clause->precision)
               : cel_print_scientific(evaluation, out, value.real, clause->precision);
}

static bool print_digits(struct cel_evaluation *evaluation, struct buffer *out,
                         const struct verb *verb, struct cel_value value)
{
    bool is_text = value.kind == CEL_STRING || value.kind == CEL_BYTES;
    size_t start = out->length;

    if (is_text ? !cel_spend(evaluation, value.length)
                : !cel_write_integer(evaluation, out, value, verb->base))
        return false;
    for (size_t i = 0; is_text && i < value.length; i++) {
        buffer_add_byte(out, "0123456789abcdef"[(unsigned char)value.data[i] >> 4]);
        buffer_add_byte(out, "0123456789abcdef"[value.data[i] & 0xF]);
    }
    for (size_t i = start; verb->letter == 'X' && i < out->length; i++)
        if (out->data[i] >= 'a')
            out->data[i] ^= ' ';
    return true;
}

static bool print_argument(struct cel_evaluation *evaluation, struct buffer *out,
                           const struct clause *clause, struct cel_value value)
{
    if (!(clause->verb->kinds & 1U << value.kind))
        return false;
    if (clause->verb->letter == 's')
        return cel_print(evaluation, out, value);
    if (clause->verb->kinds & KIND(DOUBLE))
        return print_double(evaluation, out, clause, value);
    return print_digits(evaluation, out, clause->verb, value);
}

static struct cel_value format(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_cursor arguments = cel_cursor_of(call->operands[1]);
    struct text rest = cel_text(call->operands[0]);
    AUTO(buffer) out = {0};
    struct clause clause;

    cel_spend_scanning(evaluation, rest.length);
    while (rest.length) {
        struct cel_value outcome = take_clause(evaluation, &rest, &clause);
        if (cel_is_error(outcome))
            return outcome;
        cel_write(evaluation, &out, clause.text);
        if (clause.verb && !cel_advance(evaluation, &arguments))
            return fail_count(evaluation, "fewer");
        if (clause.verb && !print_argument(evaluation, &out, &clause, arguments.item))
            return fail_argument(evaluation, clause.verb, arguments.taken, arguments.item.kind);
    }
    return cel_copied(evaluation, buffer_text(&out));
}

static struct cel_value check_argument(struct cel_evaluation *evaluation, const struct verb *verb,
                                       const struct cel_node *list, size_t index)
{
    if (index >= list->count)
        return fail_count(evaluation, "fewer");
    const struct cel_type *type = list->operands[index]->type;
    return cel_type_is_open(type) || verb->kinds & 1U << type->kind
               ? cel_null()
               : fail_argument(evaluation, verb, index + 1, type->kind);
}

/* A constant format is checked, and against the list if that is written out. */
static struct cel_value check_format(struct cel_evaluation *evaluation, struct cel_node *call)
{
    const struct cel_node *list = call->operands[1];
    struct text rest =
        cel_node_is_text(call->operands[0]) ? cel_text(call->operands[0]->constant) : NO_TEXT;
    bool knows_list = rest.data && list->kind == CEL_NODE_LIST;
    struct cel_value outcome = cel_null();
    struct clause clause;
    size_t count = 0;

    while (rest.length && !cel_is_error(outcome)) {
        outcome = take_clause(evaluation, &rest, &clause);
        if (clause.verb && knows_list)
            outcome = check_argument(evaluation, clause.verb, list, count++);
    }
    return !cel_is_error(outcome) && knows_list && count < list->count
               ? fail_count(evaluation, "more")
               : outcome;
}

static struct cel_value quote(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    AUTO(buffer) out = {0};

    cel_print_quoted(evaluation, &out, cel_text(call->operands[0]), false);
    return cel_copied(evaluation, buffer_text(&out));
}

const struct cel_overload cel_format_functions[] = {
    METHOD("format", (STRING, LIST(DYN)), STRING, format, .prepare = check_format),
    FUNCTION("strings.quote", (STRING), STRING, quote),
    {0},
};
