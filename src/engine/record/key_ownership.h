/* Each label and annotation that the record names, split into what is ours and what is not. */
#pragma once

#include "engine/record/record.h"

struct record_entries {
    VECTOR_FIELDS(const struct record_entry *);
};

/* Only entries that the value bears out count: what somebody has changed since is theirs. */
struct key_ownership {
    enum key_type type;
    struct text key;
    struct text value;                /* absent if the pod lacks the key */
    struct text base;                 /* the value without our list items */
    const struct record_entry *owner; /* present if `base` is ours */
    struct record_entries items;      /* in the order of the value */
    struct record_entries outdated;   /* those that the value doesn't bear out */
    struct record_entries repeats;    /* those that say what another does; only a forgery has any */
};

struct key_ownerships {
    VECTOR_FIELDS(struct key_ownership);
};

/* The labels or annotations of a pod or a template, or NULL. */
struct slice *metadata_map(const struct slice *pod, enum key_type type);

/* One of those. Absent if it has none of this key. */
struct text metadata_value(const struct slice *pod, enum key_type type, struct text key);

/* By enum key_type: "labels" and "annotations". */
extern const char *const metadata_map_names[];

/* Holds the record against a pod or a template. They come in the record's order. */
struct key_ownerships key_ownerships_read(const struct record *record, const struct slice *pod);

/* The value that the pod would have without us. */
static inline struct text key_original(const struct key_ownership *ownership)
{
    return ownership->owner ? ownership->owner->replaced : ownership->base;
}
