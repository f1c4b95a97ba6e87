/* A match that leaves no namespace in which the operator would change a pod. */
#pragma once

#include "policy/critique/installation.h"
#include "policy/field.h"
#include "policy/validity/objection.h"

/* Such as "is in the operator's --exclude-namespaces"; NULL if the operator acts there. */
const char *why_left_alone(const struct installation *installation, struct text namespace);

/* `field` is spec.match, and has no problems. */
void critique_namespaces(struct objections *found, struct field field,
                         const struct installation *installation);
