/*
 * Patches of pods and workloads: a few at a time, one at a time for each object, and never twice
 * from the same cached version. Failures back off.
 */
#pragma once

#include "controller/reconciler/assessment.h"

/*
 * Gets the object as the server stored it; of a pod, only the metadata. Returns NULL if that is as
 * intended, or else why the write counts as failed. `details` is what write_send() was given.
 */
typedef const char *write_done(struct reconciler *reconciler, struct tracked *tracked,
                               const struct slice *stored, void *details);

bool writes_have_room(const struct reconciler *reconciler);
bool writes_are_under_way(const struct reconciler *reconciler);

/* Whether a write may have taken effect that the cache doesn't show yet. */
bool write_is_outstanding(const struct assessment *assessment);

/* Whether the cache has moved on while a write is in flight. The reply then queues the object. */
bool write_is_overtaken(const struct tracked *tracked);

bool write_has_failed(const struct tracked *tracked);

/*
 * Why, as the policies behind the patch in hand are told; or NULL. A failure of a tenant's patch
 * counts only against a tenant's, here and in write_allowed().
 */
const char *write_failure(const struct assessment *assessment);

/* Whether a write may be sent now. If not, the object is assessed again when one may. */
bool write_allowed(struct assessment *assessment);

/* Sends the edits of `object`'s metadata. Takes over `arena`, in which `details` lives. */
void write_send(struct assessment *assessment, struct slice *object, write_done *done,
                void *details, struct arena *arena);

/* The object has nothing to be written, so its failures are forgotten. */
void write_not_needed(struct assessment *assessment);

/* The object is going. A write in flight is left to end by itself, which saves its connection. */
void write_abandon(struct tracked *tracked);

/* Cancels the writes in flight. Objects must have abandoned them first. */
void writes_cleanup(struct reconciler *reconciler);
