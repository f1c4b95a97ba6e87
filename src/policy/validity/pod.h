/*
 * What the API server would say against a pod or a part of one, as far as that is known without a
 * server. Where a server has given its own verdict, that one stands.
 */
#pragma once

#include "pod/walk.h"
#include "policy/validity/objection.h"

/*
 * Adds the objections to `value`, which is at `path` and may be NULL. It needn't have the members
 * that its own type requires, since it may be an overlay's part. For JSON types, see
 * pod/mismatch.h.
 */
void find_objections(struct objections *found, const struct schema *field,
                     const struct slice *value, struct text path);

/* The same for a value whose place in a pod is known. */
void find_objections_from(struct objections *found, const struct visit *visit);

/* Only those to an object as a whole: that it lacks a member, or that some don't go together. */
void find_joint_objections(struct objections *found, const struct visit *visit);

/* `meant` is the name that it resembles, or NULL. */
void object_to_unknown_field(struct objections *found, struct text path, const char *meant);
