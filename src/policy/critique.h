/* A policy's volumes and overlays, judged without a server. */
#pragma once

#include "policy/objection.h"
#include "policy/policy.h"

/*
 * What a dry run would find, and what can never have an effect. `policy` was compiled from
 * `resource`. Nothing is said of a field that already has a problem.
 */
struct objections policy_critique(struct arena *arena, const struct policy *policy,
                                  const struct slice *resource);
