/* Numbers from text and to text, as Go reads and writes them, whatever the locale. */
#pragma once

#include "cel/steps.h"

/* One digit or more, and nothing else. False too if it overflows. */
bool cel_parse_digits(struct text digits, unsigned base, uint64_t *result);

/* False if an int can't hold it. */
bool cel_signed(uint64_t magnitude, bool is_negative, int64_t *result);

/* Decimal, with an optional sign. */
bool cel_parse_int(struct text text, int64_t *result);

static inline size_t cel_steps_to_parse_int(size_t length)
{
    return 1 + length / 4;
}

/* Also hexadecimal, "inf" and "nan". False if it is too large, and the result is then infinite. */
bool cel_parse_double(struct text text, double *result);

/* What that takes for a text of this length. */
static inline size_t cel_steps_to_parse_double(size_t length)
{
    return 40 + 2 * length;
}

/* Each of these appends to `out`, and is false if the steps ran out. */

/* An int, a uint or a bool, in lowercase digits. */
bool cel_write_integer(struct cel_evaluation *evaluation, struct buffer *out,
                       struct cel_value value, unsigned base);

enum cel_notation {
    CEL_NOTATION_GO,   /* 1e+06, +Inf */
    CEL_NOTATION_JSON, /* 1000000, with an exponent from 1e+21 on; only for what is finite */
};

/* With the fewest digits that read back as the same double. */
bool cel_write_double(struct cel_evaluation *evaluation, struct buffer *out, double real,
                      enum cel_notation notation);

/* As printf's %.*f or %.*e, of what is finite. */
bool cel_write_rounded(struct cel_evaluation *evaluation, struct buffer *out, double real,
                       char conversion, int precision);
