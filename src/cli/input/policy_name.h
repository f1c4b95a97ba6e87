/* A policy's name, as people write it for status and --remove. */
#pragma once

#include "base/arena.h"
#include "kube/resource.h"

/* All is borrowed from the word. */
struct policy_name {
    enum resource kind;    /* RESOURCE_COUNT for a bare NAME, which may be of either */
    struct text namespace; /* absent unless it is written */
    struct text name;
};

/* Takes NAME, NAMESPACE/NAME and KIND/NAME. A word that spells one of the kinds is the kind. */
struct policy_name policy_name_read(struct text word);

/* As a tenant's policy is called: NAMESPACE/NAME. `namespace` counts if the name has none. */
struct text policy_name_in(struct arena *arena, struct policy_name name, const char *namespace);
