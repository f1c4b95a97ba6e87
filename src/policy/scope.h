/*
 * Where a tenant's policy ends. A tenant is a namespace with NamespacedPodMutationPolicies. All
 * that sets those apart from the cluster's policies is decided here: what they are called, what
 * they may not say, and what they may see. engine/tenants/ has how they give way.
 */
#pragma once

#include "base/error.h"
#include "policy/field.h"

#define DEFAULT_TENANT_NODE_LABELS "topology.kubernetes.io/*"
/* In place of a failure's own words, which may name the operator's namespace or other webhooks. */
#define CAUSE_FOR_A_TENANT "the operator's log has the cause"
/* Stands for all tenants' policies in a metric's label. No policy can have this name. */
#define ALL_TENANTS "(tenants)"

enum {
    TENANT_MOST_POLICIES = 32,
    TENANT_MOST_SPEC_BYTES = 4 * 1024 * 1024, /* of those together, as JSON */
    LONGEST_SCOPED_NAME = 63 + 1 + 253,
};

/* How the operator is run, as far as tenants go. */
struct tenancy {
    bool is_on;
    struct texts node_labels; /* globs */
};

static inline bool is_tenants(const struct policy *policy)
{
    return policy->namespace.data;
}

/* Whether the first is the cluster's and the second a tenant's, whatever their priorities. */
static inline bool is_above(const struct policy *policy, const struct policy *other)
{
    return !is_tenants(policy) && is_tenants(other);
}

/* The two parts of a policy's name. The first is absent for one of the cluster's. */
struct text scope_of(struct text policy);
struct text name_within_scope(struct text policy);

/* The name of the policy that a resource of either kind stands for. It is terminated. */
struct text scoped_name(struct arena *arena, const struct slice *resource);

/* Whether the policy of this name, if there is one, can have a say in the namespace. */
static inline bool scope_reaches(struct text policy, struct text namespace)
{
    return !scope_of(policy).data || text_equal(scope_of(policy), namespace);
}

/* The policy's name, as a metric's label has it. */
static inline const char *metric_label_of(struct text terminated_name)
{
    return scope_of(terminated_name).data ? ALL_TENANTS : terminated_name.data;
}

/* Notes a problem for each field of a tenant's spec that only the cluster's policies may have. */
void scope_check(struct field spec);

/* Why the policy's expressions may not read this input anywhere; or NULL. */
const char *scope_refusal(const struct policy *policy, enum input input);

/* The types of container that it may change, as bits of enum container_type. */
unsigned scope_container_types(const struct policy *policy);

/* Whether a tenant's rules may ask about objects of this kind at all. */
bool tenant_may_look_up(enum fact_kind kind);

/* For each item of --tenant-node-labels. */
bool tenancy_check_node_label(struct text glob, struct error **error);

/* Of a node, a tenant sees only the name and these labels. */
bool tenant_sees_node_label(const struct tenancy *tenancy, struct text key);
