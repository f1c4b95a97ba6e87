/* What is wrong in the parts of a manifest that render knows: its metadata, its pod and more. */
#pragma once

#include "pod/mismatch.h"
#include "policy/validity/objection.h"

struct flaws {
    struct mismatches mismatches;
    struct objections objections;
};

/* The result lives in `arena`. */
struct flaws find_flaws(struct arena *arena, const struct slice *object);
