/* Removals and image rewrites that are legal, but can't do what was meant. */
#pragma once

#include "policy/field.h"
#include "policy/validity/objection.h"

/* `field` is the rule's source, and has no problems. */
void critique_removal(struct objections *found, struct field field, const struct removal *removal);
void critique_rewrite(struct objections *found, struct field field,
                      const struct image_rewrite *rewrite);
