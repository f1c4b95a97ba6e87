/*
 * A value that builds on what its rule changes would grow at each admission, were it not for the
 * record. A debug container has none, and one of a later version isn't ours to write.
 */
#pragma once

#include "engine/run.h"

/* The first of the part's expressions that does, if this run can record nothing. Or NULL. */
const struct expression *unrepeatable_hole(struct run *run, const struct overlay *overlay,
                                           enum overlay_part part);
