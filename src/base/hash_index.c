#include "base/hash_index.h"

#include "base/map.h"

/* Up to here there is one bucket, since comparing a few keys is quicker than hashing one. */
enum {
    MOST_UNHASHED = 8
};

struct hash_entry {
    struct hash_entry *next;
    struct text key;
    void *value;
};

static struct hash_entry **bucket_of(const struct hash_index *index, struct text key)
{
    return &index->buckets[index->bucket_count > 1 ? map_hash(key) & (index->bucket_count - 1) : 0];
}

/* The link to the key's entry, or the NULL that ends its bucket. */
static struct hash_entry **link_to(const struct hash_index *index, struct text key)
{
    struct hash_entry **link = bucket_of(index, key);

    while (*link && !text_equal((*link)->key, key))
        link = &(*link)->next;
    return link;
}

void *hash_index_get(const struct hash_index *index, struct text key)
{
    const struct hash_entry *entry = index->count ? *link_to(index, key) : NULL;

    return entry ? entry->value : NULL;
}

static void grow(struct arena *arena, struct hash_index *index)
{
    const struct hash_index old = *index;

    index->bucket_count = old.count ? old.count * 4 : 1;
    size_t size = index->bucket_count * sizeof(struct hash_entry *);
    index->buckets = arena_zeroed(arena, size);
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct hash_entry *entry = old.buckets[i], *next; entry; entry = next) {
            struct hash_entry **bucket = bucket_of(index, entry->key);
            next = entry->next;
            entry->next = *bucket;
            *bucket = entry;
        }
    }
}

void **hash_index_slot(struct arena *arena, struct hash_index *index, struct text key)
{
    if (index->count == (index->bucket_count == 1 ? MOST_UNHASHED : index->bucket_count))
        grow(arena, index);
    struct hash_entry **link = link_to(index, key);
    if (!*link) {
        *link = ARENA_NEW(arena, hash_entry);
        (*link)->key = key;
        index->count++;
    }
    return &(*link)->value;
}

void *hash_index_get_at(const struct hash_index *index, const void *address)
{
    return hash_index_get(index, (struct text){(const char *)&address, sizeof(address)});
}

void **hash_index_slot_at(struct arena *arena, struct hash_index *index, const void *address)
{
    const void **key = arena_allocate(arena, sizeof(*key));

    *key = address;
    return hash_index_slot(arena, index, (struct text){(const char *)key, sizeof(*key)});
}
