#include "engine/record/key_ownership.h"

const char *const metadata_map_names[] = {"labels", "annotations"};

struct slice *metadata_map(const struct slice *pod, enum key_type type)
{
    return slice_get(slice_get(pod, "metadata"), metadata_map_names[type]);
}

struct text metadata_value(const struct slice *pod, enum key_type type, struct text key)
{
    return slice_string(slice_find(metadata_map(pod, type), key));
}

/* Moves each item of the value that has an entry from `base` to `items`, and from `unseen`. */
static void strip_items(struct arena *arena, struct key_ownership *ownership,
                        struct hash_index *unseen)
{
    AUTO(buffer) base = {0};
    struct text rest = ownership->value, item;
    size_t kept = 0;

    while (text_split(&rest, ',', &item)) {
        if (hash_index_get(unseen, text_trim(item))) {
            void **entry = hash_index_slot(arena, unseen, text_trim(item));
            VECTOR_PUSH(arena, &ownership->items, MOVE(*entry));
            continue;
        }
        if (kept++)
            buffer_add_byte(&base, ',');
        buffer_add_text(&base, item);
    }
    ownership->base = kept ? arena_copy(arena, buffer_text(&base)) : NO_TEXT;
    /* The value alone doesn't show whether our items began an empty list or an absent one. */
    VECTOR_EACH(entry, &ownership->items)
        if (!kept && (*entry)->replaced.data)
            ownership->base = text_of("");
}

/* On entry, all of the key's entries are in `outdated`. */
static void sort_out(struct arena *arena, struct key_ownership *ownership)
{
    struct record_entries all = ownership->outdated;
    struct hash_index unseen = {0};

    ownership->outdated.count = 0;
    VECTOR_EACH(entry, &all) {
        if ((*entry)->type != ENTRY_ITEM)
            continue;
        void **first = hash_index_slot(arena, &unseen, (*entry)->value);
        if (*first)
            VECTOR_PUSH(arena, &ownership->repeats, MOVE(*entry));
        else
            *first = (void *)*entry;
    }
    if (unseen.count)
        strip_items(arena, ownership, &unseen);
    VECTOR_EACH(each, &all) {
        const struct record_entry *entry = *each;
        if (!entry || (entry->type == ENTRY_ITEM && !hash_index_get(&unseen, entry->value)))
            continue;
        if (entry->type == ENTRY_ITEM || !ownership->value.data ||
            !text_equal(entry->value, ownership->base))
            VECTOR_PUSH(arena, &ownership->outdated, entry);
        else if (ownership->owner)
            VECTOR_PUSH(arena, &ownership->repeats, entry);
        else
            ownership->owner = entry;
    }
    if (ownership->owner)
        ownership->base = ownership->owner->value;
}

struct key_ownerships key_ownerships_read(const struct record *record, const struct slice *pod)
{
    struct arena *arena = record->draft.arena;
    struct hash_index by_key[2] = {0};
    /* With room for the most that there can be, they stay where they are. */
    struct key_ownerships all = {
        arena_allocate(arena, record->entries.count * sizeof(struct key_ownership)), 0,
        record->entries.count};

    VECTOR_EACH(entry, &record->entries) {
        enum key_type type = entry->type == ENTRY_LABEL ? KEY_LABEL : KEY_ANNOTATION;
        if (entry->type == ENTRY_RULE)
            continue;
        struct text value = metadata_value(pod, type, entry->key);
        void **slot = hash_index_slot(arena, &by_key[type], entry->key);
        struct key_ownership *ownership = *slot =
            *slot
                ?: VECTOR_PUSH(arena, &all,
                               (struct key_ownership){type, entry->key, value, .base = value});
        VECTOR_PUSH(arena, &ownership->outdated, entry);
    }
    VECTOR_EACH(ownership, &all)
        sort_out(arena, ownership);
    return all;
}
