/* Finding the values in a pod, or in a part of one, that aren't of their fields' JSON types. */
#pragma once

#include "base/vector.h"
#include "pod/schema.h"

#define MUST_BE_A_PORT "must be a number or a port's name"

struct mismatch {
    struct text path; /* a map's key is written as ["key"] */
    const struct slice *value;
    enum slice_type wanted;
    bool is_port; /* for which a number will do as well as a string */
};

struct mismatches {
    VECTOR_FIELDS(struct mismatch);
};

/*
 * Checks `value`, which is at `path` and may be NULL, and all that it holds. Nulls pass, as do
 * fields that the schema lacks, and quantities, of which no JSON type says enough. The result lives
 * in `arena`.
 */
struct mismatches find_mismatches(struct arena *arena, const struct schema *field,
                                  const struct slice *value, struct text path);

/* That test for one value, without what it holds. */
bool has_json_type_of(const struct schema *field, const struct slice *value);
