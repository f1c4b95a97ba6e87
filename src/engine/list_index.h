/*
 * Finds the entries of a pod's list by their first key. A short list is searched, and a long one
 * gets an index when it is first asked about, so a look-up's cost doesn't grow with the list.
 */
#pragma once

#include "engine/budget.h"
#include "pod/schema.h"

/* What an entry is found by. In a list with no schema, that is its `name`. */
struct text list_entry_key(const struct schema *schema, const struct slice *entry);

/* The entries with this key, in order. `list` may be NULL, and always goes with the same schema. */
struct slices list_find(struct arena *arena, struct budget *budget, struct slice *list,
                        const struct schema *schema, struct text key);

/* The entries of a list of mounts that may lie above or below `path`. There may be others too. */
struct slices list_find_nested(struct arena *arena, struct budget *budget, struct slice *list,
                               struct text path);

/* Whether a variable in a container's `env` refers to `name`, or did before an edit. */
bool list_refers_to(struct arena *arena, struct budget *budget, struct slice *list,
                    struct text name);

/* Call it for each value that is replaced. */
void list_note_value(struct arena *arena, struct budget *budget, const struct slice *place);

/* Call it for each entry that is added to a list. An entry's key may not change. */
void list_note_entry(struct arena *arena, struct budget *budget, struct slice *entry);
