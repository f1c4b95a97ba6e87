/*
 * Fields that the API server derives from others. It has done so before it calls us, and does so
 * again afterwards, but only for those that are absent.
 */
#pragma once

#include "engine/run.h"

/* Fills in the run's first_resources. Call it before the first edit. */
void note_first_resources(struct run *run);

/* Removes what was derived from the values that the rule has changed, from this edit on. */
void drop_derived(const struct turn *turn, size_t first_edit);

/* Whether a second admission would find this absent member filled in. False in the first round. */
bool is_about_to_be_derived(struct run *run, const struct slice *object, struct text key);

/* Whether the server would take this toleration out again, as it merges in a runtime class's. */
bool is_about_to_be_pruned(struct run *run, const struct slice *toleration);
