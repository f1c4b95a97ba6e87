/*
 * What is wrong with a computed value, which no dry run has seen. Each answers NULL, or words that
 * quote nothing of the value. The visits lead up to the root of an overlay's part.
 */
#pragma once

#include "pod/walk.h"

/* `kubernetes` is the API server's minor release. */
const char *result_fault(struct arena *arena, const struct visit *result, int kubernetes);

/* For an object or a list that holds results, at any depth: how its parts go together. */
const char *holder_fault(struct arena *arena, const struct visit *holder);
