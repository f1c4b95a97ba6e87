/* Runs of the engine on a copy of another run's pod, to see what would come of it. */
#pragma once

#include "engine/run.h"

struct stage {
    struct run *real; /* whose facts they use, so that its outcome depends on those too */
    struct engine engine;
    size_t steps; /* that they have taken */
};

/* The stage must stay where it is while its runs are in use. */
struct stage stage_for(struct run *real);

struct rehearsal {
    enum moment moment;
    const struct slice *pod;
    bool without_tenant;
    const struct hash_index *bars;
};

/* The run, once it has ended. It lives in `arena`. */
struct run *rehearse_run(struct stage *stage, struct arena *arena, struct rehearsal rehearsal);

/* The real run's pod as it first came to admission. Call it before that run's first edit. */
const struct slice *pod_without_changes(struct stage *stage, struct arena *arena);
