/*
 * Lists, maps and optionals. A list or a map of a variable is a view of its JSON, whose items
 * become values only as they are reached.
 */
#pragma once

#include "cel/steps.h"

struct cel_view {
    const struct slice *json;
    const struct cel_type *type;
};

/* These three borrow what they are given, and fail if it nests too deeply. NULL is over budget. */
struct cel_value cel_list(struct cel_evaluation *evaluation, const struct cel_value *items,
                          size_t count);
struct cel_value cel_some(struct cel_evaluation *evaluation, struct cel_value value);

/* Sorts the entries. Fails for a key that repeats, or whose kind no key may have. */
struct cel_value cel_map(struct cel_evaluation *evaluation, struct cel_entry *entries,
                         size_t count);

/* Items of a number that isn't known at first. Zeroed is empty. */
struct cel_items {
    VECTOR_FIELDS(struct cel_value);
};

/* False if the steps ran out. */
bool cel_append(struct cel_evaluation *evaluation, struct cel_items *items, struct cel_value item);

struct cel_value cel_list_of(struct cel_evaluation *evaluation, const struct cel_items *items);

/* Of keys and values in turn. */
struct cel_value cel_map_of(struct cel_evaluation *evaluation, const struct cel_items *pairs);

/* Gives a view its `length`, and its `items` or `entries`. False if the steps ran out. */
bool cel_unfold(struct cel_evaluation *evaluation, struct cel_value *collection);

/* Of a list or a map. */
size_t cel_count(struct cel_evaluation *evaluation, struct cel_value collection);

struct cel_cursor {
    struct cel_value list;
    size_t taken;
    const struct slice *next; /* of a view */
    struct cel_value item;
};

static inline struct cel_cursor cel_cursor_of(struct cel_value list)
{
    return (struct cel_cursor){.list = list};
}

/* Moves to the next item, and pays for that. False at the end, and if the steps ran out. */
bool cel_advance(struct cel_evaluation *evaluation, struct cel_cursor *cursor);

/* Declares `cursor`, whose `item` is each of the list's in turn. */
#define CEL_EACH(cursor, evaluation, list) \
    for (struct cel_cursor cursor = cel_cursor_of(list); cel_advance(evaluation, &cursor);)

/* False if the list has no such index. */
bool cel_item_at(struct cel_evaluation *evaluation, struct cel_value list, int64_t index,
                 struct cel_value *item);

/* False if the map has no such key. An object lacks its null members, as on the server. */
bool cel_find(struct cel_evaluation *evaluation, struct cel_value map, struct cel_value key,
              struct cel_value *value);

/* Whether a number of any kind is whole. It then becomes an int, or a uint if it is too large. */
bool cel_make_whole(struct cel_value *number);
