#include "engine/metadata/label_guard.h"

static const struct {
    const char *group; /* as it starts an apiVersion */
    enum fact_kind kind;
} KNOWN_CONTROLLERS[] = {
    {"apps/", FACT_REPLICA_SET}, {"apps/", FACT_STATEFUL_SET},        {"apps/", FACT_DAEMON_SET},
    {"batch/", FACT_JOB},        {"v1", FACT_REPLICATION_CONTROLLER},
};

static bool find_known_kind(const struct slice *controller, enum fact_kind *kind)
{
    struct text api_version = slice_get_string(controller, "apiVersion");

    for (size_t i = 0; i < COUNT_OF(KNOWN_CONTROLLERS); i++) {
        *kind = KNOWN_CONTROLLERS[i].kind;
        if (text_is(slice_get_string(controller, "kind"), fact_kind_name(*kind)) &&
            text_starts_with(api_version, text_of(KNOWN_CONTROLLERS[i].group)))
            return true;
    }
    return false;
}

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
    struct fact_query query = {.namespace = run->namespace,
                               .name = slice_get_string(run->controller, "name"),
                               .uid = slice_get_string(run->controller, "uid")};
    bool is_known = find_known_kind(run->controller, &query.kind);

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
    for (size_t i = 0; i < COUNT_OF(KNOWN_CONTROLLERS); i++)
        needs->facts |= 1U << KNOWN_CONTROLLERS[i].kind;
}
