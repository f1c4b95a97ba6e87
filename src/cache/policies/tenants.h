/*
 * Watches the tenants' policies, and decides which have a place and when each edit is taken in.
 * Compiling takes the thread that answers reviews, so a namespace whose edits are many or costly
 * has to rest, and of those that come meanwhile only the last is passed on.
 */
#pragma once

#include "kube/informer.h"

struct tenants;

/* Why a tenant's policy isn't even compiled. */
enum dormancy {
    DORMANCY_NONE,
    DORMANCY_TENANTS_OFF,
    DORMANCY_NAMESPACE_EXCLUDED,
    DORMANCY_TOO_MANY,
};

struct tenants_options {
    bool is_on;
    bool (*covers)(void *context, struct text namespace);
    /* A dormant policy comes with a spec that has no rules. */
    void (*seen)(void *context, const struct slice *resource, enum dormancy dormancy);
    void (*deleted)(void *context, struct text name);
    /* tenants_are_loaded(), or the informer's health, may have a new answer. */
    void (*health_changed)(void *context);
    void *context;
};

struct tenants *tenants_watch(struct kube_client *client, const struct tenants_options *options);
void tenants_free(struct tenants *tenants);

/* True from when all have first been passed on, or have proved to be out of our reach. */
bool tenants_are_loaded(const struct tenants *tenants);

/* Whether the policy of this NAMESPACE/NAME exists, though it may not have been passed on yet. */
bool tenants_have(const struct tenants *tenants, struct text name, struct text uid);

bool tenants_must_wait(const struct tenants *tenants, struct text namespace);

const struct informer *tenants_informer(const struct tenants *tenants);
