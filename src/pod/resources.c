#include "pod/resources.h"

#include "pod/containers.h"
#include "pod/quantity.h"

#include <math.h>

/* Reading 0.1 or 100m into a double is off by less than this share. */
#define READING_ERROR 1e-14

const char *const bound_names[] = {[REQUEST] = "requests", [LIMIT] = "limits"};
const char *const main_resources[] = {"cpu", "memory", NULL};
const char *const qos_class_names[] = {"BestEffort", "Burstable", "Guaranteed"};

struct slice *written_amounts(const struct slice *owner, enum bound bound)
{
    return slice_get(slice_get(owner, "resources"), bound_names[bound]);
}

double amount_of(const struct slice *quantity)
{
    double exact = quantity ? quantity_amount(quantity) * 1000 : NAN, nearest = round(exact);

    return fabs(exact - nearest) <= nearest * READING_ERROR ? nearest : ceil(exact);
}

double container_amount(const struct slice *container, enum bound bound, struct text resource,
                        const struct slice *defaults)
{
    return amount_of(slice_find(written_amounts(container, bound), resource)
                         ?: slice_find(written_amounts(container, LIMIT), resource)
                         ?: slice_find(slice_get(defaults, bound_names[bound]), resource));
}

double containers_total(const struct slice *spec, enum bound bound, struct text resource,
                        const struct slice *defaults)
{
    double lasting = 0, peak = NAN;

    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list)) {
            double amount = container_amount(container, bound, resource, defaults);
            peak = fmax(peak, lasting + amount);
            if (!isnan(amount) && !runs_to_completion(container))
                lasting += amount;
        }
    return peak;
}

bool gets_pod_level_limits(const struct slice *spec)
{
    const struct slice *requests = written_amounts(spec, REQUEST);

    if (slice_first(written_amounts(spec, LIMIT)))
        return true;
    if (!slice_first(requests))
        return false;
    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            SLICE_EACH(limit, written_amounts(container, LIMIT))
                if (is_huge_pages(limit->key) && !slice_find(requests, limit->key))
                    return true;
    return false;
}

static double pod_level_request(const struct slice *spec, struct text resource,
                                const struct slice *defaults, bool is_defaulted_last)
{
    const struct slice *requests = written_amounts(spec, REQUEST);
    const struct slice *limits = written_amounts(spec, LIMIT);

    if (slice_find(requests, resource) ||
        !(gets_pod_level_limits(spec) || (is_defaulted_last && slice_first(requests))))
        return amount_of(slice_find(requests, resource));
    double total = containers_total(spec, REQUEST, resource, defaults);
    return isnan(total) ? amount_of(slice_find(limits, resource)) : total;
}

static bool limits_every_container(const struct slice *spec, struct text resource,
                                   const struct slice *defaults)
{
    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            if (isnan(container_amount(container, LIMIT, resource, defaults)))
                return false;
    return true;
}

double pod_level_amount(const struct slice *spec, enum bound bound, struct text resource,
                        const struct slice *defaults, int kubernetes)
{
    bool is_defaulted_last = kubernetes >= FIRST_TO_DEFAULT_POD_LEVEL_LAST;
    const struct slice *limit = slice_find(written_amounts(spec, LIMIT), resource);

    if (bound == LIMIT && (limit || !is_defaulted_last))
        return amount_of(limit);
    double request = pod_level_request(spec, resource, defaults, is_defaulted_last);
    if (bound == REQUEST || isnan(request))
        return request;
    return limits_every_container(spec, resource, defaults)
               ? fmax(request, containers_total(spec, LIMIT, resource, defaults))
               : NAN;
}

/* For one resource. An amount of zero counts as none. */
static enum qos_class class_of(double request, double limit)
{
    if (limit > 0 && request == limit)
        return QOS_GUARANTEED;
    return request > 0 || limit > 0 ? QOS_BURSTABLE : QOS_BEST_EFFORT;
}

/* A whole has the class of its parts if they agree. Otherwise it is Burstable. */
static enum qos_class class_of_parts(unsigned classes)
{
    if (classes == 1U << QOS_GUARANTEED)
        return QOS_GUARANTEED;
    return classes & ~(1U << QOS_BEST_EFFORT) ? QOS_BURSTABLE : QOS_BEST_EFFORT;
}

enum qos_class container_qos_class(const struct slice *container, const struct slice *defaults)
{
    unsigned classes = 0;

    for (const char *const *name = main_resources; *name; name++)
        classes |= 1U << class_of(container_amount(container, REQUEST, text_of(*name), defaults),
                                  container_amount(container, LIMIT, text_of(*name), defaults));
    return class_of_parts(classes);
}

enum qos_class pod_qos_class(const struct slice *spec, const struct slice *defaults, int kubernetes)
{
    unsigned classes = 0;

    if (slice_first(written_amounts(spec, REQUEST)) || slice_first(written_amounts(spec, LIMIT))) {
        for (const char *const *name = main_resources; *name; name++)
            classes |= 1U << class_of(
                           pod_level_amount(spec, REQUEST, text_of(*name), defaults, kubernetes),
                           pod_level_amount(spec, LIMIT, text_of(*name), defaults, kubernetes));
        return class_of_parts(classes);
    }
    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            classes |= 1U << container_qos_class(container, defaults);
    return class_of_parts(classes);
}

bool is_huge_pages(struct text resource)
{
    return text_starts_with(resource, text_of(HUGE_PAGES));
}

bool is_extended_resource(struct text resource)
{
    return text_matches_glob(resource, text_of("*/*")) &&
           !text_matches_glob(resource, text_of("*kubernetes.io/*"));
}

bool is_indivisible(struct text resource)
{
    return is_huge_pages(resource) || is_extended_resource(resource);
}
