#include "base/text.h"

#include "base/memory.h"

#include <strings.h>

bool text_equal_in_any_case(struct text a, struct text b)
{
    return a.length == b.length && (a.length == 0 || strncasecmp(a.data, b.data, a.length) == 0);
}

int text_compare(struct text a, struct text b)
{
    size_t common = a.length < b.length ? a.length : b.length;
    int order = common ? memcmp(a.data, b.data, common) : 0;

    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool text_starts_with(struct text text, struct text prefix)
{
    return text.length >= prefix.length &&
           text_equal((struct text){text.data, prefix.length}, prefix);
}

bool text_ends_with(struct text text, struct text suffix)
{
    return text.length >= suffix.length &&
           text_equal(text_from(text, text.length - suffix.length), suffix);
}

const char *text_find_last(struct text text, char byte)
{
    while (text.length--)
        if (text.data[text.length] == byte)
            return text.data + text.length;
    return NULL;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

struct text text_trim(struct text text)
{
    while (text.length && is_space(text.data[0]))
        text = text_from(text, 1);
    while (text.length && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct text text_truncate(struct text text, size_t limit)
{
    if (text.length <= limit)
        return text;
    while (limit && ((unsigned char)text.data[limit] & 0xC0) == 0x80)
        limit--;
    return (struct text){text.data, limit};
}

bool text_split(struct text *rest, char separator, struct text *field)
{
    if (!rest->data)
        return false;
    const char *end = memchr(rest->data, separator, rest->length);
    *field = (struct text){rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = end ? text_from(*rest, field->length + 1) : NO_TEXT;
    return true;
}

bool text_list_contains(struct text list, struct text item)
{
    struct text field;

    while (text_split(&list, ',', &field))
        if (text_equal(text_trim(field), item))
            return true;
    return false;
}

bool text_matches_glob(struct text text, struct text glob)
{
    struct text part = NO_TEXT;

    text_split(&glob, '*', &part);
    if (!glob.data)
        return text_equal(text, part);
    if (!text_starts_with(text, part))
        return false;
    text = text_from(text, part.length);
    /* Between two stars the earliest place is always the best, so the time is linear. */
    while (text_split(&glob, '*', &part) && glob.data) {
        if (!part.length)
            continue;
        const char *found =
            text.length ? memmem(text.data, text.length, part.data, part.length) : NULL;
        if (!found)
            return false;
        text = text_from(text, (size_t)(found - text.data) + part.length);
    }
    return text_ends_with(text, part);
}

struct text take_any_of(struct text *text, const char *bytes)
{
    struct text taken = {text->data, 0};

    while (taken.length < text->length && text->data[taken.length] &&
           strchr(bytes, text->data[taken.length]))
        taken.length++;
    *text = text_from(*text, taken.length);
    return taken;
}

bool text_is_made_of(struct text text, const char *bytes)
{
    return take_any_of(&text, bytes).length && !text.length;
}

bool text_to_integer(struct text text, int64_t *result)
{
    bool negative = text.length && text.data[0] == '-';
    int64_t value = 0;

    if (text.length == (size_t)negative)
        return false;
    for (size_t i = negative; i < text.length; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, negative ? -digit : digit, &value))
            return false;
    }
    *result = value;
    return true;
}

uint64_t text_fingerprint(struct text text)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.data[i]) * 0x100000001b3;
    return hash;
}

struct text text_lower(char *string)
{
    for (char *letter = string; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    return text_of(string);
}

char *text_copy(struct text text)
{
    char *copy = xmalloc(text.length + 1);

    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

bool string_set(char **string, struct text text)
{
    if (text_is(text, *string))
        return false;
    free(*string);
    *string = text.length ? text_copy(text) : NULL;
    return true;
}
