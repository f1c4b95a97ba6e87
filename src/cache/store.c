#include "cache/store.h"

#include "base/system.h"

#include <stdio.h>

struct store {
    struct store_options options;
    struct informer *informer;
    struct extras extras;
    struct arena extras_arena;
    struct map objects;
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
    const char *slash = strchr(object->entry->key, '/');

    return slash ? (struct text){object->entry->key, (size_t)(slash - object->entry->key)}
                 : NO_TEXT;
}

struct text stored_object_name(const struct stored_object *object)
{
    struct text namespace = stored_object_namespace(object);

    return text_from(map_key(object->entry), namespace.data ? namespace.length + 1 : 0);
}

struct stored_object *store_find(const struct store *store, struct text namespace, struct text name)
{
    AUTO(buffer) key = {0};

    if (!store)
        return NULL;
    write_key(&key, namespace, name);
    return map_get(&store->objects, buffer_text(&key));
}

static struct text uid_of(const struct stored_object *object)
{
    return text_of((const char *)&object->parts[object->part_count]);
}

static void write_object(struct buffer *json, const struct stored_object *object)
{
    struct text uid = uid_of(object);

    project_identity(json, (struct object_identity){stored_object_namespace(object),
                                                    stored_object_name(object), uid,
                                                    text_of(uid.data + uid.length + 1)});
    for (size_t i = 0; i < object->part_count; i++)
        rope_write(json, object->parts[i]);
}

struct slice *stored_object_read(const struct stored_object *object, struct arena *arena)
{
    AUTO(buffer) json = {0};

    write_object(&json, object);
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
        write_object(&json, neighbours->items[i]);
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
    for (; place && strcmp(object->entry->key, neighbours->items[place - 1]->entry->key) < 0;
         place--)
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

static void remove_object(struct store *store, struct stored_object *object)
{
    if (!object)
        return;
    notify(store, object, OBJECT_DELETED);
    if (store->options.by_namespace)
        leave_neighbours(store, object);
    for (size_t i = 0; i < object->part_count; i++)
        rope_release(store->options.pool, object->parts[i]);
    map_remove(&store->objects, object->entry);
    free(object->resource_version);
    free(object);
}

static struct stored_object *add_object(struct store *store, struct object_identity identity,
                                        size_t part_count)
{
    size_t tail_size = identity.uid.length + 1 + identity.created.length + 1;
    struct stored_object *object =
        xcalloc(1, sizeof(*object) + part_count * sizeof(struct rope *) + tail_size);
    AUTO(buffer) key = {0};

    snprintf((char *)&object->parts[part_count], tail_size, "%.*s%c%.*s", TEXT_ARGS(identity.uid),
             '\0', TEXT_ARGS(identity.created));
    write_key(&key, identity.namespace, identity.name);
    object->part_count = (unsigned char)part_count;
    object->entry = map_insert(&store->objects, buffer_text(&key));
    object->entry->value = object;
    if (store->options.by_namespace)
        join_neighbours(store, object);
    return object;
}

static enum object_change update_parts(struct store *store, struct stored_object *object,
                                       const struct projection *projection)
{
    enum object_change change = OBJECT_TOUCHED;

    for (size_t i = 0; i < object->part_count; i++) {
        struct rope *part = projection_intern(projection, i, store->options.pool);
        if (part != object->parts[i] && change == OBJECT_TOUCHED)
            change = i ? OBJECT_CHANGED_IN_PART : OBJECT_CHANGED;
        rope_release(store->options.pool, object->parts[i]);
        object->parts[i] = part;
    }
    return change;
}

static void on_seen(void *context, const struct slice *seen)
{
    struct store *store = context;
    const struct store_options *options = &store->options;
    struct object_identity identity = identity_of(options->resource, seen);
    struct text version = slice_string_at(seen, "metadata.resourceVersion");
    AUTO(projection) projection = {0};

    if (identity.namespace.length && !options->covers(options->context, identity.namespace))
        return;
    struct stored_object *object = store_find(store, identity.namespace, identity.name);
    bool kept = project(&projection, options->resource, options->detail, &store->extras, seen);
    if (object && (!kept || !text_equal(uid_of(object), identity.uid)))
        remove_object(store, MOVE(object));
    if (!kept)
        return;
    if (!object)
        object = add_object(store, identity, projection.part_count);
    object->unseen = false;
    enum object_change change = update_parts(store, object, &projection);
    if (change == OBJECT_TOUCHED && text_is(version, object->resource_version))
        return;
    free(object->resource_version);
    object->resource_version = text_copy(version);
    notify(store, object, change);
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
        struct stored_object *object = entry->value;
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
        struct stored_object *object = entry->value;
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
        remove_object(store, entry->value);
    map_cleanup(&store->objects);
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
