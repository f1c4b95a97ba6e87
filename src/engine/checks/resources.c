/* Requests and limits that contradict each other. */
#include "engine/checks/checks.h"

#include "pod/containers.h"
#include "pod/quantity.h"

#include <math.h>

/* Two spellings of one amount, such as 0.1 and 100m, differ by less than this share of it. */
#define ROUNDING 1e-14

enum {
    MOST_RESOURCES = 4096,
    AMOUNT_STEPS = 20,
};

static bool exceeds(double value, double bound)
{
    return value > bound * (1 + ROUNDING);
}

static double amount_of(const struct slice *owner, const char *path, struct text resource)
{
    return quantity_amount(slice_find(slice_at(owner, path), resource));
}

/* A request for one of these must equal its limit. */
static bool is_indivisible(struct text resource)
{
    return text_starts_with(resource, text_of("hugepages-")) ||
           (text_matches_glob(resource, text_of("*/*")) &&
            !text_matches_glob(resource, text_of("*kubernetes.io/*")));
}

static bool names_resource(const struct slice *owner, const char *glob)
{
    SLICE_EACH(list, slice_get(owner, "resources"))
        SLICE_EACH(amount, list)
            if (text_matches_glob(amount->key, text_of(glob)))
                return true;
    return false;
}

static const struct note *huge_pages_conflict(struct run *run, const struct slice *container)
{
    if (!names_resource(container, "hugepages-*") || names_resource(container, "cpu") ||
        names_resource(container, "memory"))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT,
                        "container %.*s would have huge pages without cpu or memory",
                        NAME_ARGS(container_name(container)));
}

/* To compare one of the pod's own amounts with a container's. */
static size_t steps_for(const struct slice *amount)
{
    return AMOUNT_STEPS + slice_item_size(amount) / BYTES_CHECKED_IN_A_STEP;
}

/* `owner` is a container, or the pod's spec. */
static const struct note *requests_conflict(struct run *run, const struct slice *owner)
{
    CHARGED_EACH(request, slice_at(owner, "resources.requests"), &run->budget, AMOUNT_STEPS) {
        double asked = quantity_amount(request);
        double limit = amount_of(owner, "resources.limits", request->key);
        bool above = exceeds(asked, limit);
        if (above || (is_indivisible(request->key) && exceeds(limit, asked)))
            return run_conflict(
                run, above ? REASON_REQUEST_ABOVE_LIMIT : REASON_SETTING_CONFLICT,
                "the %.*s request of %s%.*s would %s its limit", NAME_ARGS(request->key),
                owner == run->spec ? "the pod" : "container ", NAME_ARGS(container_name(owner)),
                above ? "be above" : "differ from");
    }
    return NULL;
}

/* What the containers ask for at the busiest moment. */
static double peak_request(struct scope scope, struct text resource)
{
    double lasting = 0, peak = 0;

    VECTOR_EACH(container, &scope.containers) {
        double asked = amount_of(*container, "resources.requests", resource);
        if (isnan(asked))
            asked = fmax(0, amount_of(*container, "resources.limits", resource));
        peak = fmax(peak, lasting + asked);
        if (!runs_to_completion(*container))
            lasting += asked;
    }
    return peak;
}

static const struct note *pod_total_conflict(struct run *run, struct scope scope, const char *path)
{
    CHARGED_EACH(total, slice_at(run->spec, path), &run->budget,
                 steps_for(total) * scope.containers.count)
        if (exceeds(peak_request(scope, total->key), quantity_amount(total)))
            return run_conflict(run, REASON_REQUEST_ABOVE_LIMIT,
                                "the containers' %.*s requests would be above the pod's %s",
                                NAME_ARGS(total->key), path);
    return NULL;
}

static const struct note *pod_limits_conflict(struct run *run, const struct slice *container)
{
    if (container_is_init(container))
        return NULL;
    CHARGED_EACH(limit, slice_at(run->spec, "resources.limits"), &run->budget, steps_for(limit))
        if (exceeds(amount_of(container, "resources.limits", limit->key), quantity_amount(limit)))
            return run_conflict(run, REASON_REQUEST_ABOVE_LIMIT,
                                "the %.*s limit of container %.*s would be above the pod's",
                                NAME_ARGS(limit->key), NAME_ARGS(container_name(container)));
    return NULL;
}

const struct note *resources_conflict(struct run *run, struct scope scope)
{
    VECTOR_EACH(container, &scope.containers) {
        RETURN_CONFLICT(requests_conflict(run, *container));
        RETURN_CONFLICT(huge_pages_conflict(run, *container));
        RETURN_CONFLICT(pod_limits_conflict(run, *container));
    }
    RETURN_CONFLICT(requests_conflict(run, run->spec));
    RETURN_CONFLICT(pod_total_conflict(run, scope, "resources.requests"));
    return pod_total_conflict(run, scope, "resources.limits");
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
