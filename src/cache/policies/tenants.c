#include "cache/policies/tenants.h"

#include "base/clock.h"
#include "base/map.h"
#include "cache/policies/policy_request.h"
#include "cache/policies/tenant_resource.h"
#include "kube/lacks.h"
#include "kube/rate_limit.h"
#include "net/loop.h"
#include "policy/history.h"
#include "policy/scope.h"

#include <math.h>
#include <sys/queue.h>

#define UNREADABLE                                                                             \
    "the operator runs with --tenant-policies, but can't list namespacedpodmutationpolicies: " \
    "apply this release's CRDs and RBAC"
/* An edit is compiled again as its revision comes back, so the rest pays for that too. */
#define REST_PER_SECOND_OF_WORK 20.0
#define SHORTEST_REST_SECONDS 0.02
#define FETCH_RETRY_SECONDS 5.0
#define WATCH_LAG_SECONDS 0.2

/* Each edit brings dry runs, a revision and a status, out of what all namespaces share. */
static const struct rate_limit EDITS = {.rate = 5, .burst = 2 * TENANT_MOST_POLICIES};

/* One policy. */
struct entry {
    struct tenant *tenant;
    struct map_entry *name;
    char *uid;
    int64_t created, generation;
    size_t size; /* of its spec */
    enum dormancy dormancy;

    /* While it is due to be passed on. Without `resource`, it has to be fetched first. */
    bool is_due;
    TAILQ_ENTRY(entry) link;
    char *resource;

    int64_t fetched; /* the generation, until the watch has caught up with a fetch */
    bool unseen;
};

/* One namespace. */
struct tenant {
    struct tenants *all;
    struct map_entry *namespace;
    VECTOR(struct entry *) entries; /* the oldest first */
    TAILQ_HEAD(, entry) due;
    struct timer *timer;    /* only while it has work */
    struct kube_call *call; /* fetches the first of those */
    struct rate_limit edits;
    double rests_until;
};

struct tenants {
    struct kube_client *client;
    struct tenants_options options;
    struct informer *informer;
    struct map tenants, entries; /* by namespace, and by NAMESPACE/NAME */
    size_t due_count;
    bool is_listing, is_loaded;
};

static void take_turn(void *context);

static void review_health(void *context)
{
    struct tenants *all = context;
    bool is_denied = informer_denied(all->informer);

    all->is_loaded |= is_denied || (informer_synced(all->informer) && !all->due_count);
    lack_set(LACK_TENANT_POLICIES, is_denied && all->options.is_on ? UNREADABLE : NULL);
    all->options.health_changed(all->options.context);
}

/* Nothing is passed on during a list, in which an older policy may yet take its place. */
static void wake(struct tenant *tenant)
{
    if (tenant->all->is_listing || tenant->call)
        return;
    if (!tenant->timer)
        tenant->timer = timer_new(kube_client_loop(tenant->all->client), take_turn, tenant);
    timer_start(tenant->timer, 0);
}

static void stop_fetching(struct entry *entry)
{
    if (TAILQ_FIRST(&entry->tenant->due) == entry)
        kube_cancel(MOVE(entry->tenant->call));
}

static void end_due(struct entry *entry)
{
    if (!entry->is_due)
        return;
    stop_fetching(entry);
    TAILQ_REMOVE(&entry->tenant->due, entry, link);
    entry->tenant->all->due_count--;
    entry->is_due = false;
    free(MOVE(entry->resource));
}

static char *json_to_pass_on(const struct entry *entry, const struct slice *resource)
{
    return entry->dormancy ? tenant_resource_without_rules(resource)
                           : tenant_resource_whole(resource);
}

/* `resource` is NULL if it isn't at hand. */
static void make_due(struct entry *entry, const struct slice *resource)
{
    char *json = resource ? json_to_pass_on(entry, resource) : NULL;

    if (!entry->is_due) {
        TAILQ_INSERT_TAIL(&entry->tenant->due, entry, link);
        entry->tenant->all->due_count++;
        entry->is_due = true;
    }
    stop_fetching(entry);
    free(entry->resource);
    entry->resource = json;
    wake(entry->tenant);
}

static void set_dormancy(struct entry *entry, enum dormancy dormancy)
{
    AUTO(arena) arena = {0};
    const bool has_spec = entry->resource && !entry->dormancy;

    if (dormancy == entry->dormancy)
        return;
    entry->dormancy = dormancy;
    make_due(entry, has_spec ? slice_parse(&arena, text_of(entry->resource), NULL) : NULL);
}

static enum dormancy common_dormancy(const struct tenant *tenant)
{
    const struct tenants_options *options = &tenant->all->options;

    if (!options->is_on)
        return DORMANCY_TENANTS_OFF;
    return options->covers(options->context, map_key(tenant->namespace))
               ? DORMANCY_NONE
               : DORMANCY_NAMESPACE_EXCLUDED;
}

/* One policy comes or goes at a time, so none after the first without a place can have had one. */
static void give_places(struct tenant *tenant)
{
    size_t bytes = 0;

    if (common_dormancy(tenant))
        return;
    for (size_t i = 0; i < tenant->entries.count && i <= TENANT_MOST_POLICIES; i++) {
        bytes += tenant->entries.items[i]->size;
        set_dormancy(tenant->entries.items[i],
                     i < TENANT_MOST_POLICIES && bytes <= TENANT_MOST_SPEC_BYTES
                         ? DORMANCY_NONE
                         : DORMANCY_TOO_MANY);
    }
}

static bool is_older(const struct entry *a, const struct entry *b)
{
    return a->created != b->created ? a->created < b->created
                                    : strcmp(a->name->key, b->name->key) < 0;
}

static struct tenant *ensure_tenant(struct tenants *all, struct text namespace)
{
    struct map_entry *place = map_insert(&all->tenants, namespace);

    if (!place->value) {
        struct tenant *tenant = place->value = NEW(tenant);

        *tenant = (struct tenant){all, place, .edits = EDITS};
        TAILQ_INIT(&tenant->due);
    }
    return place->value;
}

static struct entry *add_entry(struct tenants *all, struct text name, const struct slice *resource)
{
    struct tenant *tenant = ensure_tenant(all, scope_of(name));
    struct entry *entry = NEW(entry), **place = VECTOR_PUSH(NULL, &tenant->entries, entry);

    *entry = (struct entry){tenant, map_insert(&all->entries, name),
                            text_copy(slice_string_at(resource, "metadata.uid")),
                            creation_time(resource),
                            .dormancy = common_dormancy(tenant) ?: DORMANCY_TOO_MANY};
    entry->name->value = entry;
    for (; place > tenant->entries.items && is_older(entry, place[-1]); place--)
        place[0] = place[-1];
    return *place = entry;
}

static void entry_free(struct entry *entry)
{
    end_due(entry);
    map_remove(&entry->tenant->all->entries, entry->name);
    free(entry->uid);
    free(entry);
}

static void tenant_free(struct tenant *tenant)
{
    VECTOR_EACH(entry, &tenant->entries)
        entry_free(*entry);
    free(tenant->entries.items);
    timer_free(tenant->timer);
    map_remove(&tenant->all->tenants, tenant->namespace);
    free(tenant);
}

static void pass_on(const struct entry *entry, const char *json)
{
    const struct tenants_options *options = &entry->tenant->all->options;
    AUTO(arena) arena = {0};

    options->seen(options->context, slice_parse(&arena, text_of(json), NULL), entry->dormancy);
}

/* An edit to Retain decides what the deletion means, even if it never got its turn. */
static void pass_on_last_word(struct entry *entry)
{
    AUTO(arena) arena = {0};
    const struct slice *resource = slice_parse(&arena, text_of(entry->resource), NULL);

    if (!tenant_resource_retains(resource))
        return;
    AUTO_FREE char *json = tenant_resource_without_rules(resource);
    entry->dormancy = entry->dormancy ?: DORMANCY_TOO_MANY;
    pass_on(entry, json);
}

static void remove_entry(struct entry *entry)
{
    struct tenant *tenant = entry->tenant;
    const struct tenants_options *options = &tenant->all->options;
    AUTO_FREE char *name = xstrdup(entry->name->key);
    size_t kept = 0;

    if (entry->resource)
        pass_on_last_word(entry);
    VECTOR_EACH(each, &tenant->entries)
        if (*each != entry)
            tenant->entries.items[kept++] = *each;
    tenant->entries.count = kept;
    entry_free(entry);
    give_places(tenant);
    wake(tenant);

    options->deleted(options->context, text_of(name));
}

static struct text name_of(struct arena *arena, const struct slice *resource)
{
    return arena_printf(arena, "%.*s/%.*s",
                        TEXT_ARGS(slice_string_at(resource, "metadata.namespace")),
                        TEXT_ARGS(slice_string_at(resource, "metadata.name")));
}

static void on_seen(void *context, const struct slice *resource)
{
    struct tenants *all = context;
    AUTO(arena) arena = {0};
    struct text name = name_of(&arena, resource);
    struct entry *entry = map_get(&all->entries, name);
    int64_t generation = slice_integer(slice_at(resource, "metadata.generation"), 0);

    if (entry && !text_is(slice_string_at(resource, "metadata.uid"), entry->uid))
        remove_entry(MOVE(entry));
    entry = entry ?: add_entry(all, name, resource);
    entry->unseen = false;
    if (generation < entry->fetched && !all->is_listing)
        return;
    const bool is_edit = generation != entry->generation;
    entry->fetched = 0;
    entry->generation = generation;
    entry->size = slice_get(resource, "spec") ? slice_size(slice_get(resource, "spec")) : 0;
    give_places(entry->tenant);
    if (is_edit || entry->is_due || all->is_listing) {
        make_due(entry, resource);
    } else {
        /* Such as our own status, which the next write of it is waiting for. */
        AUTO_FREE char *json = json_to_pass_on(entry, resource);
        pass_on(entry, json);
    }
}

static void on_deleted(void *context, const struct slice *resource)
{
    struct tenants *all = context;
    AUTO(arena) arena = {0};
    struct entry *entry = map_get(&all->entries, name_of(&arena, resource));

    if (entry)
        remove_entry(entry);
}

/* If the policy has gone or been replaced, the watch is about to say so. */
static void on_fetched(void *context, const struct kube_reply *reply)
{
    struct tenant *tenant = context;
    struct entry *entry = TAILQ_FIRST(&tenant->due);

    tenant->call = NULL;
    if (!reply->failure && text_is(slice_string_at(reply->body, "metadata.uid"), entry->uid)) {
        on_seen(tenant->all, reply->body);
        entry->fetched = entry->generation;
    } else {
        TAILQ_REMOVE(&tenant->due, entry, link);
        TAILQ_INSERT_TAIL(&tenant->due, entry, link);
        tenant->rests_until = clock_monotonic() + (reply->failure && reply->status != KUBE_NOT_FOUND
                                                       ? FETCH_RETRY_SECONDS
                                                       : WATCH_LAG_SECONDS);
    }
    wake(tenant);
}

static void fetch(struct tenant *tenant, const struct entry *entry)
{
    const struct kube_request request = request_for_policy(map_key(entry->name));

    tenant->call = kube_send(tenant->all->client, &request, on_fetched, tenant);
}

static void pass_on_first(struct tenant *tenant, double now)
{
    struct entry *entry = TAILQ_FIRST(&tenant->due);
    AUTO_FREE char *json = MOVE(entry->resource);

    end_due(entry);
    pass_on(entry, json);
    double rest = (clock_monotonic() - now) * REST_PER_SECOND_OF_WORK;
    if (rest >= SHORTEST_REST_SECONDS)
        tenant->rests_until = clock_monotonic() + rest;
}

/* A namespace with no policy is remembered until it has rested, or deleting would end the rest. */
static void leave_if_idle(struct tenant *tenant, double now)
{
    double rested_in = fmax(tenant->rests_until, tenant->edits.full_at) - now;

    if (tenant->entries.count)
        timer_free(MOVE(tenant->timer));
    else if (rested_in > 0)
        timer_start(tenant->timer, rested_in);
    else
        tenant_free(tenant);
}

/* A dormant policy costs next to nothing. */
static double wait_for_turn(struct tenant *tenant, const struct entry *entry, double now)
{
    if (tenant->rests_until > now)
        return tenant->rests_until - now;
    return entry->dormancy ? 0 : rate_limit_take(&tenant->edits, now);
}

static void take_turn(void *context)
{
    struct tenant *tenant = context;
    struct tenants *all = tenant->all;
    const struct entry *first = TAILQ_FIRST(&tenant->due);
    const double now = clock_monotonic();

    if (!first) {
        leave_if_idle(tenant, now);
    } else if (!all->is_listing && !tenant->call) {
        double wait = wait_for_turn(tenant, first, now);

        if (wait <= 0 && first->resource)
            pass_on_first(tenant, now);
        else if (wait <= 0)
            fetch(tenant, first);
        timer_start(tenant->timer, wait);
    }
    if (!all->is_loaded && !all->due_count)
        review_health(all);
}

static void on_list_started(void *context, UNUSED struct text namespace)
{
    struct tenants *all = context;

    all->is_listing = true;
    MAP_EACH(entry, &all->entries)
        ((struct entry *)entry->value)->unseen = true;
}

static void on_list_finished(void *context, UNUSED struct text namespace)
{
    struct tenants *all = context;

    MAP_EACH(entry, &all->entries)
        if (((struct entry *)entry->value)->unseen)
            remove_entry(entry->value);
    all->is_listing = false;
    MAP_EACH(tenant, &all->tenants)
        wake(tenant->value);
    review_health(all);
}

struct tenants *tenants_watch(struct kube_client *client, const struct tenants_options *options)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished, on_seen,
                                                    on_deleted,      review_health,    NULL};
    struct tenants *all = NEW(tenants);

    all->client = client;
    all->options = *options;
    all->informer =
        informer_start(client, &(struct informer_options){RESOURCE_TENANT_POLICY, .optional = true},
                       &handler, all);
    return all;
}

void tenants_free(struct tenants *tenants)
{
    informer_free(tenants->informer);
    MAP_EACH(tenant, &tenants->tenants)
        tenant_free(tenant->value);
    map_cleanup(&tenants->tenants);
    map_cleanup(&tenants->entries);
    free(tenants);
}

bool tenants_are_loaded(const struct tenants *tenants)
{
    return tenants->is_loaded;
}

bool tenants_have(const struct tenants *tenants, struct text name, struct text uid)
{
    const struct entry *entry = map_get(&tenants->entries, name);

    return entry && text_is(uid, entry->uid);
}

bool tenants_must_wait(const struct tenants *tenants, struct text namespace)
{
    const struct tenant *tenant = map_get(&tenants->tenants, namespace);
    const double now = clock_monotonic();

    return tenant && (tenant->rests_until > now || rate_limit_wait(tenant->edits, now) > 0);
}

const struct informer *tenants_informer(const struct tenants *tenants)
{
    return tenants->informer;
}
