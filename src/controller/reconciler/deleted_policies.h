/*
 * Decides that a policy has really been deleted, so that what it wrote may be reverted. Its absence
 * from the cache isn't enough: it may be about to be recreated, or be going with its CRD.
 */
#pragma once

#include "cache/cache.h"
#include "controller/reconciler/groups.h"

#define DELETION_GRACE_SECONDS 5.0

struct deleted_policies;

struct deleted_policies *deleted_policies_new(struct cache *cache);

/* Objects must have left their groups first. */
void deleted_policies_free(struct deleted_policies *deleted);

/* Whether the deletion is confirmed. The `struct tracked` being placed is queued when it is. */
bool deleted_policies_confirm(struct deleted_policies *deleted, struct placement *placement,
                              struct text name);

/* Call it with each change of an installed policy. */
void deleted_policies_note_policy(struct deleted_policies *deleted, const struct policy *policy);
