#include "cache/store.h"

#include "base/system.h"

#include <sys/param.h>

enum {
    /* Nothing is shed while the pool is within either of these. */
    BYTES_ALWAYS_KEPT = 1024 * 1024,
    BYTES_KEPT_FOR_A_POD = 1024,
    /* Nor is a part that takes no more than this for each pod that has it. */
    LARGEST_KEPT_SHARE = 768,
};

struct store {
    struct store_options options;
    struct informer *informer;
    struct extras extras;
    struct arena extras_arena;
    struct map objects;
    struct map stencils;
    struct map namespaces; /* with `by_namespace`: from their names to `struct neighbours` */
};

/* The objects of one namespace, in order of name. */
struct neighbours {
    VECTOR_FIELDS(struct stored_object *);
};

static void write_key(struct buffer *key, struct text namespace, struct text name)
{
    if (namespace.length) {
        buffer_add_text(key, namespace);
        buffer_add_byte(key, '/');
    }
    buffer_add_text(key, name);
}

struct text stored_object_namespace(const struct stored_object *object)
{
    const char *slash = strchr(object->entry.key, '/');

    return slash ? (struct text){object->entry.key, (size_t)(slash - object->entry.key)} : NO_TEXT;
}

struct text stored_object_name(const struct stored_object *object)
{
    struct text namespace = stored_object_namespace(object);

    return text_from(map_key(&object->entry), namespace.data ? namespace.length + 1 : 0);
}

struct stored_object *store_find(const struct store *store, struct text namespace, struct text name)
{
    AUTO(buffer) key = {0};

    if (!store)
        return NULL;
    write_key(&key, namespace, name);
    return stored_object_of(map_find(&store->objects, buffer_text(&key)));
}

struct stamps {
    struct text uid, created, version;
};

static struct stamps stamps_of(const struct stored_object *object, struct buffer *room)
{
    struct stamps stamps = {0};

    stenciled_write(room, &object->stamps);
    stamps.version = buffer_text(room);
    text_split(&stamps.version, '\0', &stamps.uid);
    text_split(&stamps.version, '\0', &stamps.created);
    return stamps;
}

/* False if they are as before. */
static bool set_stamps(struct store *store, struct stored_object *object, struct stamps stamps)
{
    AUTO(buffer) text = {0};

    buffer_add_text(&text, stamps.uid);
    buffer_add_byte(&text, '\0');
    buffer_add_text(&text, stamps.created);
    buffer_add_byte(&text, '\0');
    buffer_add_text(&text, stamps.version);
    return stenciled_set(&object->stamps, &store->stencils, buffer_text(&text));
}

static bool has_uid(const struct stored_object *object, struct text uid)
{
    AUTO(buffer) room = {0};

    return text_equal(stamps_of(object, &room).uid, uid);
}

struct text stored_object_version(const struct stored_object *object, struct arena *arena)
{
    AUTO(buffer) room = {0};

    return arena_copy(arena, stamps_of(object, &room).version);
}

static void write_object(struct buffer *json, const struct store *store,
                         const struct stored_object *object)
{
    AUTO(buffer) room = {0};
    const struct stamps stamps = stamps_of(object, &room);

    project_identity(json, (struct object_identity){stored_object_namespace(object),
                                                    stored_object_name(object), stamps.uid,
                                                    stamps.created});
    for (size_t i = 0; i < object->part_count; i++)
        rope_write(json, store->options.pool, object->parts[i]);
}

struct slice *store_read(const struct store *store, const struct stored_object *object,
                         struct arena *arena)
{
    AUTO(buffer) json = {0};

    write_object(&json, store, object);
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

struct slice *store_read_namespace(const struct store *store, struct text namespace,
                                   struct arena *arena)
{
    const struct neighbours *neighbours = map_get(&store->namespaces, namespace);
    AUTO(buffer) json = {0};

    buffer_add_byte(&json, '[');
    for (size_t i = 0; neighbours && i < neighbours->count; i++) {
        buffer_add(&json, i ? "," : "");
        write_object(&json, store, neighbours->items[i]);
    }
    buffer_add_byte(&json, ']');
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

static void join_neighbours(struct store *store, struct stored_object *object)
{
    struct map_entry *entry = map_insert(&store->namespaces, stored_object_namespace(object));

    if (!entry->value)
        entry->value = NEW(neighbours);
    struct neighbours *neighbours = entry->value;
    size_t place = neighbours->count;
    VECTOR_PUSH(NULL, neighbours, object);
    for (; place && strcmp(object->entry.key, neighbours->items[place - 1]->entry.key) < 0; place--)
        neighbours->items[place] = neighbours->items[place - 1];
    neighbours->items[place] = object;
}

static void leave_neighbours(struct store *store, const struct stored_object *object)
{
    struct map_entry *entry = map_find(&store->namespaces, stored_object_namespace(object));
    struct neighbours *neighbours = entry->value;
    size_t kept = 0;

    VECTOR_EACH(neighbour, neighbours)
        if (*neighbour != object)
            neighbours->items[kept++] = *neighbour;
    neighbours->count = kept;
    if (kept)
        return;
    free(neighbours->items);
    free(neighbours);
    map_remove(&store->namespaces, entry);
}

static void notify(struct store *store, struct stored_object *object, enum object_change change)
{
    store->options.object_changed(store->options.context, store->options.resource, object, change);
}

static void unpin_parts(struct stored_object *object)
{
    for (size_t i = 0; object->is_pinned && i < object->part_count; i++)
        rope_unpin(object->parts[i]);
    object->is_pinned = false;
}

bool stored_object_is_shed(const struct stored_object *object)
{
    for (size_t i = 0; i < object->part_count; i++)
        if (rope_is_shed(object->parts[i]))
            return true;
    return false;
}

void store_put_away(struct store *store, struct stored_object *object)
{
    struct rope_pool *pool = store->options.pool;

    if (store->options.resource != RESOURCE_POD || !object->is_pinned)
        return;
    unpin_parts(object);
    if (pool->bytes <= MAX(BYTES_ALWAYS_KEPT, store->objects.count * BYTES_KEPT_FOR_A_POD))
        return;
    for (size_t i = 0; i < object->part_count; i++)
        rope_shed_above(pool, object->parts[i], LARGEST_KEPT_SHARE);
}

static void remove_object(struct store *store, struct stored_object *object)
{
    if (!object)
        return;
    notify(store, object, OBJECT_DELETED);
    if (store->options.by_namespace)
        leave_neighbours(store, object);
    unpin_parts(object);
    for (size_t i = 0; i < object->part_count; i++)
        rope_release(store->options.pool, object->parts[i]);
    map_unlink(&store->objects, &object->entry);
    stenciled_release(&object->stamps, &store->stencils);
    free(object);
}

static struct stored_object *add_object(struct store *store, struct object_identity identity,
                                        size_t part_count)
{
    AUTO(buffer) key = {0};

    write_key(&key, identity.namespace, identity.name);
    struct stored_object *object = xcalloc(1, sizeof(*object) + key.length + 1);
    object->part_count = (unsigned char)part_count;
    map_link(&store->objects, &object->entry, buffer_text(&key));
    if (store->options.by_namespace)
        join_neighbours(store, object);
    return object;
}

/* The object is then in use. */
static enum object_change update_parts(struct store *store, struct stored_object *object,
                                       const struct projection *projection)
{
    enum object_change change = OBJECT_TOUCHED;

    unpin_parts(object);
    for (size_t i = 0; i < object->part_count; i++) {
        struct rope *part = rope_intern(store->options.pool, projection_part(projection, i));
        if (part != object->parts[i] && change == OBJECT_TOUCHED)
            change = i ? OBJECT_CHANGED_IN_PART : OBJECT_CHANGED;
        if (object->parts[i])
            rope_release(store->options.pool, object->parts[i]);
        object->parts[i] = part;
    }
    object->is_pinned = true;
    return change;
}

static bool project_for(const struct store *store, struct projection *projection,
                        const struct slice *object)
{
    return project(projection, store->options.resource, store->options.detail, &store->extras,
                   object);
}

static struct text version_of(const struct slice *object)
{
    return slice_string_at(object, "metadata.resourceVersion");
}

static void update_object(struct store *store, struct stored_object *object,
                          const struct projection *projection, struct stamps stamps)
{
    const bool was_pinned = object->is_pinned;
    const enum object_change change = update_parts(store, object, projection);

    object->unseen = false;
    /* Nobody reads a store before its list has ended, and it can't hold all of the list. */
    if (!store_synced(store) || (change == OBJECT_TOUCHED && !was_pinned))
        store_put_away(store, object);
    if (set_stamps(store, object, stamps) || change != OBJECT_TOUCHED)
        notify(store, object, change);
}

static void on_seen(void *context, const struct slice *seen)
{
    struct store *store = context;
    const struct store_options *options = &store->options;
    struct object_identity identity = identity_of(options->resource, seen);
    AUTO(projection) projection = {0};

    if (identity.namespace.length && !options->covers(options->context, identity.namespace))
        return;
    struct stored_object *object = store_find(store, identity.namespace, identity.name);
    bool kept = project_for(store, &projection, seen);
    if (object && (!kept || !has_uid(object, identity.uid)))
        remove_object(store, MOVE(object));
    if (kept)
        update_object(store, object ?: add_object(store, identity, projection.part_count),
                      &projection,
                      (struct stamps){identity.uid, identity.created, version_of(seen)});
}

static bool has_parts(const struct stored_object *object, const struct projection *projection)
{
    for (size_t i = 0; i < object->part_count; i++)
        if (!rope_is(object->parts[i], projection_part(projection, i)))
            return false;
    return true;
}

/* An upgraded API server gives the same version with new defaults, and sends no event. */
bool store_restore(struct store *store, struct stored_object *object, const struct slice *fresh)
{
    AUTO(projection) projection = {0};
    AUTO(arena) arena = {0};

    if (!store_synced(store) || !project_for(store, &projection, fresh) ||
        !(text_equal(version_of(fresh), stored_object_version(object, &arena)) ||
          has_parts(object, &projection)))
        return false;
    update_parts(store, object, &projection);
    return true;
}

static void on_deleted(void *context, const struct slice *object)
{
    remove_object(context, store_find(context, slice_string_at(object, "metadata.namespace"),
                                      slice_string_at(object, "metadata.name")));
}

static bool is_within(const struct stored_object *object, struct text namespace)
{
    return !namespace.length || text_equal(stored_object_namespace(object), namespace);
}

static void on_list_started(void *context, struct text namespace)
{
    struct store *store = context;

    MAP_EACH(entry, &store->objects) {
        struct stored_object *object = stored_object_of(entry);
        if (is_within(object, namespace))
            object->unseen = true;
    }
}

static void on_health_changed(void *context)
{
    const struct store *store = context;

    store->options.health_changed(store->options.context, store->options.resource);
}

static void on_list_finished(void *context, struct text namespace)
{
    struct store *store = context;

    MAP_EACH(entry, &store->objects) {
        struct stored_object *object = stored_object_of(entry);
        if (object->unseen && is_within(object, namespace))
            remove_object(store, object);
    }
    /* The list's buffers lie among long-lived objects, where free() alone gives nothing back. */
    system_trim_heap();
    on_health_changed(store);
}

struct store *store_new(struct kube_client *client, const struct store_options *options)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished,  on_seen,
                                                    on_deleted,      on_health_changed, NULL};
    struct store *store = NEW(store);
    struct informer_options watch = {
        .resource = options->resource,
        .namespaces = options->namespaces,
        .metadata_only =
            options->resource == RESOURCE_NODE || options->resource == RESOURCE_NAMESPACE,
        .optional = options->optional,
    };

    store->options = *options;
    store->informer = informer_start(client, &watch, &handler, store);
    return store;
}

void store_free(struct store *store)
{
    if (!store)
        return;
    informer_free(store->informer);
    MAP_EACH(entry, &store->objects)
        remove_object(store, stored_object_of(entry));
    map_cleanup(&store->objects);
    map_cleanup(&store->stencils);
    map_cleanup(&store->namespaces);
    arena_cleanup(&store->extras_arena);
    free(store);
}

void store_set_detail(struct store *store, enum detail detail)
{
    if (store->options.detail == detail)
        return;
    store->options.detail = detail;
    informer_restart(store->informer);
}

void store_set_extras(struct store *store, const struct extras *extras)
{
    if (extras_equal(&store->extras, extras))
        return;
    arena_cleanup(&store->extras_arena);
    store->extras = extras_copy(&store->extras_arena, extras);
    informer_restart(store->informer);
}

bool store_synced(const struct store *store)
{
    return store && informer_synced(store->informer);
}

const char *store_failure(const struct store *store)
{
    return store ? informer_failure(store->informer) : NULL;
}

bool store_denied(const struct store *store)
{
    return store && informer_denied(store->informer);
}

const struct map *store_objects(const struct store *store)
{
    return &store->objects;
}

double store_last_heard(const struct store *store)
{
    return informer_last_heard(store->informer);
}
