/*
 * A workload keeps its place while its request fails: the patch is refused, doesn't reach the
 * webhook, or reaches a replica that lacks the policy's latest edit. A StatefulSet keeps it until
 * its broken pod is deleted. A CronJob is done at once.
 *
 * In two cases more rollouts than maxConcurrentRollouts can be under way. A stuck one that gave up
 * its place after an edit may move again. And a renamed policy takes over the old name's places and
 * stops only until it is edited.
 */
#include "controller/reconciler/rollouts/places.h"

#include "controller/reconciler/needed_stores.h"
#include "controller/reconciler/rollouts/workload_state.h"

/* Of a report's `rollouts`. */
static struct text group_name(enum position position)
{
    static const char *const names[] = {
        [POSITION_IN_FLIGHT] = "in flight",
        [POSITION_STOPPING] = "stopping",
        [POSITION_WAITING_IN_PLACE] = "waiting in place",
        [POSITION_WAITING] = "waiting",
        [POSITION_WAITING_LAST] = "waiting last",
    };

    return text_of(names[position]);
}

static int64_t count_in(const struct report *report, enum position position)
{
    return (int64_t)group_size(&report->rollouts, group_name(position));
}

void place_join(struct assessment *assessment, struct report *report, enum position position)
{
    placement_join(&assessment->placement, &report->rollouts, group_name(position));
}

/* A rollout can't be taken back, so none starts on a view that may be out of date. */
static bool line_is_open(const struct report *report, const struct policy *policy,
                         enum position line)
{
    const struct policies *policies = cache_policies(report->reconciler->cache);

    return (line == POSITION_WAITING_IN_PLACE || !count_in(report, POSITION_STOPPING)) &&
           cache_release_is_settled(report->reconciler->cache) &&
           !informer_failure(policies_informer(policies, RESOURCE_POLICY)) &&
           !(is_tenants(policy) &&
             informer_failure(policies_informer(policies, RESOURCE_TENANT_POLICY))) &&
           !needed_stores_failure(report->reconciler, policy);
}

bool place_is_granted(const struct assessment *assessment, const struct report *report,
                      const struct policy *policy, enum position line)
{
    const struct workload *workload = workload_of(assessment->tracked);

    return workload->granted && text_is(policy->name, workload->granted) &&
           workload->granted_generation == policy->generation &&
           workload->granted_digest == policy->spec_digest && line_is_open(report, policy, line);
}

/* False if nobody gets it. */
static bool grant_first(struct group *line, const struct policy *policy)
{
    const struct shortlist *first = group_first(line, tracked_order);

    for (size_t i = 0; i < first->count; i++) {
        struct workload *workload = workload_of(first->items[i]);
        /* Halfway through a rename, the two names share their places. */
        if (workload->granted && workload->granted_digest == policy->spec_digest)
            return false;
        if (workload->granted)
            continue;
        workload->granted = text_copy(policy->name);
        workload->granted_generation = policy->generation;
        workload->granted_digest = policy->spec_digest;
        requeue(&workload->tracked);
        return true;
    }
    return false;
}

static bool grant_next(struct reconciler *reconciler, const struct policy *policy)
{
    const struct report *report = report_of(reconciler, policy->name);
    bool has_room =
        count_in(report, POSITION_IN_FLIGHT) < policy->reconcile.max_concurrent_rollouts;

    for (enum position line = POSITION_WAITING_IN_PLACE; line <= POSITION_WAITING_LAST; line++) {
        struct group *waiting = map_get(&report->rollouts.groups, group_name(line));
        if (!waiting)
            continue;
        return (has_room || line == POSITION_WAITING_IN_PLACE) &&
               line_is_open(report, policy, line) && grant_first(waiting, policy);
    }
    return false;
}

/* However many policies a tenant has, it gets one place a turn. */
static void grant_next_of_tenant(struct reconciler *reconciler, struct text namespace,
                                 const struct lineup *tenant)
{
    VECTOR_EACH(policy, &tenant->policies)
        if ((*policy)->reconcile.restart_stale_pods && !map_find(&reconciler->behind, namespace) &&
            grant_next(reconciler, *policy))
            return;
}

/* One for each policy: taking it up changes the groups, which leads to the next. */
void rollouts_grant(struct reconciler *reconciler)
{
    const struct ruleset *rules = cache_rules(reconciler->cache);

    VECTOR_EACH(policy, &rules->cluster.policies)
        grant_next(reconciler, *policy);
    if (!rules->tenants_needs.workloads)
        return;
    MAP_EACH(tenant, &rules->tenants)
        grant_next_of_tenant(reconciler, map_key(tenant), tenant->value);
}

void rollouts_resume(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->reports)
        group_visit(&((const struct report *)entry->value)->rollouts,
                    group_name(POSITION_IN_FLIGHT), requeue);
}
