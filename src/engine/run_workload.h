/* The workload of the pod or the template that a run is on. Engine only. */
#pragma once

#include "engine/run.h"
#include "engine/workload.h"

/* Looked up once in a run. */
const struct workload_name *run_workload(struct run *run);

/* The labels and annotations of an object that rules read, or why it couldn't be read. */
struct source_metadata {
    const struct slice *maps[2]; /* by enum key_type; either may be NULL */
    struct text problem;
};

struct source_metadata metadata_of_fact(struct run *run, struct fact fact);

/* A bare pod's are its author's. A workload of a kind that isn't built in has none. */
struct source_metadata run_workload_metadata(struct run *run);

static inline bool run_is_on_bare_pod(const struct run *run)
{
    return run->moment != MOMENT_TEMPLATE && !run->controller;
}
