#include "cache/cache.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "kube/version.h"

struct cache {
    struct kube_client *client;
    struct cache_options options;
    struct policies *policies;
    struct cache_observer *observers;
    struct store *stores[RESOURCE_COUNT];
    struct rope_pool pool;
    enum detail needed[RESOURCE_COUNT];
    unsigned fact_kinds; /* those that policies need, and those that were asked for since */
    struct timer *follow_policies;
    unsigned tenants_needs_grown; /* as the rule set's, when it was last followed */
    struct version_tracker *version;
    bool ready;
    bool denial_logged[RESOURCE_COUNT]; /* outlasts a store, which policies may stop and start */
};

static struct metric cached_objects = {
    .name = "podmutator_cache_objects",
    .help = "Objects in each cache.",
    .type = METRIC_GAUGE,
    .labels = {"resource"},
};

static struct metric cache_age = {
    .name = "podmutator_cache_age_seconds",
    .help = "Time since the API server last showed that each cache was current.",
    .type = METRIC_GAUGE,
    .labels = {"resource"},
};

static void measure(enum resource resource, size_t objects, double last_heard)
{
    metric_set(&cached_objects, (double)objects, LABELS(resources[resource].plural));
    metric_set(&cache_age, clock_monotonic() - last_heard, LABELS(resources[resource].plural));
}

enum resource fact_resource(enum fact_kind kind)
{
    static const enum resource by_kind[FACT_KIND_COUNT] = {
        [FACT_NAMESPACE] = RESOURCE_NAMESPACE,
        [FACT_NODE] = RESOURCE_NODE,
        [FACT_CLAIM] = RESOURCE_CLAIM,
        [FACT_VOLUME] = RESOURCE_VOLUME,
        [FACT_STORAGE_CLASS] = RESOURCE_STORAGE_CLASS,
        [FACT_DEFAULT_CLASS] = RESOURCE_STORAGE_CLASS,
        [FACT_REPLICA_SET] = RESOURCE_REPLICA_SET,
        [FACT_REPLICATION_CONTROLLER] = RESOURCE_REPLICATION_CONTROLLER,
        [FACT_STATEFUL_SET] = RESOURCE_STATEFUL_SET,
        [FACT_DAEMON_SET] = RESOURCE_DAEMON_SET,
        [FACT_JOB] = RESOURCE_JOB,
        [FACT_DEPLOYMENT] = RESOURCE_DEPLOYMENT,
        [FACT_CRON_JOB] = RESOURCE_CRON_JOB,
        [FACT_LIMIT_RANGES] = RESOURCE_LIMIT_RANGE,
        [FACT_RUNTIME_CLASS] = RESOURCE_RUNTIME_CLASS,
        [FACT_POLICY] = RESOURCE_POLICY,
    };

    return by_kind[kind];
}

static void on_object_changed(void *context, enum resource resource, struct stored_object *object,
                              enum object_change change)
{
    const struct cache *cache = context;

    for (struct cache_observer *observer = cache->observers; observer; observer = observer->next)
        if (observer->object_changed)
            observer->object_changed(observer->context, resource, object, change);
}

static bool is_optional(enum resource resource)
{
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++)
        if (fact_resource(kind) == resource)
            return fact_is_optional(kind);
    return false;
}

static void log_denial(struct cache *cache, enum resource resource)
{
    const struct store *store = cache->stores[resource];
    const char *plural = resources[resource].plural;

    if (store_denied(store) && !cache->denial_logged[resource]) {
        AUTO_FREE char *permission = xasprintf("get, list and watch %s", plural);
        log_warn("a permission is missing, so rules aren't checked against these objects",
                 "resource", plural, "permission", permission);
        cache->denial_logged[resource] = true;
    } else if (cache->denial_logged[resource] && store_synced(store) && !store_denied(store)) {
        log_info("a missing permission has been granted", "resource", plural);
        cache->denial_logged[resource] = false;
    }
}

static void on_health_changed(void *context, enum resource resource)
{
    struct cache *cache = context;

    cache->ready |= policies_ready(cache->policies) && !version_tracker_awaited(cache->version);
    log_denial(cache, resource);
    for (struct cache_observer *observer = cache->observers; observer; observer = observer->next)
        if (observer->health_changed)
            observer->health_changed(observer->context, resource);
}

static void on_version_answered(void *context, bool is_new)
{
    struct cache *cache = context;

    for (struct cache_observer *observer = cache->observers; observer; observer = observer->next)
        if (is_new && observer->release_changed)
            observer->release_changed(observer->context);
    if (!cache->ready)
        on_health_changed(cache, RESOURCE_POLICY);
}

static void on_reconnected(void *context)
{
    version_tracker_refresh(((struct cache *)context)->version);
}

static void adjust_extras(const struct cache *cache, enum resource resource)
{
    AUTO(arena) arena = {0};

    if (!cache->stores[resource])
        return;
    struct extras extras = extras_of(&arena, cache_rules(cache), resource);
    store_set_extras(cache->stores[resource], &extras);
}

static void on_rules_changed(struct cache *cache, struct text policy)
{
    unsigned grown = cache_rules(cache)->tenants_needs_grown;

    if (scope_of(policy).data && grown == cache->tenants_needs_grown)
        return;
    cache->tenants_needs_grown = grown;
    /* At once, or a new rule would take what a store doesn't keep yet for what objects lack. */
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        adjust_extras(cache, resource);
    timer_ensure(cache->follow_policies, 0);
}

static void on_policy_changed(void *context, struct text name, enum policy_change change)
{
    struct cache *cache = context;

    if (change == POLICY_RULES_CHANGED)
        on_rules_changed(cache, name);
    if (!scope_of(name).data && !policies_find(cache->policies, name)) {
        AUTO_FREE char *deleted = text_copy(name);
        metrics_forget("policy", deleted);
    }
    for (struct cache_observer *observer = cache->observers; observer; observer = observer->next)
        if (observer->policy_changed)
            observer->policy_changed(observer->context, name, change);
}

static bool covers(void *context, struct text namespace)
{
    return cache_covers(context, namespace);
}

static enum detail needed_detail(const struct cache *cache, enum resource resource)
{
    enum detail detail = cache->needed[resource];

    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT && detail == DETAIL_NONE; kind++)
        if ((cache->fact_kinds & 1U << kind) && fact_resource(kind) == resource)
            detail = DETAIL_BRIEF;
    return detail;
}

static void adjust_store(struct cache *cache, enum resource resource)
{
    struct store **store = &cache->stores[resource];
    struct store_options options = {
        .resource = resource,
        .detail = needed_detail(cache, resource),
        .namespaces = &cache->options.watch_namespaces,
        .optional = is_optional(resource),
        .by_namespace = resource == RESOURCE_LIMIT_RANGE,
        .pool = &cache->pool,
        .covers = covers,
        .object_changed = on_object_changed,
        .health_changed = on_health_changed,
        .context = cache,
    };

    if (options.detail != DETAIL_NONE && *store) {
        store_set_detail(*store, options.detail);
    } else if (options.detail != DETAIL_NONE) {
        *store = store_new(cache->client, &options);
        adjust_extras(cache, resource);
    } else if (*store) {
        store_free(MOVE(*store));
        measure(resource, 0, clock_monotonic());
        on_health_changed(cache, resource);
    }
}

static void follow_policies(void *context)
{
    struct cache *cache = context;

    cache->fact_kinds = cache_rules(cache)->tenants_needs.facts;
    VECTOR_EACH(policy, &cache_rules(cache)->cluster.policies)
        cache->fact_kinds |= (*policy)->needs.facts;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        adjust_store(cache, resource);
}

void cache_need(struct cache *cache, enum resource resource, enum detail detail)
{
    cache->needed[resource] = detail;
    adjust_store(cache, resource);
}

struct cache *cache_new(struct kube_client *client, struct owner *owner,
                        const struct cache_options *options)
{
    struct cache *cache = NEW(cache);
    struct policies_options policies = {options->namespace,     owner,
                                        options->tenancy.is_on, covers,
                                        on_policy_changed,      on_health_changed,
                                        on_reconnected,         cache};

    cache->client = client;
    cache->options = *options;
    cache->follow_policies = timer_new(kube_client_loop(client), follow_policies, cache);
    cache->version = version_tracker_start(client, on_version_answered, cache);
    cache->policies = policies_new(client, &policies);
    return cache;
}

void cache_free(struct cache *cache)
{
    if (!cache)
        return;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        store_free(MOVE(cache->stores[resource]));
    policies_free(cache->policies);
    version_tracker_free(cache->version);
    timer_free(cache->follow_policies);
    free(cache);
}

void cache_add_observer(struct cache *cache, struct cache_observer *observer)
{
    observer->next = cache->observers;
    cache->observers = observer;
}

void cache_remove_observer(struct cache *cache, struct cache_observer *observer)
{
    struct cache_observer **link = &cache->observers;

    while (*link && *link != observer)
        link = &(*link)->next;
    if (*link)
        *link = observer->next;
}

bool cache_ready(const struct cache *cache)
{
    return cache->ready;
}

struct kube_client *cache_client(const struct cache *cache)
{
    return cache->client;
}

struct policies *cache_policies(const struct cache *cache)
{
    return cache->policies;
}

const struct ruleset *cache_rules(const struct cache *cache)
{
    return policies_rules(cache->policies);
}

bool cache_options_cover(const struct cache_options *options, struct text namespace)
{
    return !text_is(namespace, options->namespace) &&
           !texts_match_glob(&options->exclude_namespaces, namespace) &&
           (!options->watch_namespaces.count ||
            texts_contain(&options->watch_namespaces, namespace));
}

bool cache_covers(const struct cache *cache, struct text namespace)
{
    return cache_options_cover(&cache->options, namespace);
}

struct store *cache_store(const struct cache *cache, enum resource resource)
{
    return cache->stores[resource];
}

bool cache_awaits_a_list(const struct cache *cache)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (cache->stores[resource] && !store_has_answered(cache->stores[resource]))
            return true;
    return false;
}

const char *cache_failure_for(const struct cache *cache, const struct policy *policy)
{
    unsigned kinds = policy->needs.facts;

    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++) {
        const char *failure = store_failure(cache->stores[fact_resource(kind)]);
        if ((kinds & 1U << kind) && failure)
            return failure;
    }
    return NULL;
}

static const struct slice *find_object(const struct store *store, struct arena *arena,
                                       const struct fact_query *query)
{
    const struct slice *found = NULL;

    if (query->kind == FACT_LIMIT_RANGES)
        return store_read_namespace(store, query->namespace, arena);
    if (query->kind == FACT_DEFAULT_CLASS) {
        MAP_EACH(entry, store_objects(store))
            found = better_default_class(found, store_read(store, stored_object_of(entry), arena));
        return found;
    }
    const struct stored_object *stored = store_find(store, query->namespace, query->name);
    found = stored ? store_read(store, stored, arena) : NULL;
    return fact_query_accepts(query, found) ? found : NULL;
}

void cache_find_fact(struct cache *cache, struct arena *arena, struct fact *fact)
{
    enum resource resource = fact_resource(fact->query.kind);

    if (fact->query.kind == FACT_POLICY) {
        fact->state = policies_find(cache->policies, fact->query.name) ? FACT_FOUND : FACT_ABSENT;
        return;
    }
    cache->fact_kinds |= 1U << fact->query.kind;
    if (!cache->stores[resource])
        adjust_store(cache, resource);
    const struct store *store = cache->stores[resource];
    if (store_denied(store)) {
        fact->failure = text_of("a permission is missing");
        fact->state = FACT_FAILED;
    } else if (store_synced(store)) {
        fact->object = find_object(store, arena, &fact->query);
        fact->state = fact->object ? FACT_FOUND : FACT_ABSENT;
    } else {
        fact->failure = arena_copy(arena, text_of(store_failure(store)));
        fact->state = fact->failure.data ? FACT_FAILED : FACT_PENDING;
    }
}

bool cache_is_denied(const struct cache *cache, enum fact_kind kind)
{
    return store_denied(cache->stores[fact_resource(kind)]);
}

bool cache_release_is_settled(const struct cache *cache)
{
    return version_tracker_settled(cache->version);
}

struct engine cache_engine(const struct cache *cache, struct facts facts)
{
    int minor = version_tracker_minor(cache->version);

    /* Releases mostly add to what a pod may have, so the oldest is the most careful guess. */
    return (struct engine){.rules = cache_rules(cache),
                           .facts = facts,
                           .default_pod_security = cache->options.default_pod_security,
                           .tenancy = cache->options.tenancy,
                           .kubernetes = minor ? minor : OLDEST_KUBERNETES};
}

void cache_update_metrics(const struct cache *cache)
{
    const size_t of_tenants = policies_count_of_tenants(cache->policies);
    const struct informer *tenants = policies_informer(cache->policies, RESOURCE_TENANT_POLICY);

    measure(RESOURCE_POLICY, policies_installed(cache->policies)->count - of_tenants,
            informer_last_heard(policies_informer(cache->policies, RESOURCE_POLICY)));
    if (cache->options.tenancy.is_on)
        measure(RESOURCE_TENANT_POLICY, of_tenants,
                informer_denied(tenants) ? clock_monotonic() : informer_last_heard(tenants));
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const struct store *store = cache->stores[resource];
        /* Nothing is read from a denied store, so its age must raise no alert. */
        if (store_denied(store))
            measure(resource, 0, clock_monotonic());
        else if (store)
            measure(resource, store_objects(store)->count, store_last_heard(store));
    }
}
