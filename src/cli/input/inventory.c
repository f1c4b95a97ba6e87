#include "cli/input/inventory.h"

#include "cache/cache.h"
#include "cache/projection.h"
#include "cli/terminal/terminal.h"
#include "json/draft.h"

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

static struct texts *limit_ranges_in(struct inventory *inventory, struct text namespace)
{
    struct map_entry *entry = map_insert(&inventory->limit_ranges, namespace);

    if (!entry->value)
        entry->value = ARENA_NEW(&inventory->arena, texts);
    return entry->value;
}

void inventory_add(struct inventory *inventory, enum resource resource, struct text namespace,
                   const struct slice *object)
{
    AUTO_FREE char *key = key_of(resource, namespace, slice_string_at(object, "metadata.name"));
    AUTO(projection) projection = {0};

    if (!project(&projection, resource, DETAIL_BRIEF, &all_extras, object))
        return;
    struct text json = arena_copy(&inventory->arena, buffer_text(&projection.json));
    struct map_entry *entry = map_insert(&inventory->objects, text_of(key));
    if (resource == RESOURCE_LIMIT_RANGE && !entry->value)
        VECTOR_PUSH(&inventory->arena, limit_ranges_in(inventory, namespace), map_key(entry));
    entry->value = (char *)json.data;
    if (resource == RESOURCE_STORAGE_CLASS)
        inventory->default_class = better_default_class(inventory->default_class,
                                                        slice_parse(&inventory->arena, json, NULL));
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
        live_list(&inventory->cluster->live, resource, namespace, add_listed, inventory, error);
    return inventory->listings[resource].complete;
}

static bool fetch_limit_ranges(struct inventory *inventory, struct text namespace,
                               struct error **error)
{
    return map_find(&inventory->limit_ranges, namespace) ||
           (live_list(&inventory->cluster->live, RESOURCE_LIMIT_RANGE, namespace, add_listed,
                      inventory, error) &&
            limit_ranges_in(inventory, namespace));
}

static bool get(struct inventory *inventory, enum resource resource, struct text namespace,
                struct text name, struct error **error)
{
    struct live *live = &inventory->cluster->live;
    struct text scope = resources[resource].namespaced ? namespace : NO_TEXT;
    AUTO_FREE char *key = key_of(resource, namespace, name);
    AUTO(error) *failure = NULL;
    AUTO(arena) arena = {0};
    const struct slice *object = live_get(live, resource, scope, name, &arena, &failure);

    if (object)
        inventory_add(inventory, resource, scope, object);
    else if (live->status == KUBE_NOT_FOUND)
        map_insert(&inventory->objects, text_of(key));
    else
        return error_set(error, "%s", failure->message);
    return true;
}

/* Someone who may not list a kind, such as namespaces, may still be able to get their own. */
static bool fetch(struct inventory *inventory, const struct fact_query *query, struct text key,
                  struct error **error)
{
    enum resource resource = fact_resource(query->kind);

    if (inventory->listings[resource].complete || map_find(&inventory->objects, key))
        return true;
    /* A cluster's classes seldom stand beside the manifests that name them. */
    if (!inventory->cluster)
        return query->kind != FACT_RUNTIME_CLASS ||
               error_set(error, "it isn't among the manifests");
    if (map_find(&inventory->refusals, key))
        return error_set(error, "%s", (const char *)map_get(&inventory->refusals, key));
    if (query->kind == FACT_DEFAULT_CLASS)
        return list(inventory, resource, error);
    if (inventory->lists && !inventory->listings[resource].tried && list(inventory, resource, NULL))
        return true;
    if (query->kind == FACT_LIMIT_RANGES)
        return fetch_limit_ranges(inventory, query->namespace, error);
    return get(inventory, resource, query->namespace, query->name, error);
}

bool inventory_has(struct inventory *inventory, enum resource resource, struct text namespace,
                   struct text name)
{
    AUTO_FREE char *key = key_of(resource, namespace, name);

    if (inventory->cluster && !map_find(&inventory->objects, text_of(key)))
        get(inventory, resource, namespace, name, NULL);
    return map_get(&inventory->objects, text_of(key));
}

static const struct slice *read_limit_ranges(const struct inventory *inventory,
                                             struct text namespace, struct arena *arena)
{
    const struct texts *keys = map_get(&inventory->limit_ranges, namespace);
    struct slice *ranges = slice_copy(arena, DRAFT_EMPTY(SLICE_ARRAY));
    struct draft draft = {.arena = arena};

    for (size_t i = 0; keys && i < keys->count; i++)
        draft_append(&draft, ranges,
                     slice_constant(arena, map_get(&inventory->objects, keys->items[i])));
    return ranges;
}

static void read_object(const struct inventory *inventory, struct text key, struct arena *arena,
                        struct fact *fact)
{
    const char *json = map_get(&inventory->objects, key);
    const struct slice *object = json ? slice_parse(arena, text_of(json), NULL) : NULL;
    struct text uid = slice_string_at(object, "metadata.uid");

    if (fact->query.kind == FACT_DEFAULT_CLASS)
        object = inventory->default_class;
    if (fact->query.kind == FACT_LIMIT_RANGES)
        object = read_limit_ranges(inventory, fact->query.namespace, arena);
    /* A manifest has no uid yet. */
    if (uid.length && fact->query.uid.length && !text_equal(uid, fact->query.uid))
        object = NULL;
    fact->object = object;
    fact->state = object ? FACT_FOUND : FACT_ABSENT;
}

/* A tenant may read no node, and no tenant's policy may make a command fail for somebody else. */
static bool is_only_for_tenants(const struct inventory *inventory, enum fact_kind kind)
{
    return inventory->cluster->policies.clusters_are_hidden ||
           (inventory->tenants_facts & ~inventory->clusters_facts & 1U << kind);
}

/* We do without some facts that the user may not read, and that is said once. */
static void note_failure(struct inventory *inventory, enum fact_kind kind, struct text key,
                         const struct error *error)
{
    enum resource resource = fact_resource(kind);

    if (!inventory->cluster || map_find(&inventory->refusals, key))
        return;
    if (inventory->cluster->live.status != KUBE_FORBIDDEN ||
        !(fact_is_optional(kind) || is_only_for_tenants(inventory, kind))) {
        if (!inventory->failure)
            error_format(&inventory->failure, "%s", error->message);
        return;
    }
    map_insert(&inventory->refusals, key)->value =
        (char *)arena_copy(&inventory->arena, text_of(error->message)).data;
    if (!inventory->listings[resource].refused)
        print_line(stderr, STYLE_PLAIN, "Note: you may not read %s, so %s",
                   resources[resource].plural,
                   fact_is_optional(kind) ? "rules aren't checked against them"
                                          : "what rules make of them doesn't show");
    inventory->is_partial |= !fact_is_optional(kind);
    inventory->listings[resource].refused = true;
}

/* Without a cluster, or the right to list its kind, nothing tells that it has been deleted. */
static enum fact_state state_of_policy(struct cluster *cluster, struct text name)
{
    if (!cluster)
        return FACT_FOUND;
    cluster->has_met_a_tenant |= scope_of(name).data != NULL;
    return live_policies_hide(&cluster->policies, name) ||
                   live_policies_find(&cluster->policies, name)
               ? FACT_FOUND
               : FACT_ABSENT;
}

static void find_fact(void *context, struct arena *arena, struct fact *fact)
{
    struct inventory *inventory = context;
    const struct fact_query *query = &fact->query;
    AUTO(error) *error = NULL;

    if (query->kind == FACT_POLICY) {
        fact->state = state_of_policy(inventory->cluster, query->name);
        return;
    }
    AUTO_FREE char *key = key_of(fact_resource(query->kind), query->namespace, query->name);
    if (fetch(inventory, query, text_of(key), &error)) {
        read_object(inventory, text_of(key), arena, fact);
        return;
    }
    fact->state = FACT_FAILED;
    fact->failure = arena_copy(arena, text_of(error->message));
    note_failure(inventory, query->kind, text_of(key), error);
}

struct engine command_engine(const struct settings *settings, const struct ruleset *rules,
                             struct inventory *inventory)
{
    const struct cache_options *options = &settings->operator;

    MAP_EACH(entry, &rules->by_name) {
        const struct policy *policy = entry->value;
        *(is_tenants(policy) ? &inventory->tenants_facts : &inventory->clusters_facts) |=
            policy->needs.facts;
    }
    return (struct engine){.rules = rules,
                           .facts = {find_fact, inventory},
                           .default_pod_security = options->default_pod_security,
                           .tenancy = options->tenancy,
                           .kubernetes = settings->kubernetes ?: NEWEST_KUBERNETES};
}

void inventory_cleanup(struct inventory *inventory)
{
    error_free(inventory->failure);
    map_cleanup(&inventory->objects);
    map_cleanup(&inventory->limit_ranges);
    map_cleanup(&inventory->given_namespaces);
    map_cleanup(&inventory->refusals);
    arena_cleanup(&inventory->arena);
}
