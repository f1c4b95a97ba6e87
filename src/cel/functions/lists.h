/* The part of the functions of lists that a macro needs. */
#pragma once

#include "cel/functions/function.h"

/* `keys` has one for each item of the list. Items with equal keys keep their order. */
struct cel_value cel_sorted_by(struct cel_evaluation *evaluation, struct cel_value list,
                               const struct cel_value *keys);
