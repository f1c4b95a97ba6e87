/* Errors of an evaluation. They are values, so that `false && ERROR` can be false. */
#pragma once

#include "cel/steps.h"

/* The evaluator adds the position. Data may reach the message only through cel_shown(). */
struct cel_value cel_fail(struct cel_evaluation *evaluation, const char *format, ...)
    PRINTF_LIKE(2, 3) __attribute__((cold));

/* A value as a message may name it: `"web"` or `3` if values are quoted, or else `the string`. */
const char *cel_shown(struct cel_evaluation *evaluation, struct cel_value value);

/* The same, but always quoted: for what the expression itself spells out. */
const char *cel_quoted(struct cel_evaluation *evaluation, struct cel_value value);

/* Such as "a list" or "an int". */
const char *cel_a_kind(enum cel_kind kind);

/* Reports a mistake in the expression's text. Always false. */
bool cel_refuse(struct error **error, struct cel_position position, const char *format, ...)
    PRINTF_LIKE(3, 4);
