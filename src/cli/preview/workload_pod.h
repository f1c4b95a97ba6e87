/*
 * What has happened to a manifest by the time that the webhook sees its pod. What a cluster would
 * choose, such as a hash or a uid, is a placeholder.
 */
#pragma once

#include "cli/input/inventory.h"
#include "json/draft.h"

/* What precedes "metadata" and "spec" in a path to this kind's pod. NULL if it has none. */
const char *pod_path_prefix(enum resource resource);

/* A copy of a workload's manifest, with the labels that the server would give it. */
struct slice *arriving_workload(struct arena *arena, const struct slice *manifest);

/*
 * A pod that a workload's controller would send. They count from 0, and all but the first have
 * other placeholders than it has. Its controllers and claims join `inventory`.
 */
struct slice *workload_pod(struct arena *arena, const struct slice *workload, struct text namespace,
                           unsigned number, struct inventory *inventory);
