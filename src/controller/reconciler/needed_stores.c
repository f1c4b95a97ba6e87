#include "controller/reconciler/needed_stores.h"

#include "controller/reconciler/decisions.h"

static enum detail needed_by(const struct policy *policy, enum resource resource)
{
    if (resource == RESOURCE_POD)
        return policy->needs.whole_spec ? DETAIL_FULL : DETAIL_BRIEF;
    if (resource == RESOURCE_REPLICA_SET)
        return policy_restarts(policy, WORKLOAD_DEPLOYMENT) ? DETAIL_BRIEF : DETAIL_NONE;
    return policy_follows(policy, resource) ? DETAIL_FULL : DETAIL_NONE;
}

static enum detail needed_by_tenants(const struct tenants_needs *needs, enum resource resource)
{
    if (resource == RESOURCE_POD)
        return needs->whole_pods ? DETAIL_FULL : DETAIL_BRIEF;
    return needs->workloads & followed_kind_of(resource) ? DETAIL_FULL : DETAIL_NONE;
}

/* The controllers that make pods for a higher one, or may be refused them. */
static bool is_go_between(enum resource resource)
{
    return resource == RESOURCE_REPLICA_SET || resource == RESOURCE_REPLICATION_CONTROLLER ||
           resource == RESOURCE_JOB;
}

enum detail needed_stores_detail(const struct reconciler *reconciler, enum resource resource)
{
    const struct reconciler_options *options = &reconciler->options;
    const struct ruleset *rules = cache_rules(reconciler->cache);
    /* Pods are among them even with no policy, since they may have something to revert. */
    enum detail most = needed_by_tenants(&rules->tenants_needs, resource);

    if (!options->status && !options->workloads && (resource != RESOURCE_POD || !options->pods))
        return DETAIL_NONE;
    /* Reports read these, but no policy fails for want of them. */
    if (is_go_between(resource) && (rules->cluster.policies.count || rules->tenants_needs.any))
        most = DETAIL_BRIEF;
    VECTOR_EACH(policy, &rules->cluster.policies) {
        enum detail detail = needed_by(*policy, resource);
        if (detail > most)
            most = detail;
    }
    return most;
}

bool needed_stores_follow(const struct reconciler *reconciler, enum resource resource)
{
    return reconciler->needed_stores[resource] != DETAIL_NONE && resource != RESOURCE_JOB;
}

bool needed_stores_answered(const struct reconciler *reconciler)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (reconciler->needed_stores[resource] != DETAIL_NONE &&
            !store_has_answered(cache_store(reconciler->cache, resource)))
            return false;
    return true;
}

static const char *reread_failure(const struct reconciler *reconciler, const struct policy *policy)
{
    MAP_EACH(entry, &reconciler->unreadable)
        if (!is_tenants(policy) || text_equal(scope_of(policy->name), map_key(entry)))
            return entry->value;
    return NULL;
}

const char *needed_stores_failure(const struct reconciler *reconciler, const struct policy *policy)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (reconciler->needed_stores[resource] == DETAIL_NONE)
            continue;
        const char *failure = store_failure(cache_store(reconciler->cache, resource));
        if (failure && needed_by(policy, resource) != DETAIL_NONE)
            return failure;
    }
    return reread_failure(reconciler, policy) ?: cache_failure_for(reconciler->cache, policy);
}
