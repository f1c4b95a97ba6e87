/* Finding the values in a pod, or in a part of one, that aren't of their fields' types. */
#pragma once

#include "base/vector.h"
#include "pod/schema.h"

#define MUST_BE_A_QUANTITY "must be a quantity, such as 100m, 2 or 1Gi"

struct mismatch {
    struct text path; /* a map's key is written as ["key"] */
    const struct slice *value;
    enum slice_type wanted;
    bool wants_quantity; /* then no JSON type says enough, and `wanted` means nothing */
};

struct mismatches {
    VECTOR_FIELDS(struct mismatch);
};

/*
 * Checks `value`, which is at `path` and may be NULL, and all that it holds. Nulls pass, as do
 * fields that the schema lacks and whatever is in them. The result lives in `arena`.
 */
struct mismatches find_mismatches(struct arena *arena, const struct schema *field,
                                  const struct slice *value, struct text path);
