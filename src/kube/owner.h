/*
 * The Role that lets us write in our own namespace. It owns what we keep there, so the garbage
 * collector clears that away after an uninstall, even if the namespace stays. No order of deletion
 * can leave anything behind: what is created before the Role goes names it, and afterwards nothing
 * can be created. If there is no such Role, or we may not read it, nothing has an owner.
 */
#pragma once

#include "kube/client.h"

struct owner;

/* `namespace` is borrowed. */
struct owner *owner_watch(struct kube_client *client, const char *namespace);
void owner_free(struct owner *owner);

/*
 * The JSON of `ownerReferences` for a new object, valid until the loop's next turn; or NULL. This
 * function and the others take a NULL owner.
 */
const char *owner_references(const struct owner *owner);

/* Whether the Role has just been deleted, so the garbage collector takes whatever we create. */
bool owner_has_gone(const struct owner *owner);

/*
 * If this stored object has no owner, gives it ours as soon as that is known. It may have been made
 * by an earlier release, or before we had read the Role. Call it with each version that is seen.
 */
void owner_adopt(struct owner *owner, enum resource resource, const struct slice *object);
