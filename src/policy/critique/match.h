/* Tests that can never hold, or that hold for everything where their author may expect nothing. */
#pragma once

#include "policy/critique/installation.h"
#include "policy/field.h"
#include "policy/validity/objection.h"

/* `field` is spec.match, and has no problems. */
void critique_match(struct objections *found, struct field field,
                    const struct installation *installation);

/* `subject` is what the list or selector chooses among: "container". */
void critique_list(struct objections *found, struct field list, const char *subject);

/* False if it contradicts itself. `consequence` is what then follows: "the rule never applies". */
bool critique_selector(struct objections *found, struct field field,
                       const struct selector *selector, const char *subject,
                       const char *consequence);

/* Whether whatever fits one of the `others` is sure to fit one of the `globs`. */
bool globs_take_in(const struct texts *globs, const struct texts *others);
