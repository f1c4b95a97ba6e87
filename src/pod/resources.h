/*
 * A pod's requests and limits, as the API server will have them once it has filled in those that
 * are absent. An amount is a whole number of thousandths, or NAN if there is none, so that every
 * comparison with it is false. `defaults` is what pod/limit_range.h gives, or NULL.
 */
#pragma once

#include "json/slice.h"

enum bound {
    REQUEST,
    LIMIT,
};

/* The members of `resources` that hold them. */
extern const char *const bound_names[];

/* The map of a container's requests or limits as it is written, or that of the pod's spec. */
struct slice *written_amounts(const struct slice *owner, enum bound bound);

/* A quantity as an amount. The server rounds up. */
double amount_of(const struct slice *quantity);

/* A request that is absent is the container's own limit, and only then the default. */
double container_amount(const struct slice *container, enum bound bound, struct text resource,
                        const struct slice *defaults);

/* What the containers of `spec` come to at the busiest moment. NAN if none has the resource. */
double containers_total(const struct slice *spec, enum bound bound, struct text resource,
                        const struct slice *defaults);

#define HUGE_PAGES "hugepages-"

bool is_huge_pages(struct text resource);

/* One that is not Kubernetes' own, such as example.com/gpu. */
bool is_extended_resource(struct text resource);

/* A request for one of these must equal its limit. */
bool is_indivisible(struct text resource);

/* "cpu" and "memory", then NULL: what the QoS class and a pod's own `resources` are about. */
extern const char *const main_resources[];

/* From this release on, a pod's own `resources` are filled in after webhooks, and not before. */
enum {
    FIRST_TO_DEFAULT_POD_LEVEL_LAST = 37
};

/* Its own, or the containers' huge pages, which the server sums up for a pod with requests. */
bool gets_pod_level_limits(const struct slice *spec);

/* The pod's own request or limit of one of the main resources, on this minor release. */
double pod_level_amount(const struct slice *spec, enum bound bound, struct text resource,
                        const struct slice *defaults, int kubernetes);

/* In the order in which a node that is short of memory gives pods up. */
enum qos_class {
    QOS_BEST_EFFORT,
    QOS_BURSTABLE,
    QOS_GUARANTEED,
};

extern const char *const qos_class_names[];

enum qos_class container_qos_class(const struct slice *container, const struct slice *defaults);
enum qos_class pod_qos_class(const struct slice *spec, const struct slice *defaults,
                             int kubernetes);
