/* Typed, growing arrays. Zeroed is empty. Growing moves the items. */
#pragma once

#include "base/arena.h"

#define VECTOR_FIELDS(type) \
    type *items;            \
    size_t count;           \
    size_t capacity

/* An unnamed vector. For one that is passed around, put VECTOR_FIELDS in a named struct. */
#define VECTOR(type)         \
    struct {                 \
        VECTOR_FIELDS(type); \
    }

struct texts {
    VECTOR_FIELDS(struct text);
};

void *vector_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);

/*
 * Appends a value and returns its address. The items live in `arena`; if that is NULL they are on
 * the heap, and the owner frees `items`.
 */
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    ({                                                                                             \
        __auto_type vector_ = (vector);                                                            \
        __typeof__(*vector_->items) item_ = (__VA_ARGS__);                                         \
        if (vector_->count == vector_->capacity)                                                   \
            vector_->items =                                                                       \
                vector_grow(arena, vector_->items, &vector_->capacity, sizeof(__typeof__(item_))); \
        vector_->items[vector_->count] = item_;                                                    \
        &vector_->items[vector_->count++];                                                         \
    })

/* Declares `item` as a pointer to each element in turn. Don't push to the vector meanwhile. */
#define VECTOR_EACH(item, vector)                                                              \
    for (__auto_type item = (vector)->items; item && item < (vector)->items + (vector)->count; \
         item++)

/* In byte order. */
void texts_sort(struct texts *texts);
void texts_sort_uniquely(struct texts *texts);

bool texts_contain(const struct texts *texts, struct text text);
bool texts_match_glob(const struct texts *globs, struct text text);
