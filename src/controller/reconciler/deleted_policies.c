#include "controller/reconciler/deleted_policies.h"

#include "base/clock.h"
#include "base/log.h"
#include "cache/policies/policy_request.h"
#include "controller/reconciler/state.h"

/* Records can name any number of policies. One check serves all that fall due in this time. */
#define CHECK_INTERVAL_SECONDS 1.0
#define PRUNE_INTERVAL_SECONDS 600.0

/* Kept while some object's record names the policy. */
struct deletion {
    double due;
    bool confirmed;
};

/* Looks for the missing policies of one scope. It exists while it has any, or is at work. */
struct search {
    struct deleted_policies *all;
    struct map_entry *scope; /* empty for the cluster's */
    struct map by_name;
    struct timer *timer;
    struct kube_call *call;
    double check_started;
    int failures; /* of checks, in a row */
};

struct deleted_policies {
    struct cache *cache;
    struct map searches; /* by scope */
    struct map retained; /* policies that last said Retain; `count` is 1 once one seems needless */
    double pruned_at;
    struct group_set dependents;
};

static void forget(struct deleted_policies *deleted, struct text name)
{
    struct search *search = map_get(&deleted->searches, scope_of(name));
    struct map_entry *entry = search ? map_find(&search->by_name, name) : NULL;

    if (!entry)
        return;
    free(entry->value);
    map_remove(&search->by_name, entry);
    if (!search->by_name.count && !search->call)
        timer_ensure(search->timer, CHECK_INTERVAL_SECONDS);
}

static void on_dependents(void *context, const struct group *group)
{
    if (!group->count)
        forget(context, map_key(group->entry));
}

static void search_free(struct search *search)
{
    kube_cancel(search->call);
    timer_free(search->timer);
    map_cleanup(&search->by_name);
    map_remove(&search->all->searches, search->scope);
    free(search);
}

static void schedule_check(struct search *search)
{
    double due = search->by_name.count ? INFINITY : 0;

    MAP_EACH(entry, &search->by_name) {
        const struct deletion *deletion = entry->value;
        if (!deletion->confirmed)
            due = fmin(due, deletion->due);
    }
    if (isfinite(due))
        timer_start(search->timer, fmax(due - clock_monotonic(), CHECK_INTERVAL_SECONDS));
}

static void check_failed(struct search *search, const char *cause)
{
    if (!search->failures)
        log_warn("reverting nothing for policies that are missing", "cause", cause);
    double pause = backoff_pause(RECONCILER_RETRY, search->failures++);
    timer_start(search->timer, fmax(pause, DELETION_GRACE_SECONDS));
}

static void confirm_those_due(struct search *search)
{
    MAP_EACH(entry, &search->by_name) {
        struct deletion *deletion = entry->value;
        if (deletion->confirmed || deletion->due > search->check_started)
            continue;
        deletion->confirmed = true;
        log_debug("a policy's deletion is confirmed", "policy", entry->key);
        group_visit(&search->all->dependents, map_key(entry), requeue);
    }
}

static void wait_afresh(struct deletion *deletion)
{
    if (deletion)
        deletion->due = clock_monotonic() + DELETION_GRACE_SECONDS;
}

static void on_crd(void *context, const struct kube_reply *reply)
{
    struct search *search = context;

    search->call = NULL;
    if (reply->failure || slice_at(reply->body, "metadata.deletionTimestamp")) {
        check_failed(search, reply->failure ? reply->failure : "the CRD is being deleted");
        return;
    }
    /* The CRD may only just be back, with its policies still to follow. */
    if (search->failures) {
        MAP_EACH(entry, &search->by_name)
            wait_afresh(entry->value);
    }
    search->failures = 0;
    confirm_those_due(search);
    schedule_check(search);
}

static void ask(struct search *search, struct kube_request request, kube_done *done)
{
    request.metadata_only = true;
    search->call = kube_send(cache_client(search->all->cache), &request, done, search);
}

/* The CRD is read second: if its deletion took the policies, that has begun by now. */
static void on_policies(void *context, const struct kube_reply *reply)
{
    struct search *search = context;
    const char *scope = search->scope->key;
    AUTO(arena) arena = {0};

    search->call = NULL;
    if (reply->failure || !slice_member(reply->body, text_of("items"))) {
        check_failed(search, reply->failure ? reply->failure : "the reply isn't a list");
        return;
    }
    SLICE_EACH(policy, slice_get(reply->body, "items"))
        wait_afresh(map_get(&search->by_name,
                            arena_printf(&arena, "%s%s%.*s", scope, *scope ? "/" : "",
                                         TEXT_ARGS(slice_string_at(policy, "metadata.name")))));
    ask(search,
        (struct kube_request){.resource = RESOURCE_CRD,
                              .name = text_of(*scope ? TENANT_POLICY_CRD : POLICY_CRD)},
        on_crd);
}

static void start_check(void *context)
{
    struct search *search = context;
    const struct map_entry *any = map_next(&search->by_name, NULL);

    if (!any) {
        search_free(search);
        return;
    }
    search->check_started = clock_monotonic();
    ask(search,
        (struct kube_request){.resource = resource_of_policy(map_key(any)),
                              .namespace = scope_of(map_key(any))},
        on_policies);
}

static struct search *ensure_search(struct deleted_policies *deleted, struct text scope)
{
    struct map_entry *entry = map_insert(&deleted->searches, scope);

    if (!entry->value) {
        struct search *search = entry->value = NEW(search);

        *search = (struct search){deleted, entry,
                                  .timer = timer_new(kube_client_loop(cache_client(deleted->cache)),
                                                     start_check, search)};
    }
    return entry->value;
}

struct deleted_policies *deleted_policies_new(struct cache *cache)
{
    struct deleted_policies *deleted = NEW(deleted_policies);

    deleted->cache = cache;
    deleted->dependents = (struct group_set){.changed = on_dependents, .context = deleted};
    MAP_EACH(entry, policies_installed(cache_policies(cache)))
        deleted_policies_note_policy(deleted,
                                     ((const struct installed_policy *)entry->value)->latest);
    return deleted;
}

void deleted_policies_free(struct deleted_policies *deleted)
{
    if (!deleted)
        return;
    MAP_EACH(search, &deleted->searches)
        search_free(search->value);
    map_cleanup(&deleted->searches);
    map_cleanup(&deleted->retained);
    free(deleted);
}

bool deleted_policies_confirm(struct deleted_policies *deleted, struct placement *placement,
                              struct text name)
{
    if (policies_find(cache_policies(deleted->cache), name))
        return false;
    placement_join(placement, &deleted->dependents, name);
    if (map_find(&deleted->retained, name))
        return false;

    struct search *search = ensure_search(deleted, scope_of(name));
    struct map_entry *entry = map_insert(&search->by_name, name);
    if (!entry->value) {
        entry->value = NEW(deletion);
        wait_afresh(entry->value);
        if (!search->call)
            timer_ensure(search->timer, DELETION_GRACE_SECONDS);
    }
    return ((const struct deletion *)entry->value)->confirmed;
}

static bool retains(const struct policy *policy)
{
    return policy && !policy->reconcile.revert;
}

/* Tenants can use any number of names. One goes if no record needs it at two of these in a row. */
static void prune_retained(struct deleted_policies *deleted)
{
    if (clock_monotonic() < deleted->pruned_at + PRUNE_INTERVAL_SECONDS)
        return;
    deleted->pruned_at = clock_monotonic();
    MAP_EACH(entry, &deleted->retained) {
        const struct text name = map_key(entry);
        const bool is_needless = scope_of(name).data && !group_size(&deleted->dependents, name) &&
                                 !policies_find(cache_policies(deleted->cache), name);

        if (is_needless && entry->count)
            map_remove(&deleted->retained, entry);
        else
            entry->count = is_needless;
    }
}

/* A revert can't be taken back, so an edit to Retain counts even while it awaits its verdict. */
void deleted_policies_note_policy(struct deleted_policies *deleted, const struct policy *policy)
{
    const struct installed_policy *installed =
        policies_find(cache_policies(deleted->cache), policy->name);
    const struct policy *unjudged = installed->dormancy ? installed->latest : installed->candidate;

    forget(deleted, policy->name);
    prune_retained(deleted);
    if (!installed->in_force && !unjudged)
        return;
    struct map_entry *entry = map_insert(&deleted->retained, policy->name);
    entry->count = 0;
    if (!retains(installed->in_force) && !retains(unjudged))
        map_remove(&deleted->retained, entry);
}
