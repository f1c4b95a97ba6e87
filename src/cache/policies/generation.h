/* One generation of a policy, with the API server's verdict on it and what it was made from. */
#pragma once

#include "policy/policy.h"

enum policy_state {
    POLICY_CHECKING, /* waiting for the API server's verdict */
    POLICY_VALID,
    POLICY_INVALID, /* see the policy's `problems` */
};

struct generation {
    struct policy *policy;
    char *resource; /* as JSON; once it is valid, only its spec is sure to be there */
    enum policy_state state;
    bool is_lost;         /* the policy has gone back to before it, as when etcd is restored */
    uint64_t fingerprint; /* of the revision that it was read from or written as; or 0 */
};

static inline void generation_free(struct generation *generation)
{
    if (!generation)
        return;
    policy_free(generation->policy);
    free(generation->resource);
    free(generation);
}
DEFINE_AUTO(generation, generation_free)
