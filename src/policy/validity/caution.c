#include "policy/validity/caution.h"

#include "pod/quantity.h"
#include "pod/resources.h"
#include "policy/syntax.h"

#include <arpa/inet.h>

enum {
    FIRST_WITH_CONTAINER_RESTARTS = 35
};

static bool is_at(const struct visit *visit, enum schema_id field)
{
    return visit && visit->field == &schemas[field];
}

static const char *address_doubt(struct text address)
{
    AUTO_FREE char *copy = text_copy(address);
    struct in6_addr parsed;

    if (inet_pton(AF_INET, copy, &parsed) == 1 ||
        (inet_pton(AF_INET6, copy, &parsed) == 1 && !IN6_IS_ADDR_V4MAPPED(&parsed)))
        return NULL;
    return "must be an IP address in its usual form";
}

/* The server compares a divisor's spelling, and caps an amount that is too large to spell. */
static const char *quantity_doubt(const struct visit *visit)
{
    AUTO(arena) scratch = {0};
    const struct slice *value = visit->value;
    bool is_divisor = is_at(visit, SCHEMA_ResourceFieldSelector_divisor);

    if (!is_divisor && !is_huge_pages(value->key))
        return NULL;
    struct text usual = quantity_canonical(&scratch, value);
    if (usual.data && quantity_amount(value) < (double)INT64_MAX &&
        (!is_divisor ||
         text_equal(usual, value->type == SLICE_STRING ? value->string : value->raw)))
        return NULL;
    return "must be a quantity in its usual form";
}

static const char *string_doubt(const struct visit *visit)
{
    struct text text = visit->value->string;

    if (is_at(visit->outer, SCHEMA_NodeSelectorRequirement_values) &&
        !is_at(visit->outer->outer->outer, SCHEMA_NodeSelectorTerm_matchFields))
        return label_value_fault(text) ? "must be a label's value in its usual form" : NULL;
    if (is_at(visit, SCHEMA_PersistentVolumeClaimSpec_volumeAttributesClassName) && text.length)
        return dns_subdomain_fault(text);
    if (is_at(visit, SCHEMA_HostAlias_ip) || is_at(visit->outer, SCHEMA_PodDNSConfig_nameservers))
        return address_doubt(text);
    return is_at(visit, SCHEMA_Container_restartPolicy) && !text.length ? "must not be empty"
                                                                        : NULL;
}

/* A sidecar has it already, so a rule that gives it to the pod's containers means the others. */
static void check_restarts(struct objections *found, const struct visit *policy)
{
    if (is_at(policy->outer->outer, SCHEMA_PodSpec_initContainers))
        return;
    found->since = FIRST_WITH_CONTAINER_RESTARTS;
    objection_add(found, OBJECTION_GATED, policy->path,
                  "Kubernetes has this by default only from 1.%d", found->since);
}

void check_cautiously(struct objections *found, const struct visit *visit)
{
    const char *doubt = NULL;

    if (visit->field->type == SCHEMA_Quantity)
        doubt = quantity_doubt(visit);
    else if (visit->value->type == SLICE_STRING)
        doubt = string_doubt(visit);
    if (doubt)
        objection_add(found, OBJECTION_INVALID, visit->path, "%s", doubt);
    else if (is_at(visit, SCHEMA_Container_restartPolicy))
        check_restarts(found, visit);
}
