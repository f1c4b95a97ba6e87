/*
 * Lets each namespace have one piece of work at a time in a queue that all share. Its others wait
 * here, so however many it has, another namespace's is never more than one of them behind.
 */
#pragma once

#include "base/map.h"

#include <sys/queue.h>

/* Zeroed is empty, and it holds no memory while it is. */
struct turnstile {
    struct map lines;
};

/* Embedded in the work. Zeroed is outside. */
struct pass {
    struct map_entry *line;
    TAILQ_ENTRY(pass) link;
};

/* True if the work may go on now. Work that is of no namespace always may, and stays outside. */
bool turnstile_join(struct turnstile *turnstile, struct pass *pass, struct text namespace);

/* Takes a pass in any state. Returns the one that may go on in its place, or NULL. */
struct pass *turnstile_leave(struct turnstile *turnstile, struct pass *pass);

/* Whether it has joined, and may not go on yet. */
bool pass_is_waiting(const struct pass *pass);
