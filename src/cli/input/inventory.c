#include "cli/input/inventory.h"

#include "cache/cache.h"
#include "cache/projection.h"

static char *key_of(enum resource resource, struct text namespace, struct text name)
{
    struct text scope = resources[resource].namespaced ? namespace : NO_TEXT;

    return xasprintf("%s/%.*s/%.*s", resources[resource].plural, TEXT_ARGS(scope), TEXT_ARGS(name));
}

bool inventory_keeps(enum resource resource)
{
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++)
        if (kind != FACT_POLICY && fact_resource(kind) == resource)
            return true;
    return false;
}

void inventory_add(struct inventory *inventory, enum resource resource, struct text namespace,
                   const struct slice *object)
{
    AUTO_FREE char *key = key_of(resource, namespace, slice_string_at(object, "metadata.name"));
    AUTO(projection) projection = {0};

    if (!project(&projection, resource, DETAIL_BRIEF, object))
        return;
    struct text json = arena_copy(&inventory->arena, buffer_text(&projection.json));
    map_insert(&inventory->objects, text_of(key))->value = (char *)json.data;
    if (resource == RESOURCE_STORAGE_CLASS)
        inventory->default_class = better_default_class(inventory->default_class,
                                                        slice_parse(&inventory->arena, json, NULL));
}

bool inventory_has(const struct inventory *inventory, enum resource resource, struct text namespace,
                   struct text name)
{
    AUTO_FREE char *key = key_of(resource, namespace, name);

    return map_get(&inventory->objects, text_of(key));
}

static void add_listed(void *inventory, enum resource resource, struct slice *object)
{
    inventory_add(inventory, resource, slice_string_at(object, "metadata.namespace"), object);
}

static bool list(struct inventory *inventory, enum resource resource, struct error **error)
{
    struct text namespace = resources[resource].namespaced ? inventory->namespace : NO_TEXT;

    inventory->listings[resource].tried = true;
    inventory->listings[resource].complete =
        live_list(inventory->live, resource, namespace, add_listed, inventory, error);
    return inventory->listings[resource].complete;
}

/* Someone who may not list a kind, such as namespaces, may still be able to get their own. */
static bool fetch(struct inventory *inventory, const struct fact_query *query, struct text key,
                  struct error **error)
{
    enum resource resource = fact_resource(query->kind);
    AUTO(error) *failure = NULL;
    AUTO(arena) arena = {0};

    if (!inventory->live || inventory->listings[resource].complete ||
        map_find(&inventory->objects, key))
        return true;
    if (query->kind == FACT_DEFAULT_CLASS)
        return list(inventory, resource, error);
    if (inventory->lists && !inventory->listings[resource].tried && list(inventory, resource, NULL))
        return true;
    struct text namespace = resources[resource].namespaced ? query->namespace : NO_TEXT;
    const struct slice *object =
        live_get(inventory->live, resource, namespace, query->name, &arena, &failure);
    if (object)
        inventory_add(inventory, resource, namespace, object);
    else if (inventory->live->status == KUBE_NOT_FOUND)
        map_insert(&inventory->objects, key);
    else
        return error_set(error, "%s", failure->message);
    return true;
}

static void read_object(const struct inventory *inventory, struct text key, struct arena *arena,
                        struct fact *fact)
{
    const char *json = map_get(&inventory->objects, key);
    const struct slice *object = json ? slice_parse(arena, text_of(json), NULL) : NULL;
    struct text uid = slice_string_at(object, "metadata.uid");

    if (fact->query.kind == FACT_DEFAULT_CLASS)
        object = inventory->default_class;
    /* A manifest has no uid yet. */
    if (uid.length && fact->query.uid.length && !text_equal(uid, fact->query.uid))
        object = NULL;
    fact->object = object;
    fact->state = object ? FACT_FOUND : FACT_ABSENT;
}

static void find_fact(void *context, struct arena *arena, struct fact *fact)
{
    struct inventory *inventory = context;
    const struct fact_query *query = &fact->query;
    AUTO(error) *error = NULL;

    /* What a policy that is gone already has written is no part of the change in hand. */
    if (query->kind == FACT_POLICY) {
        bool removed = inventory->removals && texts_contain(inventory->removals, query->name);
        fact->state = removed ? FACT_ABSENT : FACT_FOUND;
        return;
    }
    AUTO_FREE char *key = key_of(fact_resource(query->kind), query->namespace, query->name);
    if (fetch(inventory, query, text_of(key), &error)) {
        read_object(inventory, text_of(key), arena, fact);
        return;
    }
    fact->state = FACT_FAILED;
    fact->failure = arena_copy(arena, text_of(error->message));
    if (!inventory->failure)
        inventory->failure = MOVE(error);
}

struct engine command_engine(const struct settings *settings, const struct ruleset *rules,
                             struct inventory *inventory)
{
    const struct cache_options *options = &settings->operator;

    return (struct engine){.rules = rules,
                           .facts = {find_fact, inventory},
                           .default_pod_security = options->default_pod_security,
                           .kubernetes = NEWEST_KUBERNETES};
}

void inventory_cleanup(struct inventory *inventory)
{
    error_free(inventory->failure);
    map_cleanup(&inventory->objects);
    arena_cleanup(&inventory->arena);
}
