/* Merges a rule's fragments into a pod. pod/schema.c says how each field merges. */
#pragma once

#include "engine/run.h"

/*
 * Each returns why the rule is to be skipped, or NULL. Only ON_CONFLICT_SKIP gives such a reason
 * here; whether the result is a good pod is for checks/checks.h to say. They leave the pod's lists
 * of containers alone.
 */
const struct note *merge_into_pod(const struct turn *turn, const struct overlay *overlay);
const struct note *merge_into_container(const struct turn *turn, const struct overlay *overlay,
                                        struct slice *container);

/* Why the rule can't do with this volume of the pod, which differs from the rule's own; or NULL. */
const struct note *taken_volume_conflict(const struct turn *turn, const struct slice *volume);

/* Whether `value` has all that `part` has, each in either of its forms, and perhaps more. */
bool value_includes(struct budget *budget, const struct slice *value, struct fragment part);
