#include "engine/metadata/label_guard.h"

#include "engine/workload.h"

/* The built-in workloads that make pods themselves, as a set of enum fact_kind. */
enum {
    KNOWN_CONTROLLERS = 1U << FACT_REPLICA_SET | 1U << FACT_STATEFUL_SET | 1U << FACT_DAEMON_SET |
                        1U << FACT_JOB | 1U << FACT_REPLICATION_CONTROLLER
};

static bool selects_on(struct run *run, const struct fact *controller, struct text key)
{
    const struct slice *selector = slice_at(controller->object, "spec.selector");

    if (controller->query.kind == FACT_REPLICATION_CONTROLLER)
        return slice_find(selector, key) != NULL;
    return slice_find(slice_get(selector, "matchLabels"), key) ||
           charged_find(&run->budget, slice_get(selector, "matchExpressions"), "key", key);
}

const struct note *label_conflict(struct run *run, struct text key, bool only_adding)
{
    const struct workload_name named = workload_named_by(run->controller);
    const struct fact_query query = {named.fact, run->namespace, named.name, named.uid};
    bool is_known = named.is_built_in && (KNOWN_CONTROLLERS & 1U << named.fact);

    if (!run->controller || (!is_known && only_adding))
        return NULL;
    if (!is_known)
        return run_conflict(run, REASON_UNKNOWN_CONTROLLER,
                            "the pod's %.*s may select it by label %.*s",
                            NAME_ARGS(run->owner_kind), NAME_ARGS(key));
    struct fact controller = run_fact(run, query);
    if (controller.state != FACT_FOUND)
        return run_conflict(run, REASON_LOOKUP_FAILED, "%s",
                            fact_problem(run->arena, &controller).data);
    if (selects_on(run, &controller, key))
        return run_conflict(run, REASON_SELECTOR_KEY,
                            "label %.*s is in the selector of the pod's %s", NAME_ARGS(key),
                            fact_kind_name(query.kind));
    return budget_is_spent(&run->budget) ? &over_budget : NULL;
}

void add_label_guard_needs(struct needs *needs)
{
    needs->facts |= KNOWN_CONTROLLERS;
}
