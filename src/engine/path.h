/* Paths such as spec.containers[app].env[TZ], which hold however the lists' entries move. */
#pragma once

#include "pod/schema.h"

enum path_style {
    PATH_SHORT, /* for people: an entry goes by its first key, as in tolerations[gpu] */
    PATH_EXACT, /* with all that tells it from the others: tolerations[gpu NoSchedule a100] */
};

/* Appends the step from a collection of this schema to `item`. Returns the item's, or NULL. */
const struct schema *path_add_step(struct buffer *path, const struct schema *collection,
                                   const struct slice *item, enum path_style style);

/* Of what an exact path has in the brackets after this list, the part that a short one has too. */
struct text path_first_key(const struct schema *list, struct text written);

/* The whole path to a place in `pod`, also one that has been removed. */
struct text path_to(struct arena *arena, const struct slice *pod, const struct slice *place,
                    enum path_style style);

/* Of a place in the pod's spec; an entry of a list has the list's. NULL if the schema lacks it. */
const struct schema *path_schema(const struct slice *pod, const struct slice *place);

/* For the exact paths of many places. Neighbours share the work of reaching their collection. */
struct path_writer {
    struct buffer path;
    const struct slice *collection; /* the last place's */
    const struct schema *schema;    /* the collection's */
    size_t length;                  /* of the collection's path */
};

/* For a place inside the pod's spec. The text is valid until the next call. */
struct text path_writer_reach(struct path_writer *writer, const struct slice *pod,
                              const struct slice *place);

void path_writer_cleanup(struct path_writer *writer);
