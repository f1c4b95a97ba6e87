/* The rules that need no dry run, where they are legal but can't do what was meant. */
#pragma once

#include "policy/field.h"
#include "policy/validity/objection.h"

/* `field` is the rule's source, and has no problems. */
void critique_rule(struct objections *found, struct field field, const struct rule *rule);
