/* What the API server asks of the fields of a volume's source together. */
#pragma once

#include "pod/walk.h"
#include "policy/validity/objection.h"

/* Takes any object of the schema. */
void check_source(struct objections *found, const struct visit *object);
