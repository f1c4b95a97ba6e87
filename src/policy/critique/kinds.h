/* Kinds of controller and of workload that no pod has, or that don't go together. */
#pragma once

#include "policy/field.h"
#include "policy/validity/objection.h"

/* `field` is what `match` was compiled from: spec.match, or one of its entries. */
void critique_kinds(struct objections *found, struct field field, const struct match *match,
                    const char *consequence);
