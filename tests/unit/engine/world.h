/* The policies and cluster objects of an engine case, as the engine's input. */
#pragma once

#include "engine/engine.h"

/* Zeroed is empty, but for the namespace "shop", which exists unless `objects` has its own. */
struct world {
    struct ruleset rules;
    VECTOR(struct policy *) policies;
    const struct slice *objects;    /* an array of manifests */
    const struct slice *unreadable; /* an array of kinds, whose look-ups fail */
    const struct slice *invalid;    /* an array of names of policies that exist, but are invalid */
    int kubernetes;                 /* the server's minor release; 0 for the newest */
    bool cached;                    /* facts are only what the operator's caches keep of them */
};

/* Takes any of `policies`, `objects`, `unreadable`, `invalid` and `kubernetes` that `step` has. */
void world_update(struct world *world, const struct slice *step);

/* Adds a valid PodMutationPolicy. Its fragments get their normal forms from an offline dry run. */
void world_add_policy(struct world *world, const struct slice *resource);

/* What the leader's cache keeps of a pod under these policies. NULL if it keeps none of it. */
struct slice *world_cached_pod(const struct world *world, struct arena *arena,
                               const struct slice *pod);

struct engine world_engine(struct world *world);
void world_cleanup(struct world *world);
