/*
 * Fields that the API server derives from others. It has done so before it calls us, and does so
 * again afterwards, but only for those that are absent.
 */
#pragma once

#include "engine/run.h"

enum {
    TOLERATION_STEPS = 12 /* to compare two */
};

/* Whether the server gives this pod a request of its own before its plugins and webhooks run. */
bool sums_up_first(const struct run *run);

/* Fills in the run's on_arrival. Call it before the first edit. */
void note_arrival(struct run *run);

/* Removes what was derived from the values that the rule has changed, from this edit on. */
void drop_derived(const struct turn *turn, size_t first_edit);

/* Whether the server would take this toleration out again, as it merges in a runtime class's. */
bool is_about_to_be_pruned(struct run *run, const struct slice *toleration);

/* As the first recorded rule has it that gives one of its name. Zeroed for one of the author's. */
struct fragment volume_as_given(struct run *run, const struct slice *volume);

/* For a field of a volume's source: whether a rule gave the volume, and the server this value. */
bool is_default_in_our_volume(struct run *run, const struct slice *place);
