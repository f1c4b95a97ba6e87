#include "base/arena.h"

#include <stdio.h>
#include <sys/param.h>

/* Blocks double, so that a review needs few. */
enum {
    FIRST_BLOCK_SIZE = 1000,
    LARGEST_BLOCK_SIZE = 64 * 1024,
    LASTING_GROWTH = 8, /* by an eighth */
};

struct arena_block {
    struct arena_block *next;
    size_t size;
    char memory[];
};

static size_t next_block_size(const struct arena *arena)
{
    if (!arena->blocks)
        return FIRST_BLOCK_SIZE;
    if (arena->is_lasting)
        return MAX(FIRST_BLOCK_SIZE, arena_size(arena) / LASTING_GROWTH);
    return MIN(arena->blocks->size * 2, LARGEST_BLOCK_SIZE);
}

void arena_grow(struct arena *arena, size_t size)
{
    const size_t planned = MAX(size, next_block_size(arena));
    struct arena_block *block = xmalloc(sizeof(*block) + planned);

    block->next = arena->blocks;
    block->size = planned;
    *arena = (struct arena){block, block->memory, planned, arena->is_lasting};
}

struct text arena_copy(struct arena *arena, struct text text)
{
    if (!text.data)
        return text;
    char *copy = arena_allocate(arena, text.length + 1);
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (struct text){copy, text.length};
}

struct text arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;

    /* Most texts fit in the free space, and are then already where they belong. */
    va_copy(again, arguments);
    size_t room = arena->free_size;
    size_t length = (size_t)vsnprintf(arena->free_space, room, format, arguments);
    char *result = arena_allocate(arena, length + 1);
    if (length + ARENA_ALIGNMENT >= room)
        vsnprintf(result, length + 1, format, again);
    va_end(again);
    return (struct text){result, length};
}

struct text arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct text result = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return result;
}

size_t arena_size(const struct arena *arena)
{
    size_t size = 0;

    for (const struct arena_block *block = arena->blocks; block; block = block->next)
        size += block->size;
    return size;
}

void arena_cleanup(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
