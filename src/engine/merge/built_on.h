/* Knowing a rule's value again, after joins and overlays on volumes have added to it. */
#pragma once

#include "engine/run.h"

/*
 * Whether the place has what another rule gives, and beyond that only what the joins and the
 * overlays on volumes that match the pod would add. To overwrite it would come to the same.
 */
bool is_built_on(struct run *run, const struct slice *place, struct fragment wanted);
