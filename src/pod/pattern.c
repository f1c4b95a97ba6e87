#include "pod/pattern.h"

#include "pod/mount_path.h"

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

bool step_fits(const struct path_step *step, struct text key)
{
    if (step_is_glob(step))
        return text_matches_glob(key.data ? key : text_of(""), step->word);
    if (step->in_brackets && schema_keyed_by_path(step->field))
        return key.length && is_same_path(key, step->word);
    return text_equal(key, step->word);
}
