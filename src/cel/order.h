/* Which of two values comes first, and sorting by that. */
#pragma once

#include "cel/steps.h"

enum cel_order {
    CEL_LESS = -1,
    CEL_SAME,
    CEL_GREATER,
    CEL_UNORDERED, /* kinds that don't compare, or NaN */
};

static inline bool cel_kind_is_ordered(enum cel_kind kind)
{
    return kind >= CEL_BOOL && kind <= CEL_BYTES;
}

/* Numbers compare across their kinds. */
enum cel_order cel_compare(struct cel_evaluation *evaluation, struct cel_value a,
                           struct cel_value b);

/* The order of a map's keys: bools, then numbers, then strings. Never CEL_UNORDERED. */
enum cel_order cel_compare_keys(struct cel_evaluation *evaluation, struct cel_value a,
                                struct cel_value b);

/* By key. Equal keys keep their order. False if the steps ran out. */
bool cel_sort(struct cel_evaluation *evaluation, struct cel_entry *entries, size_t count);
