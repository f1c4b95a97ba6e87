/* What a rollout's marker says of when it was asked for: see engine/record/record.h. */
#pragma once

#include "policy/ruleset.h"

/*
 * Tells a policy's generations apart: also across its deletion and recreation, and where a restore
 * of etcd has a number used twice.
 */
struct text revision_of(struct arena *arena, const struct policy *policy);

/* Also true of what the first release wrote for this generation, which says nothing of the spec. */
bool revision_is_present(struct text revision, const struct policy *policy);

/* Whether it is of a policy with this spec, under any name. */
bool revision_has_spec(struct text revision, const struct policy *policy);

/* Whether any policy that has a say in the namespace has its spec. */
bool revision_has_heir(struct text revision, const struct ruleset *rules, struct text namespace);

/*
 * A marker's `since`, for a patch of this version of the workload. Markers are copied, as to a
 * Deployment's ReplicaSets, and `kubectl rollout undo` sends them back. The version tells a request
 * that is being made now from such an echo.
 */
struct text stamp_of(struct arena *arena, double wall, struct text resource_version);

/* Absent in a stamp of the first release's. */
struct text stamp_version(struct text since);
