/*
 * The rule set isn't final while a policy may be about to join it: one that awaits the API server's
 * verdict or its stored generation, or one that has just been deleted, perhaps only to be replaced.
 * Acting in such a policy's place would only be undone, so a change waits if that policy might yet
 * outrank it.
 */
#pragma once

#include "controller/reconciler/assessment.h"
#include "engine/record/record.h"

/* A patch of a pod, or the start of a rollout. */
struct change {
    VECTOR(const struct policy *) policies; /* those that call for it, in order */
    const struct record *before, *after;    /* the pod's; NULL for a rollout */
};

/* Whether the change has to wait. If so, the object is assessed again when it may not have to. */
bool provisional_holds_back(struct assessment *assessment, const struct change *change);

/* Call it when a policy is deleted, before anything is assessed without it. */
void provisional_note_deletion(struct reconciler *reconciler, struct text name);

void provisional_cleanup(struct reconciler *reconciler);
