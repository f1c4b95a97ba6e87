/* The tests of `match`, on the pod as its author wrote it. Engine only. */
#pragma once

#include "engine/match/answer.h"
#include "engine/run.h"

/* `match` is the policy's, or an earlier one. If the budget ends meanwhile, the answer is void. */
struct match_answer test_match(struct run *run, const struct policy *policy,
                               const struct match *match);

/* If it doesn't hold on this object of strings, `failed` says why. */
bool test_selector(struct run *run, const struct selector *selector, const struct slice *map,
                   const char *name, struct failed_test *failed);
