/* Seeded choices, the same on every platform. A loop test's number is its seed: `{_i}`. */
#pragma once

#include "json/slice.h"

struct dice {
    uint64_t state;
};

/* From 0, up to but not including `sides`. */
static inline size_t roll(struct dice *dice, size_t sides)
{
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(dice->state >> 33) % sides;
}

/* Any item of the collection, or NULL as often as each of them. */
static inline struct slice *roll_item(struct dice *dice, const struct slice *collection)
{
    size_t left = roll(dice, slice_count(collection) + 1);

    SLICE_EACH(item, collection)
        if (!left--)
            return item;
    return NULL;
}
