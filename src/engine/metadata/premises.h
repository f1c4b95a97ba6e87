/*
 * What a rule that gives labels or annotations needs before it can say which: its `when`, and the
 * pod's node if it reads that. One that can't tell goes on wanting what it gave.
 */
#pragma once

#include "engine/run.h"

/* False if the turn is over. */
bool premises_hold(const struct turn *turn);

/* Ends the turn of a rule that can't tell what it wants, for this reason. */
void want_despite(const struct turn *turn, const struct note *failure);

/* Says only that the rule can't tell all that it wants. want_despite() does so too. */
void turn_note_doubt(const struct turn *turn);

/* The first such rule that the cluster enforces and that may want this key, or NULL. */
const struct rule *doubtful_rule_for(struct run *run, enum key_type type, struct text key);

/* Absent if the pod has none yet. */
struct text turn_node_name(const struct turn *turn);

/* Whether one of the policy's rules that run at binding can give this label or annotation. */
bool binding_rule_covers(struct run *run, const struct policy *policy, enum key_type type,
                         struct text key);
