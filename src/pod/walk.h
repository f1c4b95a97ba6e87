/* Visiting each value in a pod, or in a part of one, with its field and its path. */
#pragma once

#include "pod/schema.h"

struct visit {
    const struct slice *value;
    const struct schema *field;  /* NULL if the schema lacks it */
    const struct schema *holder; /* the field of what holds the value; NULL at the start */
    struct text path;            /* valid during the call. A map's key is written as ["key"]. */
};

/* Returns whether to go on to what the value holds. */
typedef bool pod_visitor(void *context, const struct visit *visit);

/*
 * Visits `value`, which is at `path` and may be NULL, and then what it holds. It passes over nulls,
 * and doesn't enter a value of the wrong type or one that the schema lacks.
 */
void pod_walk(const struct schema *field, const struct slice *value, struct text path,
              pod_visitor *visitor, void *context);
