/* Many allocations with one lifetime, freed together. Start from `AUTO(arena) arena = {0}`. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

struct arena {
    struct arena_block *blocks;
    char *free_space;
    size_t free_size;
    bool is_lasting; /* it grows in small steps, since what it leaves unused stays so */
};

enum {
    ARENA_ALIGNMENT = 8
};

void arena_grow(struct arena *arena, size_t size);

/* Uninitialised memory. */
static inline void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->free_space || size > arena->free_size)
        arena_grow(arena, size);
    void *memory = arena->free_space;
    arena->free_space += size;
    arena->free_size -= size;
    return memory;
}

static inline void *arena_zeroed(struct arena *arena, size_t size)
{
    return memset(arena_allocate(arena, size), 0, size);
}

static inline void *arena_duplicate(struct arena *arena, const void *memory, size_t size)
{
    return memcpy(arena_allocate(arena, size), memory, size);
}

/* A zeroed `struct type`. */
#define ARENA_NEW(arena, type) ((struct type *)arena_zeroed(arena, sizeof(struct type)))

/* Both results are terminated, so `.data` is a C string. An absent text stays absent. */
struct text arena_copy(struct arena *arena, struct text text);
struct text arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
struct text arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* The bytes that it holds, in use or not. */
size_t arena_size(const struct arena *arena);

/* Frees everything. The arena can be used again. */
void arena_cleanup(struct arena *arena);
