/* A match that leaves no namespace in which the operator would change a pod. */
#pragma once

#include "policy/critique/installation.h"
#include "policy/field.h"
#include "policy/validity/objection.h"

/* `field` is spec.match, and has no problems. */
void critique_namespaces(struct objections *found, struct field field,
                         const struct installation *installation);
