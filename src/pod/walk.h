/* Visiting each value in a pod, or in a part of one, with its field and its path. */
#pragma once

#include "base/buffer.h"
#include "pod/schema.h"

struct visit {
    const struct slice *value;
    const struct schema *field; /* NULL if the schema lacks it */
    const struct visit *outer;  /* the visit to what holds the value; NULL at the start */
    struct text path;           /* valid during this visit's own call */
};

/* Appends a field as .name, or as ["name"] if it is odd. */
void path_add_member(struct buffer *path, struct text name);

/* Appends the step to an item: [0] in a list, ["key"] in a map. `holder` may be NULL. */
void path_add_item(struct buffer *path, const struct schema *holder, const struct slice *item,
                   size_t index);

/* Returns whether to go on to what the value holds. */
typedef bool pod_visitor(void *context, const struct visit *visit);

/*
 * Visits `value`, which is at `path` and may be NULL, and then what it holds. It passes over nulls,
 * and doesn't enter a value of the wrong type or one that the schema lacks.
 */
void pod_walk(const struct schema *field, const struct slice *value, struct text path,
              pod_visitor *visitor, void *context);

/* The same, from a place that the caller has reached by itself. */
void pod_walk_from(const struct visit *start, pod_visitor *visitor, void *context);
