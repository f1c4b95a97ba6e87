/* The phases of a run, which are the same for a pod and for a workload's template. */
#pragma once

#include "engine/run.h"

/*
 * After match_policies(): runs their spec rules and then their labels and annotations, writes the
 * record, and gives the verdicts. `start` marks the object as it came.
 */
struct outcome evaluate(struct run *run, const struct mark *start);
