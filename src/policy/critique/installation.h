/* How the operator is run, as far as that bears on what a policy will do. */
#pragma once

#include "policy/scope.h"

/* All is borrowed. */
struct installation {
    const char *namespace; /* its own */
    struct texts watch_namespaces, exclude_namespaces;
    bool fails_closed; /* --failure-policy=Fail */
    struct tenancy tenancy;
};
