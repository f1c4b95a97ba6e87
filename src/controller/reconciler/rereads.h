/*
 * Reads pods from the API server whose text the cache has shed (see cache/store.h), and queues
 * them. Where a namespace lacks many, its pods are listed. Each request is under the rate limit.
 */
#pragma once

#include "controller/reconciler/state.h"

/* Starts the reads that are due, for the pods in STAGE_UNREAD. */
void rereads_start(struct reconciler *reconciler);

/* For a pod whose turn to be written has come. The read takes that turn, and hands it on. */
void reread_for_write(struct reconciler *reconciler, struct tracked *pod);

/* Cancels them all. */
void rereads_cleanup(struct reconciler *reconciler);
