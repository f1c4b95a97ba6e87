/* Merges a rule's fragments into a pod. pod/schema.c says how each field merges. */
#pragma once

#include "engine/run.h"

/*
 * Each returns why the rule is to be skipped, or NULL. Only ON_CONFLICT_SKIP gives such a reason
 * here; whether the result is a good pod is for engine/checks/ to say. They leave the pod's lists
 * of containers alone.
 */
const struct note *merge_into_pod(const struct turn *turn);
const struct note *merge_into_container(const struct turn *turn, struct slice *container);
const struct note *merge_into_volume(const struct turn *turn, struct slice *volume);
