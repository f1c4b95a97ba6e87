/* Holds a case's pod against all that the case expects. */
#pragma once

#include "cli/preview/admission.h"
#include "cli/testing/miss.h"
#include "cli/testing/policy_test.h"

/* None if the case passes. They live in `arena`. */
struct misses find_misses(struct arena *arena, const struct test_case *test,
                          const struct admitted_pod *pod);

/* A line for each policy and rule that has left the pod alone. The engine must have explained. */
struct texts find_causes(struct arena *arena, const struct admitted_pod *pod);
