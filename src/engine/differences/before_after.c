#include "engine/differences/before_after.h"

#include "base/names.h"
#include "pod/containers.h"

static bool is_secret_field(const struct slice *value)
{
    return name_index(secret_fields, value->key) >= 0;
}

static bool holds_secret_field(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (is_secret_field(item) || holds_secret_field(item))
            return true;
    return false;
}

bool may_be_secret(const struct slice *value)
{
    for (const struct slice *holder = value; holder; holder = holder->parent)
        if (is_secret_field(holder))
            return true;
    return holds_secret_field(value);
}

static struct text json_of(struct arena *arena, const struct slice *value)
{
    AUTO(buffer) json = {0};

    if (!value)
        return NO_TEXT;
    slice_write(&json, value);
    return arena_copy(arena, buffer_text(&json));
}

struct difference difference_at(struct arena *arena, struct text path, const struct slice *before,
                                const struct slice *after)
{
    return (struct difference){path, json_of(arena, before), json_of(arena, after),
                               .may_be_secret = may_be_secret(before) || may_be_secret(after)};
}
