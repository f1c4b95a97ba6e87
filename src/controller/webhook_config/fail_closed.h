/* The namespaces of policies with `failurePolicy: Fail`, as CEL for match conditions. No I/O. */
#pragma once

#include "controller/webhook_config/selector.h"
#include "policy/ruleset.h"

enum {
    /* CEL refuses an expression of over 100,000 characters. */
    LONGEST_NAMESPACE_TEST = 99 * 1000,
    /* Each test's webhook repeats the tests before it, and etcd stores no object over 1.5 MiB. */
    MOST_NAMESPACE_TESTS = 3,
    MOST_TESTS_FOR_DEBUGGING = 1,
};

/* Some of the namespaces. Two groups may overlap. */
struct closed_group {
    struct text test;   /* of `request.namespace`; it can't fail to evaluate */
    struct texts names; /* the same namespaces, if a selector can list them; otherwise none */
    struct policy_list policies;
};

struct closed_namespaces {
    VECTOR(struct closed_group) groups;
    struct policy_list left_out; /* there was no room for them, so they fail open */
};

static inline bool policy_asks_to_fail_closed(const struct policy *policy)
{
    return policy->fails_closed && !policy->audit;
}

/* Policies get their room in the order in which they run. */
struct closed_namespaces closed_namespaces_of(struct arena *arena, const struct ruleset *rules);

/* The same among the policies that reach debug containers. `for_pods` is the answer above. */
struct closed_namespaces closed_to_debugging(struct arena *arena, const struct ruleset *rules,
                                             const struct closed_namespaces *for_pods);
