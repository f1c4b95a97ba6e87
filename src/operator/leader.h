/* The work that only one replica does, and the election that decides which. */
#pragma once

#include "controller/webhook_config/webhook_config.h"
#include "operator/settings.h"

struct leader;

/* Borrows everything. `registration` is NULL if that controller is off. */
struct leader *leader_start(const struct operator_settings *settings, struct cache *cache,
                            struct webhook_config *registration, struct owner *owner);

void leader_registration_changed(struct leader *leader);

/* Stops the work and then frees the Lease. `done` may be called at once. */
void leader_resign(struct leader *leader, void (*done)(void *context), void *context);

void leader_free(struct leader *leader);
