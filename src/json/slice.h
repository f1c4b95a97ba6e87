/*
 * The slicer: one pass over JSON text that checks it and notes where each value lies. Nothing is
 * copied or converted, so it is several times faster than building json-c objects, and a value
 * that we don't touch is written out again byte for byte.
 *
 * Every reader takes NULL and values of the wrong type, and then answers "absent". So look-ups
 * chain without checks: slice_string(slice_get(slice_get(pod, "spec"), "nodeName")).
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash_index.h"
#include "base/vector.h"

enum {
    SLICE_DEEPEST_NESTING = 200,
    /* Three times what fits in the largest object that etcd stores, and 40 MB of slices. */
    SLICE_MOST_VALUES = 500 * 1000,
    /* An object with more members gets an index, so that no look-up depends on its size. */
    SLICE_MOST_UNINDEXED = 48,
};

enum slice_type {
    SLICE_NULL,
    SLICE_BOOLEAN,
    SLICE_NUMBER,
    SLICE_STRING,
    SLICE_ARRAY,
    SLICE_OBJECT,
};

/* What json/draft.h has done to a value. */
enum slice_state {
    SLICE_UNCHANGED,
    SLICE_EDITED_INSIDE,
    SLICE_ADDED,
    SLICE_REPLACED,
    SLICE_REMOVED,
    SLICE_VACANT, /* a place that is empty, and that the original doesn't have either */
};

struct slice {
    struct text key; /* decoded; absent unless this is a member of an object */
    struct text raw; /* the JSON text; absent once that no longer describes the value */
    union {
        struct text string; /* decoded */
        struct {
            struct slice *first, *last;
        };
    };
    struct slice *next, *parent;
    /* From a large object's keys to its members. An array's index is its user's to make. */
    struct hash_index *index;
    uint32_t tag; /* its user's; 0 in a new slice or a copy */
    enum slice_type type : 8;
    enum slice_state state : 8;
};

struct slices {
    VECTOR_FIELDS(struct slice *);
};

/* The slices live in `arena` and point into `json`, which must outlive them. */
struct slice *slice_parse(struct arena *arena, struct text json, struct error **error);

/*
 * The same, but a `fieldsV1` of managedFields may be left as its text, with no members, unless it
 * has `f:nodeName`. These hold about half of a pod's values, and no other is ever looked up.
 */
struct slice *slice_parse_but_field_sets(struct arena *arena, struct text json,
                                         struct error **error);

/* A copy with no edits, whatever the original has had. */
struct slice *slice_copy(struct arena *arena, const struct slice *value);

/* A value of our own, such as "{\"a\":1}". It must be JSON. */
const struct slice *slice_constant(struct arena *arena, const char *json);

static inline bool slice_is(const struct slice *value, enum slice_type type)
{
    return value && value->type == type;
}

static inline bool slice_is_collection(const struct slice *value)
{
    return value && value->type >= SLICE_ARRAY;
}

static inline bool slice_is_gone(const struct slice *value)
{
    return value->state >= SLICE_REMOVED;
}

/* Whether neither it nor anything that holds it is gone. */
static inline bool slice_is_in_place(const struct slice *value)
{
    while (value && !slice_is_gone(value))
        value = value->parent;
    return !value;
}

/* Call it when an object has gained members. It does nothing for any other value. */
void slice_index_members(struct arena *arena, struct slice *object);

/* The place of an object's member, even a gone one. Of duplicates the last wins, as in Go. */
struct slice *slice_place(const struct slice *object, struct text key);

/* An object's member, even a null one. */
static inline struct slice *slice_member(const struct slice *object, struct text key)
{
    struct slice *place = slice_place(object, key);

    return place && !slice_is_gone(place) ? place : NULL;
}

/* An object's member. As in Kubernetes, null is the same as absent. */
static inline struct slice *slice_find(const struct slice *object, struct text key)
{
    struct slice *member = slice_member(object, key);

    return slice_is(member, SLICE_NULL) ? NULL : member;
}

static inline struct slice *slice_get(const struct slice *object, const char *key)
{
    return slice_find(object, text_of(key));
}

/* Follows a dotted path of members, such as "metadata.name". */
struct slice *slice_at(const struct slice *object, const char *path);

static inline struct text slice_string(const struct slice *value)
{
    return slice_is(value, SLICE_STRING) ? value->string : NO_TEXT;
}

static inline struct text slice_get_string(const struct slice *object, const char *key)
{
    return slice_string(slice_get(object, key));
}

static inline struct text slice_string_at(const struct slice *object, const char *path)
{
    return slice_string(slice_at(object, path));
}

static inline bool slice_is_true(const struct slice *value)
{
    return slice_is(value, SLICE_BOOLEAN) && value->raw.data[0] == 't';
}

int64_t slice_integer(const struct slice *value, int64_t fallback);

static inline struct slice *slice_skip_removed(struct slice *value)
{
    while (value && slice_is_gone(value))
        value = value->next;
    return value;
}

/* The first element or member, or NULL. */
static inline struct slice *slice_first(const struct slice *collection)
{
    /* Tested here too, since the static analyser stops following calls at some depth. */
    if (!collection || !slice_is_collection(collection))
        return NULL;
    return slice_skip_removed(collection->first);
}

/* Declares `item` as each element of an array, or each member of an object, in order. */
#define SLICE_EACH(item, collection) \
    for (struct slice *item = slice_first(collection); item; item = slice_skip_removed(item->next))

size_t slice_count(const struct slice *collection);

/* The first object in `array` whose member `key` is the string `value`. */
struct slice *slice_find_by(const struct slice *array, const char *key, struct text value);

/* The length of its JSON, but for the escapes in keys and in strings that have no `raw`. */
size_t slice_size(const struct slice *value);

/* The same for an element or member, with its key and the comma or bracket that follows it. */
static inline size_t slice_item_size(const struct slice *item)
{
    return (item->key.data ? item->key.length + strlen("\"\":") : 0) + slice_size(item) + 1;
}

/* The same data, in any order of members. Numbers compare as written, and null as absent. */
bool slice_equal(const struct slice *a, const struct slice *b);

/* Appends the value's JSON, with any edits. NULL gives null. */
void slice_write(struct buffer *out, const struct slice *value);

/* Appends a collection in the order that `compare` gives to `struct slice`. */
void slice_write_sorted(struct buffer *out, const struct slice *collection,
                        int (*compare)(const void *, const void *),
                        void (*write_value)(struct buffer *, const struct slice *));

/* slice_write() with sorted members, no null ones and no space: equal values give equal bytes. */
void slice_write_canonical(struct buffer *out, const struct slice *value);
