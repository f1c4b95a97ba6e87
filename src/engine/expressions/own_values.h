/*
 * The author's values that rules took and that expressions read, as the record's `had` keeps them:
 * by the path of an object, the members to put back. It has no value of env, args or command.
 */
#pragma once

#include "engine/run.h"

/* Records where `undone`, which is what the footprints give back, isn't the author's spec. */
void own_values_record(struct run *run, const struct slice *authors, const struct slice *undone);

/* Puts them back into such a spec. */
void own_values_restore(struct run *run, struct slice *undone);

/* Says that nobody knows what the place held. A variable keeps its name. */
void own_value_is_lost(struct draft *draft, struct slice *place);

/* The same for a member or an entry that the collection no longer has. */
void own_item_is_lost(struct draft *draft, struct slice *collection, struct text key);
