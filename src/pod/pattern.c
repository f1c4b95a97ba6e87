#include "pod/pattern.h"

/* The bytes ahead of the first that is in `stops`. */
static struct text up_to(struct text text, const char *stops)
{
    size_t length = 0;

    while (length < text.length && !strchr(stops, text.data[length]))
        length++;
    return (struct text){text.data, length};
}

bool path_take_step(struct text *rest, struct path_step *step)
{
    bool in_brackets = text_starts_with(*rest, text_of("["));

    if (!in_brackets && !text_starts_with(*rest, text_of(".")))
        return false;
    struct text word = up_to(text_from(*rest, 1), in_brackets ? "]" : ".[]");
    struct text after = text_from(*rest, 1 + word.length);
    if (in_brackets ? !text_starts_with(after, text_of("]")) : !word.length)
        return false;
    *step = (struct path_step){word, in_brackets, NULL};
    *rest = text_from(after, in_brackets);
    return true;
}
