/* What a namespace's LimitRanges give to containers that lack a request or a limit. */
#pragma once

#include "json/slice.h"

/*
 * The defaults of `ranges`, an array of LimitRanges, in the form of a container's `resources`.
 * Where several have one for a resource, the server takes whichever it meets first. Here that is
 * `first`, if it isn't NULL, and then the others in their order.
 */
const struct slice *limit_range_defaults(struct arena *arena, const struct slice *ranges,
                                         const struct slice *first);
