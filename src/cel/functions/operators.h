/* The part of arithmetic that other functions need. */
#pragma once

#include "cel/functions/function.h"

/* Of two numbers of one kind. `sign` is one of + - * / %. */
struct cel_value cel_calculate(struct cel_evaluation *evaluation, struct cel_value a, int sign,
                               struct cel_value b);
