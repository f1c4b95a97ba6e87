/* Requests and limits that contradict each other. */
#include "engine/checks/checks.h"

#include "pod/containers.h"

#include <math.h>

enum {
    MOST_RESOURCES = 4096,
    AMOUNT_STEPS = 20,
    FIRST_TO_BOUND_INIT_LIMITS = 37,
};

static bool names_resource(const struct slice *owner, const char *glob)
{
    SLICE_EACH(list, slice_get(owner, "resources"))
        SLICE_EACH(amount, list)
            if (text_matches_glob(amount->key, text_of(glob)))
                return true;
    return false;
}

static bool has_main_resource(struct run *run, const struct slice *owner,
                              const struct slice *defaults)
{
    for (const char *const *name = main_resources; *name; name++)
        if (!isnan(owner == run->spec ? pod_level_amount(owner, REQUEST, text_of(*name), defaults,
                                                         run->engine->kubernetes)
                                      : container_amount(owner, REQUEST, text_of(*name), NULL)))
            return true;
    return false;
}

/* From here on, `owner` is a container or the pod's spec. */
static const struct note *huge_pages_conflict(struct run *run, const struct slice *owner,
                                              const struct slice *defaults)
{
    if (!names_resource(owner, "hugepages-*") || has_main_resource(run, owner, defaults))
        return NULL;
    return run_conflict(
        run, REASON_SETTING_CONFLICT, "%s%.*s would have huge pages without cpu or memory",
        owner == run->spec ? "the pod" : "container ", NAME_ARGS(container_name(owner)));
}

bool pay_for_amounts(struct run *run, const struct slice *amount, size_t count)
{
    size_t bytes = amount ? slice_item_size(amount) : 0;

    return budget_spend(&run->budget,
                        (AMOUNT_STEPS + bytes / BYTES_CHECKED_IN_A_STEP) * (1 + count));
}

static const struct note *request_conflict(struct run *run, const struct slice *owner,
                                           struct text resource, const struct slice *defaults)
{
    double request = container_amount(owner, REQUEST, resource, defaults);
    double limit = container_amount(owner, LIMIT, resource, defaults);
    bool is_above = request > limit;

    /* A removal of an earlier policy may have kept the rule's limit out. */
    bool lacks_limit = owner != run->spec && !isnan(request) && isnan(limit);

    if (!is_above && !(is_indivisible(resource) && (request < limit || lacks_limit)))
        return NULL;
    return run_conflict(run, is_above ? REASON_REQUEST_ABOVE_LIMIT : REASON_SETTING_CONFLICT,
                        "the %.*s request of %s%.*s would %s %s", NAME_ARGS(resource),
                        owner == run->spec ? "the pod" : "container ",
                        NAME_ARGS(container_name(owner)), is_above ? "be above" : "differ from",
                        lacks_limit || slice_find(written_amounts(owner, LIMIT), resource)
                            ? "its limit"
                            : "the default limit of a LimitRange");
}

static const struct note *requests_conflict(struct run *run, const struct slice *owner,
                                            const struct slice *defaults)
{
    CHARGED_EACH(request, written_amounts(owner, REQUEST), &run->budget, AMOUNT_STEPS)
        RETURN_CONFLICT(request_conflict(run, owner, request->key, defaults));
    /* The two defaults may come from different LimitRanges. */
    CHARGED_EACH(request, slice_get(defaults, "requests"), &run->budget, AMOUNT_STEPS)
        RETURN_CONFLICT(request_conflict(run, owner, request->key, defaults));
    return NULL;
}

static const struct note *totals_conflict(struct run *run, struct scope scope, enum bound bound,
                                          const struct slice *defaults)
{
    SLICE_EACH(own, written_amounts(run->spec, bound))
        if (pay_for_amounts(run, own, scope.containers.count) &&
            containers_total(run->spec, REQUEST, own->key, defaults) > amount_of(own))
            return run_conflict(
                run, REASON_REQUEST_ABOVE_LIMIT,
                "the containers' %.*s requests would be above the pod's resources.%s",
                NAME_ARGS(own->key), bound == LIMIT ? "limits" : "requests");
    return NULL;
}

static const struct note *pod_limits_conflict(struct run *run, const struct slice *container,
                                              const struct slice *defaults)
{
    if (container_is_init(container) && run->engine->kubernetes < FIRST_TO_BOUND_INIT_LIMITS)
        return NULL;
    SLICE_EACH(limit, written_amounts(run->spec, LIMIT))
        if (pay_for_amounts(run, limit, 0) &&
            container_amount(container, LIMIT, limit->key, defaults) > amount_of(limit))
            return run_conflict(run, REASON_REQUEST_ABOVE_LIMIT,
                                "the %.*s limit of container %.*s would be above the pod's",
                                NAME_ARGS(limit->key), NAME_ARGS(container_name(container)));
    return NULL;
}

static const struct note *amounts_conflict(struct run *run, struct scope scope,
                                           const struct slice *defaults)
{
    VECTOR_EACH(container, &scope.containers) {
        RETURN_CONFLICT(requests_conflict(run, *container, defaults));
        RETURN_CONFLICT(huge_pages_conflict(run, *container, defaults));
        RETURN_CONFLICT(pod_limits_conflict(run, *container, defaults));
    }
    /* A pod with resources of its own has all its containers in scope, or none. */
    if (!scope.containers.count)
        return NULL;
    RETURN_CONFLICT(requests_conflict(run, run->spec, NULL));
    RETURN_CONFLICT(huge_pages_conflict(run, run->spec, defaults));
    return totals_conflict(run, scope, REQUEST, defaults)
               ?: totals_conflict(run, scope, LIMIT, defaults);
}

bool has_lost_container(const struct run *run)
{
    const struct slice *list = slice_place(run->spec, text_of(INIT_CONTAINERS));

    for (const struct slice *each = draft_changed(list) && slice_is_collection(list) ? list->first
                                                                                     : NULL;
         each; each = each->next)
        if (each->state == SLICE_REMOVED)
            return true;
    return false;
}

static bool has_changed_resources(const struct run *run, struct scope scope)
{
    VECTOR_EACH(container, &scope.containers)
        if (is_new_container(*container) || draft_changed_at(*container, "resources"))
            return true;
    return draft_changed_at(run->spec, "resources") || has_lost_container(run);
}

const struct note *resources_conflict(struct run *run, struct scope scope)
{
    const struct slice *ranges = !run->defers_limit_ranges && has_changed_resources(run, scope)
                                     ? run_limit_ranges(run)
                                     : NULL;

    if (!slice_first(ranges))
        return amounts_conflict(run, scope, NULL);
    /* Nothing says which LimitRange the server will take its defaults from. */
    CHARGED_EACH(first, ranges, &run->budget, 1) {
        const struct slice *defaults = run_limit_defaults(run, first);
        RETURN_CONFLICT(amounts_conflict(run, scope, defaults));
        RETURN_CONFLICT(limit_ranges_conflict(run, scope, defaults));
    }
    return NULL;
}

static size_t count_resources(const struct slice *owner)
{
    size_t count = slice_count(slice_get(owner, "volumeDevices")) +
                   slice_count(slice_get(owner, "resourceClaims"));

    SLICE_EACH(list, slice_get(owner, "resources"))
        count += slice_count(list);
    return count;
}

static size_t count_in_scope(const struct run *run, struct scope scope)
{
    size_t count = count_resources(run->spec);

    VECTOR_EACH(container, &scope.containers)
        count += count_resources(*container);
    return count;
}

const struct note *resource_count_conflict(struct run *run, struct scope scope)
{
    /* This counts some of them again, but spares most rules a walk through the whole pod. */
    run->resources_seen += count_in_scope(run, scope);
    if (run->resources_seen > MOST_RESOURCES)
        run->resources_seen = count_in_scope(run, whole_scope(run));
    if (run->resources_seen <= MOST_RESOURCES)
        return NULL;
    return run_conflict(run, REASON_TOO_LARGE,
                        "the pod has more than 4096 requests, limits, resource claims and devices");
}

const struct slice *resources_owner(const struct run *run, const struct edit *edit)
{
    struct location at = journal_locate(&run->journal, edit->place);

    if (at.field && !text_is(at.field->key, "resources"))
        return NULL;
    return at.container ?: run->spec;
}
