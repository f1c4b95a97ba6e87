/*
 * Edits to sliced JSON. They are made in place, so later readers see them, and can be taken back to
 * a mark. Each leaves its trace in a slice's state, from which json/patch.h writes a patch.
 */
#pragma once

#include "json/slice.h"

/* Start from `struct draft draft = {.arena = arena}`. New values live in the arena. */
struct draft {
    struct arena *arena;
    VECTOR(struct draft_step) steps;
    ptrdiff_t growth;    /* what the edits have added to slice_size() */
    struct slice *spare; /* left by rollbacks, and used again: repeated tries take no more room */
};

/* Values to pass to the functions below, which copy the slices but borrow their text. */
#define DRAFT_STRING(text) (&(struct slice){.type = SLICE_STRING, .string = (text)})
#define DRAFT_EMPTY(collection_type) (&(struct slice){.type = (collection_type)})

/* These return the value in its new place. draft_put() adds or replaces a member. */
struct slice *draft_put(struct draft *draft, struct slice *object, struct text key,
                        const struct slice *value);
struct slice *draft_replace(struct draft *draft, struct slice *place, const struct slice *value);

/* Puts `value` ahead of the element `before`, or last if that is NULL. */
struct slice *draft_insert(struct draft *draft, struct slice *array, struct slice *before,
                           const struct slice *value);

static inline struct slice *draft_append(struct draft *draft, struct slice *array,
                                         const struct slice *value)
{
    return draft_insert(draft, array, NULL, value);
}

/* The member `key`, made an empty array or object first if it isn't of that type. */
struct slice *draft_ensure(struct draft *draft, struct slice *object, const char *key,
                           enum slice_type type);

/* The place of the member `key`. If there is none it makes a vacant one, which is no edit. */
struct slice *draft_reserve(struct draft *draft, struct slice *object, struct text key);

/* Removes an element or a member. Takes NULL, and a place that is already empty. */
void draft_remove_item(struct draft *draft, struct slice *item);

/* Removes an object's member, if it has one. */
static inline void draft_remove(struct draft *draft, struct slice *object, struct text key)
{
    draft_remove_item(draft, slice_place(object, key));
}

static inline size_t draft_mark(const struct draft *draft)
{
    return draft->steps.count;
}

/* Takes back the edits made since `mark`, which voids pointers into the values that they added. */
void draft_rollback(struct draft *draft, size_t mark);

static inline bool draft_changed(const struct slice *value)
{
    return value && value->state != SLICE_UNCHANGED && value->state != SLICE_VACANT;
}

/* Whether the value at a dotted path has changed, or has gone with something that held it. */
bool draft_changed_at(const struct slice *object, const char *path);
