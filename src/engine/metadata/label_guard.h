/*
 * Keeps us off the labels by which a controller knows its pods. Change one, and the controller lets
 * the pod go and makes another, which we change too, without end.
 */
#pragma once

#include "engine/run.h"

/* Why the label must stay as it is, or NULL. */
const struct note *label_conflict(struct run *run, struct text key, bool only_adding);

/* For a rule that can give a label. */
void add_label_guard_needs(struct needs *needs);
