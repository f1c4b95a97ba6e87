/* Lists a resource and then watches it, for as long as it takes. It keeps no objects itself. */
#pragma once

#include "base/vector.h"
#include "kube/feed.h"

struct informer;

/* Everything is copied. */
struct informer_options {
    enum resource resource;
    const struct texts *namespaces; /* of a namespaced resource; NULL or empty for all */
    const char *field_selector;     /* not yet escaped */
    bool metadata_only;
    bool optional; /* its user can do without: see informer_denied() */
};

struct informer *informer_start(struct kube_client *client, const struct informer_options *options,
                                const struct informer_handler *handler, void *context);

/* Drops what it is doing and lists again. It isn't synced until that has finished. */
void informer_restart(struct informer *informer);

/* Whether the first list has finished. Already true during the `list_finished` that makes it so. */
bool informer_synced(const struct informer *informer);

/*
 * Why the last list or watch failed, in the server's words if it answered. NULL while all is well.
 * Once synced, an outage or an overload shows only when it has lasted for the client's timeout, so
 * that what we report doesn't flap. It is logged at once.
 */
const char *informer_failure(const struct informer *informer);

/*
 * Whether the server has refused an optional resource, or lacks it. The informer then keeps trying,
 * but slowly, and has no failure and logs nothing until it has succeeded.
 */
bool informer_denied(const struct informer *informer);

/* clock_monotonic() when the server last showed that we were current. */
double informer_last_heard(const struct informer *informer);

void informer_free(struct informer *informer);
