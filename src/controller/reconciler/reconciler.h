/* The leader's work on what already exists: the controllers `pods`, `workloads` and `status`. */
#pragma once

#include "cache/cache.h"
#include "controller/reconciler/options.h"

struct reconciler;

/* Start it on gaining the lead, and free it on losing it. It waits for the cache by itself. */
struct reconciler *reconciler_start(struct cache *cache, const struct reconciler_options *options);

/* Tells it that registration_problem() may have a new answer. */
void reconciler_registration_changed(struct reconciler *reconciler);

/* Cancels its writes, and lets go of the stores that it needed. */
void reconciler_free(struct reconciler *reconciler);
