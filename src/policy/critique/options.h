/* What a policy says of itself, outside its match and its rules, to no effect. */
#pragma once

#include "policy/critique/installation.h"
#include "policy/field.h"
#include "policy/validity/objection.h"

/* `root` is the whole resource. */
void critique_own_namespace(struct objections *found, struct field root);

/* Only for a policy without problems, since these depend on all of its rules. */
void critique_options(struct objections *found, struct field spec,
                      const struct installation *installation);
