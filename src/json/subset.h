/*
 * Some of a JSON value, as a tree of its members' names. Lists are seen through: the members of a
 * list's subset are those of each of its entries. NULL is the subset that has nothing.
 */
#pragma once

#include "json/slice.h"

/* Zeroed, it has the value's outline alone: that it is there, and how long a list is. */
struct subset {
    struct text name;
    bool is_whole; /* then its members don't matter */
    struct subset *first, *next;
};

/* The member of this name, which is made if need be. The name is borrowed. */
struct subset *subset_add(struct arena *arena, struct subset *subset, struct text name);

/* What the subset has of a member. A whole one has all of each. */
const struct subset *subset_member(const struct subset *subset, struct text name);

/* The same for a dotted path, such as "metadata.labels". */
const struct subset *subset_at(const struct subset *subset, const char *path);

/* Adds all of `other` to `*subset`, which is made if need be. Names are borrowed. One that
 * would have very many members becomes whole. */
void subset_merge(struct arena *arena, struct subset **subset, const struct subset *other);

/* Itself and its members, at every depth. */
size_t subset_size(const struct subset *subset);

/* With names of its own. */
struct subset *subset_clone(struct arena *arena, const struct subset *subset);

bool subset_equal(const struct subset *a, const struct subset *b);

/* A copy of what the subset has of the value. */
struct slice *subset_copy(struct arena *arena, const struct subset *subset,
                          const struct slice *value);
