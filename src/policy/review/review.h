/* A policy's volumes and overlays, judged without a server. */
#pragma once

#include "policy/policy.h"
#include "policy/review/objections.h"

/*
 * What a dry run would find, and what can never have an effect. `policy` was compiled from
 * `resource`. Nothing is said of a field that already has a problem.
 */
struct objections policy_review(struct arena *arena, const struct policy *policy,
                                const struct slice *resource);
