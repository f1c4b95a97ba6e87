/* Paths that stand for any number of places in a pod, such as env[DEBUG_*] or ports[*].hostPort. */
#pragma once

#include "base/vector.h"
#include "pod/schema.h"

struct path_step {
    struct text word;
    bool in_brackets; /* the word is then a glob, for a map's keys or a list's entries */
    /* Of what the step leads to. An entry of a list has the list's own. */
    const struct schema *field;
};

struct pattern {
    VECTOR_FIELDS(struct path_step);
};

struct patterns {
    VECTOR_FIELDS(struct pattern);
};

/*
 * Takes ".word" or "[word]" off `rest`, and leaves the step's `field` NULL. False at the end, and
 * for anything else, which stays in `rest`.
 */
bool path_take_step(struct text *rest, struct path_step *step);

/*
 * Takes all such steps off `rest`, from a value of the type `root`. They live in `arena`, and
 * borrow their words. If one leads nowhere, it returns why: words in `scratch` that can follow the
 * path in a message.
 */
const char *pattern_read(struct arena *arena, struct arena *scratch, const struct schema *root,
                         struct text *rest, struct pattern *pattern);

static inline bool step_is_glob(const struct path_step *step)
{
    return step->in_brackets && text_is_glob(step->word);
}

/* `key` is a member's name, or an entry's first key. */
bool step_fits(const struct path_step *step, struct text key);

static inline const struct path_step *pattern_end(const struct pattern *pattern)
{
    return &pattern->items[pattern->count - 1];
}
