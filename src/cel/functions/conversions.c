/* int(), string() and the like, with dyn() and type(). */
#include "base/names.h"
#include "cel/functions/function.h"
#include "cel/number.h"
#include "cel/plain.h"

static struct cel_value unchanged(UNUSED struct cel_evaluation *evaluation,
                                  const struct cel_call *call)
{
    return call->operands[0];
}

static struct cel_value type_of(UNUSED struct cel_evaluation *evaluation,
                                const struct cel_call *call)
{
    return cel_type_value(call->operands[0].kind);
}

static struct cel_value cannot_convert(struct cel_evaluation *evaluation, struct cel_value value,
                                       enum cel_kind kind)
{
    return cel_fail(evaluation,
                    value.kind == CEL_STRING ? "%s can't be read as %s"
                                             : "%s is out of range for %s",
                    cel_shown(evaluation, value), cel_a_kind(kind));
}

static struct cel_value to_int(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0];
    int64_t integer;

    if (value.kind == CEL_UINT && value.natural <= INT64_MAX)
        return cel_int(value.integer);
    /* CEL leaves out -2^63, which may be what something less was rounded to. */
    if (value.kind == CEL_DOUBLE && value.real > -0x1p63 && value.real < 0x1p63)
        return cel_int((int64_t)value.real);
    if (value.kind == CEL_STRING && cel_spend(evaluation, cel_steps_to_parse_int(value.length)) &&
        cel_parse_int(cel_text(value), &integer))
        return cel_int(integer);
    return cannot_convert(evaluation, value, CEL_INT);
}

static struct cel_value to_uint(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0];
    uint64_t natural;

    if (value.kind == CEL_INT && value.integer >= 0)
        return cel_uint(value.natural);
    if (value.kind == CEL_DOUBLE && value.real >= 0 && value.real < 0x1p64)
        return cel_uint((uint64_t)value.real);
    if (value.kind == CEL_STRING && cel_spend(evaluation, cel_steps_to_parse_int(value.length)) &&
        cel_parse_digits(cel_text(value), 10, &natural))
        return cel_uint(natural);
    return cannot_convert(evaluation, value, CEL_UINT);
}

static struct cel_value to_double(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value value = call->operands[0];
    double real;

    if (value.kind != CEL_STRING)
        return cel_double(value.kind == CEL_INT ? (double)value.integer : (double)value.natural);
    if (cel_spend(evaluation, cel_steps_to_parse_double(value.length)) &&
        cel_parse_double(cel_text(value), &real))
        return cel_double(real);
    return cannot_convert(evaluation, value, CEL_DOUBLE);
}

static struct cel_value to_bool(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    static const char *const words[] = {"false", "true", "False", "True", "FALSE", "TRUE", "f",
                                        "t",     "F",    "T",     "0",    "1",     NULL};
    int index = cel_spend(evaluation, 1) ? name_index(words, cel_text(call->operands[0])) : -1;

    return index < 0 ? cannot_convert(evaluation, call->operands[0], CEL_BOOL)
                     : cel_bool(index % 2);
}

static struct cel_value to_string(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    AUTO(buffer) out = {0};

    cel_write_plain(evaluation, &out, call->operands[0]);
    return cel_copied(evaluation, buffer_text(&out));
}

static struct cel_value decode(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text text = cel_text(call->operands[0]);

    return cel_is_utf8(evaluation, text) ? cel_string(text)
                                         : cel_fail(evaluation, "the bytes aren't valid UTF-8");
}

static struct cel_value encode(UNUSED struct cel_evaluation *evaluation,
                               const struct cel_call *call)
{
    return cel_text_as(CEL_BYTES, cel_text(call->operands[0]));
}

const struct cel_overload cel_conversions[] = {
    FUNCTION("dyn", (ANY_A), DYN, unchanged),
    FUNCTION("type", (ANY_A), &cel_type_type, type_of),
    FUNCTION("int", (INT), INT, unchanged),
    FUNCTION("int", (STRING), INT, to_int),
    FUNCTION("int", (DOUBLE), INT, to_int),
    FUNCTION("int", (UINT), INT, to_int),
    FUNCTION("uint", (UINT), UINT, unchanged),
    FUNCTION("uint", (STRING), UINT, to_uint),
    FUNCTION("uint", (DOUBLE), UINT, to_uint),
    FUNCTION("uint", (INT), UINT, to_uint),
    FUNCTION("double", (DOUBLE), DOUBLE, unchanged),
    FUNCTION("double", (STRING), DOUBLE, to_double),
    FUNCTION("double", (INT), DOUBLE, to_double),
    FUNCTION("double", (UINT), DOUBLE, to_double),
    FUNCTION("bool", (BOOL), BOOL, unchanged),
    FUNCTION("bool", (STRING), BOOL, to_bool),
    FUNCTION("string", (STRING), STRING, unchanged),
    FUNCTION("string", (INT), STRING, to_string),
    FUNCTION("string", (UINT), STRING, to_string),
    FUNCTION("string", (DOUBLE), STRING, to_string),
    FUNCTION("string", (BOOL), STRING, to_string),
    FUNCTION("string", (BYTES), STRING, decode),
    FUNCTION("string", (QUANTITY), STRING, to_string),
    FUNCTION("string", (IMAGE), STRING, to_string),
    FUNCTION("bytes", (BYTES), BYTES, unchanged),
    FUNCTION("bytes", (STRING), BYTES, encode),
    {0},
};
