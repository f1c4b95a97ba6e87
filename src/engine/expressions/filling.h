/* Puts computed values into the holes of an overlay's part. */
#pragma once

#include "engine/run.h"

struct filled {
    struct fragment part; /* as if the policy's author had written the values */
    const struct note *failure;
};

/* `target` is the container or the volume that the part is for; NULL for the pod's. */
struct filled fill_holes(struct run *run, const struct overlay *overlay, enum overlay_part part,
                         const struct slice *target);
