/* What the API server asks of one object's members together. */
#pragma once

#include "pod/walk.h"
#include "policy/validity/objection.h"

/* The visit is to an object, whose members may be of any type. */
void check_relations(struct objections *found, const struct visit *object);
