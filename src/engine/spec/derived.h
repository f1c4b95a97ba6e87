/*
 * Fields that the API server derives from others. It has done so before it calls us, and does so
 * again afterwards, but only for those that are absent.
 */
#pragma once

#include "engine/run.h"

/* Fills in the run's on_arrival. Call it before the first edit. */
void note_arrival(struct run *run);

/* Removes what was derived from the values that the rule has changed, from this edit on. */
void drop_derived(const struct turn *turn, size_t first_edit);

/* Whether a rule could have been skipped for a value that the server would fill in. Takes NULL. */
bool may_be_mended_by_derived(const struct note *conflict);

/* Whether the server will fill in this absent member. False unless the run `keeps_derived`. */
bool is_about_to_be_derived(struct run *run, const struct slice *object, struct text key);

/* Whether the server would take this toleration out again, as it merges in a runtime class's. */
bool is_about_to_be_pruned(struct run *run, const struct slice *toleration);

/* Once the rules are done, fills in what the server would fill in too late, or not at all. */
void derive_for_the_server(struct run *run);
