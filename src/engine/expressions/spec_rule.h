/*
 * A spec rule's expressions, through its steps. Selecting and merging go on after one has failed,
 * as they do when the budget is spent, and the rule is then taken back.
 */
#pragma once

#include "engine/expressions/inputs.h"

/* Whether the rule's own `when` holds. A running pod that got the rule passes. */
bool rule_is_on(struct run *run, const struct rule *rule);

/* Takes the step if it is, and reports an expression that failed in it. */
const struct note *take_rule_step(const struct turn *turn, rule_step *step);

/* A selector's `when`, which may be NULL. */
bool selector_holds(struct run *run, const struct rule *rule, const struct expression *when,
                    struct subject subject);

/* The overlay with the values of its pod's part. That part is empty if they can't be had. */
const struct overlay *overlay_with_values(struct run *run, const struct rule *rule);

/* The same with those of the part for this container or volume too. */
const struct overlay *overlay_for(struct run *run, const struct rule *rule, enum overlay_part part,
                                  const struct slice *target);

/* Whether a running pod got the rule just as it is now. */
bool is_running_with(struct run *run, const struct rule *rule);

/* Ends the rule's part in a round. An explanation gets where its values come from. */
void conclude_rule(const struct turn *turn, bool has_acted);

/* Whether it has some, and was neither off nor skipped in the last round. */
bool has_applied_with_expressions(const struct run *run, const struct rule *rule);

/* What an overlay has given the pod, if it has just been seen that it couldn't do so again. */
struct slices irreplaceable_work(struct run *run, const struct rule *rule);
