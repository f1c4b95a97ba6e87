/* Finding the places of a pod's spec by their exact paths, in one walk that enters nothing else. */
#pragma once

#include "engine/replay/footprint.h"

/* Zeroed is empty. */
struct places {
    struct hash_index by_path, holders;
};

/* Where to file something under this path, which is borrowed. */
void **places_slot(struct arena *arena, struct places *places, struct text path);

struct found_place {
    struct slice *item;
    void *filed;    /* NULL if it only holds such places */
    bool is_holder; /* then they have been visited */
};

/* True if the item is to be taken out. */
typedef bool place_visitor(void *context, const struct found_place *found);

/* What is left empty goes too, since it wasn't there either. */
void places_walk(const struct places *places, struct draft *draft, struct slice *spec,
                 place_visitor *visitor, void *context);

/* What places_file() files. */
struct filed_trace {
    const struct footprint *footprint;
    const struct trace *trace;
    const struct filed_trace *next; /* of the same path */
};

void places_file(struct arena *arena, struct places *places, const struct footprint *footprint);
