/*
 * One resource's objects, kept current by an informer, as interned bytes of just what we read.
 *
 * Pods that are large and unlike all others would take most of the memory. So once the stores have
 * more than a kilobyte for each pod, such a pod sheds its text, and only a digest tells whether it
 * changes. Whoever wants to read it must fetch it, and restore it.
 */
#pragma once

#include "base/rope.h"
#include "base/stencil.h"
#include "cache/projection.h"
#include "kube/informer.h"

struct store;

/*
 * Stays at its address until OBJECT_DELETED. An object that is recreated is deleted first. There is
 * one for every pod in the cluster, so it has to stay small.
 */
struct stored_object {
    struct stenciled stamps; /* its uid, creation time and resourceVersion */
    bool unseen;             /* by the list that is under way */
    bool is_pinned;          /* see store_put_away() */
    unsigned char part_count;
    struct rope *parts[PROJECTION_MOST_PARTS];
    /* Its key is "NAMESPACE/NAME", or "NAME". Its value is the reconciler's, to set and to free. */
    struct map_entry entry;
};

static inline struct stored_object *stored_object_of(struct map_entry *entry)
{
    return entry ? CONTAINER_OF(entry, struct stored_object, entry) : NULL;
}

enum object_change {
    OBJECT_CHANGED,         /* or new */
    OBJECT_CHANGED_IN_PART, /* but not in its first, and so in nothing that facts are drawn from */
    OBJECT_TOUCHED,         /* a new version that differs in nothing we keep, such as a heartbeat */
    OBJECT_DELETED,         /* or finished, or its store is being freed; it is still readable */
};

struct store_options {
    enum resource resource;
    enum detail detail;
    const struct texts *namespaces;
    bool optional;          /* see informer_denied() */
    bool by_namespace;      /* for store_read_namespace() */
    struct rope_pool *pool; /* stores share one, since pods repeat their workloads' templates */
    /* Objects in other namespaces aren't kept. */
    bool (*covers)(void *context, struct text namespace);
    void (*object_changed)(void *context, enum resource resource, struct stored_object *object,
                           enum object_change change);
    /* It has finished a list, or has begun or ceased to fail or to be denied. */
    void (*health_changed)(void *context, enum resource resource);
    void *context;
};

struct store *store_new(struct kube_client *client, const struct store_options *options);
void store_free(struct store *store);

/* Lists again if the level is new. Until that ends, the store isn't synced. */
void store_set_detail(struct store *store, enum detail detail);

/* The same for its extras, of which it takes a copy. It starts with none. */
void store_set_extras(struct store *store, const struct extras *extras);

/* These take NULL, for a store that isn't running. */
bool store_synced(const struct store *store);
const char *store_failure(const struct store *store);
bool store_denied(const struct store *store);

/* Whether it has finished its list, or there is no use in waiting for that. */
static inline bool store_has_answered(const struct store *store)
{
    return store_synced(store) || store_failure(store) || store_denied(store);
}

struct stored_object *store_find(const struct store *store, struct text namespace,
                                 struct text name);

/* Its entries are for stored_object_of(). */
const struct map *store_objects(const struct store *store);
double store_last_heard(const struct store *store);

/* A copy to read or edit. It has no resourceVersion, `kind` or `apiVersion`. Not if it's shed. */
struct slice *store_read(const struct store *store, const struct stored_object *object,
                         struct arena *arena);

/* An array of such copies, in order of name, from a store that is kept `by_namespace`. */
struct slice *store_read_namespace(const struct store *store, struct text namespace,
                                   struct arena *arena);

bool stored_object_is_shed(const struct stored_object *object);

/*
 * A pod keeps its text from when a synced store sees it change, or it is restored, until this call.
 * Other objects always do.
 */
void store_put_away(struct store *store, struct stored_object *object);

/* Gives it its text back. False if `fresh` is a change that the watch has yet to bring. */
bool store_restore(struct store *store, struct stored_object *object, const struct slice *fresh);

struct text stored_object_version(const struct stored_object *object, struct arena *arena);

/* Absent for a cluster-scoped object. */
struct text stored_object_namespace(const struct stored_object *object);
struct text stored_object_name(const struct stored_object *object);
