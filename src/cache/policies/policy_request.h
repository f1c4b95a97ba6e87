/* Where the API server keeps a policy of either kind. */
#pragma once

#include "kube/client.h"
#include "policy/scope.h"

static inline enum resource resource_of_policy(struct text name)
{
    return scope_of(name).data ? RESOURCE_TENANT_POLICY : RESOURCE_POLICY;
}

/* A GET, which borrows from `name`. */
static inline struct kube_request request_for_policy(struct text name)
{
    return (struct kube_request){.resource = resource_of_policy(name),
                                 .namespace = scope_of(name),
                                 .name = name_within_scope(name)};
}
