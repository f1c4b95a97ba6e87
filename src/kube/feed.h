/* One namespace's share of an informer: list in pages, watch from there, and recover. */
#pragma once

#include "kube/client.h"

struct feed;

/*
 * Objects are valid during the call, and may lack `kind` and `apiVersion`. A handler must not free
 * or restart its own informer.
 *
 * A list covers `namespace`, or everything if that is absent. An object there that wasn't seen
 * between `list_started` and `list_finished` has been deleted. A list that fails may start again,
 * or repeat objects. An object that the slicer refuses counts as deleted, and `deleted` then gets
 * only the strings and numbers of its metadata.
 */
struct informer_handler {
    void (*list_started)(void *context, struct text namespace);
    void (*list_finished)(void *context, struct text namespace);
    void (*seen)(void *context, const struct slice *object);
    void (*deleted)(void *context, const struct slice *object);
    /* Optional: informer_failure() or informer_denied() has a new answer. */
    void (*health_changed)(void *context);
    /* Optional: the server answers again after a watch ended early, so it may be a new one. */
    void (*reconnected)(void *context);
};

/* What the feeds of one informer have in common. It outlives them. */
struct feed_source {
    struct kube_client *client;
    enum resource resource;
    char *field_selector;
    bool metadata_only, optional;
    struct informer_handler handler;
    void *context;
    /* Some feed's `failure`, `serious` or `denied` has changed. */
    void (*health_changed)(struct feed_source *source);
};

struct feed_health {
    bool synced;
    char *failure;
    bool serious; /* the failure leaves us with nothing, needs a person, or has lasted */
    bool denied;  /* an optional resource was refused, and hasn't been read since */
    double last_heard;
};

/* `namespace` is copied, and absent for all of them. */
struct feed *feed_start(struct feed_source *source, struct text namespace);

void feed_restart(struct feed *feed);
const struct feed_health *feed_health(const struct feed *feed);
void feed_free(struct feed *feed);
