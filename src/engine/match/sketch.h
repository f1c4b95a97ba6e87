/*
 * A few hundred bytes that tell whether a policy can have a say about a pod or a template: the
 * traits that `match` tests, and the names of the policies that have a say now, or had one. With
 * these the reconciler passes over most objects after an edit, without reading them.
 */
#pragma once

#include "base/hash_index.h"
#include "policy/policy.h"

struct run;

/* Call it once the policies are matched. Absent if any edit may change the run's outcome. */
struct text sketch_of(struct run *run);

/* Whether the policy of this name took part in the run, or is in the record. It may err to yes. */
bool sketch_involves(struct text sketch, struct text policy);

/* The object's, of which a sketch has nothing. */
struct sketched_namespace {
    struct text name;
    const struct slice *object; /* NULL if it isn't known */
};

/* What the tests of many sketches share, while no policy changes. Start from `{.arena = &arena}`.
 */
struct sketch_memo {
    struct arena *arena;
    struct hash_index marks; /* of each requirement's values, by its address */
};

/* False only if the object surely doesn't match. */
bool sketch_may_match(struct text sketch, const struct match *match,
                      const struct sketched_namespace *namespace, struct sketch_memo *memo);
