#include "base/map.h"

#include "base/random.h"

enum {
    FIRST_BUCKET_COUNT = 8,
    SIPHASH_FINAL_ROUNDS = 3
};

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void sip_round(uint64_t state[4])
{
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotate(state[1], 13) ^ state[0];
    state[3] = rotate(state[3], 16) ^ state[2];
    state[0] = rotate(state[0], 32) + state[3];
    state[2] += state[1];
    state[1] = rotate(state[1], 17) ^ state[2];
    state[3] = rotate(state[3], 21) ^ state[0];
    state[2] = rotate(state[2], 32);
}

static inline void sip_absorb(uint64_t state[4], uint64_t word)
{
    state[3] ^= word;
    sip_round(state);
    state[0] ^= word;
}

/* SipHash-1-3 from a random state. OpenSSL's needs an allocation for each key that it hashes. */
static inline void sip_absorb_text(uint64_t state[4], struct text key)
{
    static uint64_t seed[4];
    static bool seeded;
    uint64_t word = 0;

    if (!seeded) {
        random_fill(seed, sizeof(seed));
        seeded = true;
    }
    memcpy(state, seed, sizeof(seed));
    size_t offset = 0;
    for (; offset + sizeof(word) <= key.length; offset += sizeof(word)) {
        memcpy(&word, key.data + offset, sizeof(word));
        sip_absorb(state, word);
    }
    word = (uint64_t)key.length << 56;
    for (int shift = 0; offset < key.length; offset++, shift += 8)
        word |= (uint64_t)(unsigned char)key.data[offset] << shift;
    sip_absorb(state, word);
}

static inline uint64_t sip_squeeze(uint64_t state[4])
{
    state[2] ^= 0xff;
    for (int i = 0; i < SIPHASH_FINAL_ROUNDS; i++)
        sip_round(state);
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

uint32_t map_hash(struct text key)
{
    uint64_t state[4];

    sip_absorb_text(state, key);
    return (uint32_t)sip_squeeze(state);
}

struct map_digest map_digest(struct text text)
{
    struct map_digest digest;
    uint64_t state[4];

    sip_absorb_text(state, text);
    for (size_t offset = 0; offset < sizeof(digest.bytes); offset += sizeof(uint64_t))
        memcpy(digest.bytes + offset, &(uint64_t){sip_squeeze(state)}, sizeof(uint64_t));
    return digest;
}

static struct map_entry **bucket_of(const struct map *map, uint32_t hash)
{
    return &map->buckets[hash & (map->bucket_count - 1)];
}

static struct map_entry *find_hashed(const struct map *map, struct text key, uint32_t hash)
{
    if (!map->buckets)
        return NULL;
    struct map_entry *entry = *bucket_of(map, hash);
    while (entry && (entry->hash != hash || !text_equal(map_key(entry), key)))
        entry = entry->next;
    return entry;
}

struct map_entry *map_find(const struct map *map, struct text key)
{
    return map->count ? find_hashed(map, key, map_hash(key)) : NULL;
}

void *map_get(const struct map *map, struct text key)
{
    struct map_entry *entry = map_find(map, key);

    return entry ? entry->value : NULL;
}

static void link_entry(struct map *map, struct map_entry *entry)
{
    struct map_entry **bucket = bucket_of(map, entry->hash);

    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->bucket_count = old.bucket_count ? old.bucket_count * 2 : FIRST_BUCKET_COUNT;
    map->buckets = xcalloc(map->bucket_count, sizeof(struct map_entry *));
    MAP_EACH(entry, &old)
        link_entry(map, entry);
    free(old.buckets);
}

static void add_hashed(struct map *map, struct map_entry *entry, struct text key, uint32_t hash)
{
    if (map->count == map->bucket_count)
        grow(map);
    entry->hash = hash;
    entry->key_length = (uint32_t)key.length;
    if (key.length)
        memcpy(entry->key, key.data, key.length);
    link_entry(map, entry);
    map->count++;
}

struct map_entry *map_insert(struct map *map, struct text key)
{
    uint32_t hash = map_hash(key);
    struct map_entry *entry = find_hashed(map, key, hash);

    if (entry)
        return entry;
    entry = xcalloc(1, sizeof(*entry) + key.length + 1);
    add_hashed(map, entry, key, hash);
    return entry;
}

void map_link(struct map *map, struct map_entry *entry, struct text key)
{
    add_hashed(map, entry, key, map_hash(key));
}

void map_unlink(struct map *map, struct map_entry *entry)
{
    struct map_entry **link = bucket_of(map, entry->hash);

    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    map->count--;
}

void map_remove(struct map *map, struct map_entry *entry)
{
    map_unlink(map, entry);
    free(entry);
}

struct map_entry *map_next(const struct map *map, const struct map_entry *entry)
{
    if (entry && entry->next)
        return entry->next;
    size_t bucket = entry ? (entry->hash & (map->bucket_count - 1)) + 1 : 0;
    for (; bucket < map->bucket_count; bucket++)
        if (map->buckets[bucket])
            return map->buckets[bucket];
    return NULL;
}

void map_cleanup(struct map *map)
{
    MAP_EACH(entry, map)
        free(entry);
    free(map->buckets);
    *map = (struct map){0};
}
