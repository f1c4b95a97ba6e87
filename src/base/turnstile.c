#include "base/turnstile.h"

TAILQ_HEAD(passes, pass);

bool turnstile_join(struct turnstile *turnstile, struct pass *pass, struct text namespace)
{
    if (!namespace.length)
        return true;
    pass->line = map_insert(&turnstile->lines, namespace);
    struct passes *line = pass->line->value;
    if (!line) {
        line = pass->line->value = NEW(passes);
        TAILQ_INIT(line);
    }
    TAILQ_INSERT_TAIL(line, pass, link);
    return !pass_is_waiting(pass);
}

bool pass_is_waiting(const struct pass *pass)
{
    return pass->line && TAILQ_FIRST((const struct passes *)pass->line->value) != pass;
}

struct pass *turnstile_leave(struct turnstile *turnstile, struct pass *pass)
{
    const bool was_waiting = pass_is_waiting(pass);
    struct map_entry *entry = MOVE(pass->line);

    if (!entry)
        return NULL;
    struct passes *line = entry->value;
    TAILQ_REMOVE(line, pass, link);
    if (!TAILQ_EMPTY(line))
        return was_waiting ? NULL : TAILQ_FIRST(line);
    free(line);
    map_remove(&turnstile->lines, entry);
    if (!turnstile->lines.count)
        map_cleanup(&turnstile->lines);
    return NULL;
}
