#include "base/spelling.h"

#include "base/escape.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_WORD = 48,
    SHORTEST_STEM = 3,
    /* Shorter names are too much alike for two typos to tell anything. */
    SHORTEST_WITH_TWO_TYPOS = 8,
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, substitutions and swaps of neighbours that turn one into the other. */
static size_t typos_between(struct text a, struct text b)
{
    size_t typos[LONGEST_WORD + 1][LONGEST_WORD + 1];

    if (a.length > LONGEST_WORD || b.length > LONGEST_WORD)
        return LONGEST_WORD;
    for (size_t i = 0; i <= a.length; i++)
        for (size_t j = 0; j <= b.length; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(typos[i - 1][j], typos[i][j - 1]) + 1,
                             typos[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                best = least(best, typos[i - 2][j - 2] + 1);
            typos[i][j] = best;
        }
    return typos[a.length][b.length];
}

const char *name_mistyped(const char *const *names, struct text word)
{
    size_t fewest = LONGEST_WORD;
    const char *nearest = NULL;

    for (; *names; names++) {
        struct text name = text_of(*names);
        size_t allowed = name.length < SHORTEST_WITH_TWO_TYPOS ? 1 : 2;
        /* Counting is slow, and a policy may have hundreds of unknown words. */
        if (word.length > name.length + allowed || name.length > word.length + allowed)
            continue;
        size_t typos = typos_between(word, name);
        if (typos < fewest && typos <= allowed) {
            fewest = typos;
            nearest = *names;
        }
    }
    return nearest;
}

static bool shares_stem(struct text word, struct text name)
{
    size_t common = least(word.length, name.length);

    return common >= SHORTEST_STEM &&
           (strncasecmp(word.data, name.data, common) == 0 ||
            strncasecmp(word.data, name.data + name.length - common, word.length) == 0);
}

const char *name_resembling(const char *const *names, struct text word)
{
    const char *found = name_mistyped(names, word);

    for (; !found && *names; names++)
        if (shares_stem(word, text_of(*names)))
            found = *names;
    return found;
}

const char *spelling_advice(struct arena *arena, const char *const *names, struct text word)
{
    const char *meant = name_resembling(names, word);
    AUTO(buffer) out = {0};

    if (meant)
        return arena_printf(arena, "did you mean \"%s\"?", meant).data;
    for (size_t i = 0; names[i]; i++)
        buffer_printf(&out, "%s%s", !i ? "expected " : names[i + 1] ? ", " : " or ", names[i]);
    return arena_copy(arena, buffer_text(&out)).data;
}

const char *quoted(struct arena *arena, struct text text)
{
    AUTO(buffer) out = {0};

    escape_json(&out, text_truncate(text, LONGEST_QUOTED_NAME));
    if (text.length > LONGEST_QUOTED_NAME)
        buffer_add(&out, "...");
    return arena_copy(arena, buffer_text(&out)).data;
}
