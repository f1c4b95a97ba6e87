#include "controller/webhook_config/namespace_globs.h"

enum {
    LONGEST_NAMESPACE = 63
};

/* Nothing in a namespace's glob is special to a regular expression but `*`. */
struct text namespace_pattern(struct arena *arena, struct text glob)
{
    AUTO(buffer) pattern = {0};
    size_t letters = 0;

    buffer_add_byte(&pattern, '|');
    for (size_t i = 0; i < glob.length; i++) {
        if (glob.data[i] != '*') {
            buffer_add_byte(&pattern, glob.data[i]);
            letters++;
        } else if (!i || glob.data[i - 1] != '*') {
            buffer_add(&pattern, ".*");
        }
    }
    return letters > LONGEST_NAMESPACE ? NO_TEXT : arena_copy(arena, buffer_text(&pattern));
}

struct text namespace_matches(struct arena *arena, const struct buffer *patterns)
{
    struct text alternatives = text_from(buffer_text(patterns), patterns->length ? 1 : 0);

    return arena_printf(arena, "request.namespace.matches('^(?:%.*s)$')", TEXT_ARGS(alternatives));
}

struct text namespace_avoids_globs(struct arena *arena, const struct texts *names)
{
    AUTO(buffer) patterns = {0};

    VECTOR_EACH(name, names)
        if (text_is_glob(*name))
            buffer_add_text(&patterns, namespace_pattern(arena, *name));
    return patterns.length ? arena_printf(arena, "!%s", namespace_matches(arena, &patterns).data)
                           : NO_TEXT;
}
