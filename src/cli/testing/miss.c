#include "cli/testing/miss.h"

struct miss *miss_add(struct misses *misses, struct text field, struct text subject,
                      struct text expected, struct text found)
{
    struct arena *arena = misses->arena;

    return VECTOR_PUSH(arena, misses,
                       (struct miss){.field = arena_copy(arena, field),
                                     .subject = arena_copy(arena, subject),
                                     .expected = arena_copy(arena, expected),
                                     .found = arena_copy(arena, found)});
}

struct text miss_value(struct misses *misses, const struct slice *value)
{
    AUTO(buffer) json = {0};

    if (!value || value->type == SLICE_NULL)
        return text_of("(none)");
    slice_write(&json, value);
    return arena_copy(misses->arena, buffer_text(&json));
}
