/*
 * A hash table that lives in an arena. Unlike base/map.h it borrows its keys, never removes one and
 * needs no cleanup. Zeroed is empty.
 */
#pragma once

#include "base/arena.h"

struct hash_index {
    struct hash_entry **buckets;
    size_t bucket_count, count;
};

/* The value, or NULL. */
void *hash_index_get(const struct hash_index *index, struct text key);

/* Where the key's value is kept, which holds NULL if the key is new. It stays at its address. */
void **hash_index_slot(struct arena *arena, struct hash_index *index, struct text key);

/* The same two for an index whose keys are addresses. */
void *hash_index_get_at(const struct hash_index *index, const void *address);
void **hash_index_slot_at(struct arena *arena, struct hash_index *index, const void *address);
