/* `expectAbsent`: whether a pod has nothing at a path. */
#pragma once

#include "cli/testing/miss.h"
#include "cli/testing/policy_test.h"

/* `before` is the pod as its author wrote it, and `pod` as admission leaves it. */
void check_absence(struct misses *misses, const struct absent_path *path,
                   const struct slice *before, const struct slice *pod);
