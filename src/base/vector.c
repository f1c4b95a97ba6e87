#include "base/vector.h"

#include "base/sort.h"

enum {
    FIRST_CAPACITY = 4
};

void *vector_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t count = *capacity;

    *capacity = count ? count * 2 : FIRST_CAPACITY;
    if (!arena)
        return xreallocarray(items, *capacity, item_size);
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

bool texts_contain(const struct texts *texts, struct text text)
{
    VECTOR_EACH(item, texts)
        if (text_equal(*item, text))
            return true;
    return false;
}

bool texts_match_glob(const struct texts *globs, struct text text)
{
    VECTOR_EACH(glob, globs)
        if (text_matches_glob(text, *glob))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return text_compare(*(const struct text *)a, *(const struct text *)b);
}

void texts_sort(struct texts *texts)
{
    sort_stably(texts->items, texts->count, sizeof(*texts->items), compare_texts);
}

void texts_sort_uniquely(struct texts *texts)
{
    size_t kept = 0;

    texts_sort(texts);
    for (size_t i = 0; i < texts->count; i++)
        if (!kept || !text_equal(texts->items[i], texts->items[kept - 1]))
            texts->items[kept++] = texts->items[i];
    texts->count = kept;
}
