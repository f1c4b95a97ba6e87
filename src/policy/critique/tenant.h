/* What a tenant's policy can't do as the operator is run. No warning names another namespace. */
#pragma once

#include "policy/critique/installation.h"
#include "policy/validity/objection.h"

/* `root` is the whole resource. */
void critique_tenancy(struct objections *found, struct field root,
                      const struct installation *installation);

/* `field` is the source of a tenant's rule, and has no problems. */
void critique_node_reads(struct objections *found, struct field field, const struct rule *rule,
                         const struct tenancy *tenancy);
