/* What a case reads: the files that its test names, and its inline object. */
#pragma once

#include "cli/input/manifests.h"
#include "cli/testing/policy_test.h"

/* The paths as they are from the working folder. They live in `arena`. */
struct texts paths_from(struct arena *arena, const struct manifest *test,
                        const struct named_paths *paths);

/*
 * Appends the case's objects, and returns its one pod or workload. It prints each problem to
 * standard error, and is then NULL.
 */
const struct slice *case_read_input(struct arena *arena, const struct manifest *test,
                                    const struct test_case *test_case, struct manifests *manifests);
