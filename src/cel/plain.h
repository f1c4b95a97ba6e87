/* What string() makes of a value that holds no others. */
#pragma once

#include "cel/steps.h"

/* Appends it. False if the steps ran out, or the value is a list, a map or an optional. */
bool cel_write_plain(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value value);

/* Whether the bytes can be a string. False too if the steps ran out. */
bool cel_is_utf8(struct cel_evaluation *evaluation, struct text bytes);
