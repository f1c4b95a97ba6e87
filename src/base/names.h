/* Lists of fixed words, ended by NULL. */
#pragma once

#include "base/text.h"

/* A list written in place. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The position of `word` in `names`, or -1. */
static inline int name_index(const char *const *names, struct text word)
{
    for (int i = 0; names[i]; i++)
        if ((!word.length || word.data[0] == names[i][0]) && text_is(word, names[i]))
            return i;
    return -1;
}

static inline bool matches_one_of(struct text text, const char *const *globs)
{
    for (; *globs; globs++)
        if (text_matches_glob(text, text_of(*globs)))
            return true;
    return false;
}
