/* What a store keeps of its objects only while a policy reads it. */
#pragma once

#include "kube/resource.h"
#include "policy/ruleset.h"

/* Zeroed is nothing. */
struct extras {
    bool service_account;     /* of a pod or a template */
    bool workload_labels;     /* nodes, namespaces and pods have theirs anyway */
    struct texts annotations; /* globs, in order; pods have all of theirs anyway */

    /* What expressions read of a pod or a template. */
    struct subset *spec;
    bool all_owners, finalizers;
    bool token_name; /* which is random, and so makes the pod unlike its replicas */
};

/* All that any policy could read of the objects that facts are drawn from. */
extern const struct extras all_extras;

/* What these rules read of the resource. It lives in `arena`. */
struct extras extras_of(struct arena *arena, const struct ruleset *rules, enum resource resource);

struct extras extras_copy(struct arena *arena, const struct extras *extras);
bool extras_equal(const struct extras *a, const struct extras *b);
bool extras_keep_annotation(const struct extras *extras, struct text key);
