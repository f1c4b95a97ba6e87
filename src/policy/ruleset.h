/* The valid policies, in the order in which they run. It borrows them. Zeroed is empty. */
#pragma once

#include "base/map.h"
#include "policy/match_index.h"

/* The policies of one scope: the cluster's, or a tenant's. */
struct lineup {
    VECTOR(const struct policy *) policies; /* by falling priority, then by name */
    struct reads reads;                     /* of all their expressions together */
    struct arena arena;                     /* holds those */
};

/*
 * What any tenant's policy has needed of the caches so far. All namespaces share those, and they
 * list again to keep more. So this only grows, and in few steps, whatever tenants write.
 */
struct tenants_needs {
    unsigned facts, workloads; /* as in `struct needs` */
    bool any, whole_pods, volume_names;
    bool workload_labels, workload_annotations, namespace_annotations;
};

struct ruleset {
    struct lineup cluster;
    struct map tenants;        /* from each namespace that has policies to its `struct lineup` */
    struct map by_name;        /* of all */
    struct match_index *index; /* emptied by a change of the cluster's, and filled when needed */
    struct tenants_needs tenants_needs;
    unsigned tenants_needs_grown; /* how often */
};

/* Replaces any policy of the same name. */
void ruleset_put(struct ruleset *rules, const struct policy *policy);
void ruleset_remove(struct ruleset *rules, struct text name);
const struct policy *ruleset_find(const struct ruleset *rules, struct text name);
void ruleset_cleanup(struct ruleset *rules);

/* A view without the tenants' policies. Valid until the rule set changes; not to be cleaned up. */
struct ruleset ruleset_of_cluster(const struct ruleset *rules);

/* Those of the namespace itself. Never NULL. */
const struct lineup *ruleset_tenant(const struct ruleset *rules, struct text namespace);

/* Declares `policy` as each that has a say in the namespace, in order. `break` doesn't end it. */
#define POLICIES_IN(policy, rules, namespace)                                                    \
    for (const struct lineup *const *lineup_ =                                                   \
             (const struct lineup *const[]){&(rules)->cluster, ruleset_tenant(rules, namespace), \
                                            NULL};                                               \
         *lineup_; lineup_++)                                                                    \
        VECTOR_EACH(policy, &(*lineup_)->policies)

/* Numbers the cluster's policies by their place. Valid until the rule set changes. */
const struct match_index *ruleset_index(const struct ruleset *rules);

/* The cluster's all go before any tenant's. */
bool policy_runs_before(const struct policy *a, const struct policy *b);
