/* `==`. Values of different kinds are unequal, but for numbers. */
#pragma once

#include "cel/steps.h"

bool cel_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b);

/* The index of the first item of the list that equals `value`, or -1. */
int64_t cel_index_of(struct cel_evaluation *evaluation, struct cel_value list,
                     struct cel_value value);
