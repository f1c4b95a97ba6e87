/* The places in a pod's spec that the cluster's policies have settled, with what is there. */
#pragma once

#include "engine/replay/places.h"
#include "engine/run.h"

struct claim {
    struct text path, policy;
    struct slices values; /* none for an absence; a variable may have several entries */
    /* For a mount that went with its volume: another's may take its path. */
    struct text gone_volume;
    size_t found; /* how many of `values` the pod in hand has had so far */
    bool differs;
};

struct claims {
    VECTOR_FIELDS(struct claim *);
    struct places places;
};

/*
 * Of a run at MOMENT_CREATE that has ended: what its rules gave, removed or found in place, and
 * what the record says that those still enforced did at an earlier admission. They borrow from it.
 */
struct claims claims_of(struct run *run);

/* The first that another run's result doesn't bear out, or NULL. */
const struct claim *broken_claim(const struct claims *claims, const struct run *other);
