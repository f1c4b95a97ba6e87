/*
 * The namespaces for which tenants' policies need each call of the webhook. A need outlasts its
 * policy by some seconds, so no tenant can keep the registration, which all share, in flux. No I/O.
 */
#pragma once

#include "policy/ruleset.h"

enum tenant_call {
    TENANT_CALL_PODS,
    TENANT_CALL_BINDINGS,
    TENANT_CALL_RESTARTS,
    TENANT_CALL_COUNT,
};

/* Zeroed is none. */
struct tenant_calls {
    struct map namespaces[TENANT_CALL_COUNT]; /* each to the second in which it lapses, or to 0 */
    size_t lingering;                         /* how many are to lapse */
};

#define TENANT_CALLS_LINGER_SECONDS 5

/* Takes in the namespace's policies as they are now. True if the registration has to grow. */
bool tenant_calls_follow(struct tenant_calls *calls, const struct ruleset *rules,
                         struct text namespace, double now);

/* Drops the needs that have lapsed, and is true if there were any. */
bool tenant_calls_expire(struct tenant_calls *calls, double now);

/* In order. None if they are too many to list. */
struct texts tenant_calls_names(const struct tenant_calls *calls, enum tenant_call call,
                                struct arena *arena);

void tenant_calls_cleanup(struct tenant_calls *calls);
