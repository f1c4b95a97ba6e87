/* A hash map from bytes to pointers, randomly seeded because users choose the keys. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

/* An entry stays at its address until it is removed. */
struct map_entry {
    struct map_entry *next;
    union {
        void *value;
        size_t count;
    };
    uint32_t hash;
    uint32_t key_length;
    char key[]; /* a terminated copy */
};

/* Zeroed is empty. */
struct map {
    struct map_entry **buckets;
    size_t bucket_count;
    size_t count;
};

static inline struct text map_key(const struct map_entry *entry)
{
    return (struct text){entry->key, entry->key_length};
}

/* Differs from one process to the next. */
uint32_t map_hash(struct text key);

enum {
    MAP_DIGEST_LENGTH = 16
};

/* The same, but so long that it can stand for the text. */
struct map_digest {
    char bytes[MAP_DIGEST_LENGTH];
};

struct map_digest map_digest(struct text text);

struct map_entry *map_find(const struct map *map, struct text key);

/* The value, or NULL. */
void *map_get(const struct map *map, struct text key);

/* Finds the entry, or adds one with a NULL value. */
struct map_entry *map_insert(struct map *map, struct text key);

/* Frees the entry, but not its value. */
void map_remove(struct map *map, struct map_entry *entry);

/*
 * The same two for an entry that ends a larger allocation, which stays the caller's. It is zeroed,
 * and has room for the key and a terminator. The map must not have that key.
 */
void map_link(struct map *map, struct map_entry *entry, struct text key);
void map_unlink(struct map *map, struct map_entry *entry);

/* The entry after `entry`, or the first for NULL. */
struct map_entry *map_next(const struct map *map, const struct map_entry *entry);

/* In no fixed order. The body may remove the current entry, but no other, and may add none. */
#define MAP_EACH(entry, map)                                            \
    for (struct map_entry *entry = map_next(map, NULL), *entry##_after; \
         entry && (entry##_after = map_next(map, entry), true); entry = entry##_after)

/* Frees the entries, but not their values. The map can be used again. */
void map_cleanup(struct map *map);
