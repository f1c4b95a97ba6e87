/* How format() prints a value, in the forms of Go and of its English locale, as Kubernetes does. */
#pragma once

#include "cel/failure.h"

enum {
    CEL_DEFAULT_PRECISION = 6
};

/* Each appends to `out`. It is false if the steps ran out, or the value has no such form. */

/* %s */
bool cel_print(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value value);

/* %f, such as 1,234.50 */
bool cel_print_fixed(struct cel_evaluation *evaluation, struct buffer *out, double real,
                     int precision);

/* %e, which always has six decimals. Spaces before it make up the width. */
bool cel_print_scientific(struct cel_evaluation *evaluation, struct buffer *out, double real,
                          int width);

/* In double quotes, with escapes such as \n. With `codes`, also those such as \u00a0. */
bool cel_print_quoted(struct cel_evaluation *evaluation, struct buffer *out, struct text text,
                      bool codes);
