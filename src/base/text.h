/* Borrowed, counted bytes. They need no terminator, so they can point into a request as it came. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `data` is NULL for an absent text, which compares equal to the empty one. */
struct text {
    const char *data;
    size_t length;
};

#define NO_TEXT ((struct text){NULL, 0})
/* For printf's "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).data ? (text).data : ""
/* The same for a name that may be of any length. It cuts no valid name or key short. */
#define NAME_ARGS(text) TEXT_ARGS(text_truncate(text, LONGEST_QUOTED_NAME))
#define LONGEST_QUOTED_NAME 320

/* Absent for NULL. The compiler folds the length of a literal. */
static inline struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

/* Compares the first and last `size` bytes. With a constant size, the compiler needs no call. */
static inline bool text_ends_equal(struct text a, struct text b, size_t size)
{
    return memcmp(a.data + a.length - size, b.data + a.length - size, size) == 0 &&
           memcmp(a.data, b.data, size) == 0;
}

/* A review compares thousands of short names. */
static inline bool text_equal(struct text a, struct text b)
{
    if (a.length != b.length)
        return false;
    if (a.length >= 4 && a.length <= 16)
        return a.length <= 8 ? text_ends_equal(a, b, 4) : text_ends_equal(a, b, 8);
    return a.length == 0 || memcmp(a.data, b.data, a.length) == 0;
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline struct text text_from(struct text text, size_t offset)
{
    return offset ? (struct text){text.data + offset, text.length - offset} : text;
}

/* For the letters of ASCII. */
bool text_equal_in_any_case(struct text a, struct text b);

/* Byte order, as strcmp(). */
int text_compare(struct text a, struct text b);
bool text_starts_with(struct text text, struct text prefix);
bool text_ends_with(struct text text, struct text suffix);
struct text text_trim(struct text text);

/* Where `byte` is for the last time, or NULL. */
const char *text_find_last(struct text text, char byte);

/* The longest start of `text` within `limit` bytes that doesn't split a UTF-8 character. */
struct text text_truncate(struct text text, size_t limit);

/* Takes the next field off `rest`. False when none is left: an absent text has no fields. */
bool text_split(struct text *rest, char separator, struct text *field);

/* Whether a comma-separated list has `item`, ignoring space around its items. */
bool text_list_contains(struct text list, struct text item);

/* `*` matches any characters, `/` included. No other character is special. */
bool text_matches_glob(struct text text, struct text glob);

static inline bool text_is_glob(struct text text)
{
    return text.length && memchr(text.data, '*', text.length);
}

/* The value of a digit of any base up to 16, or else 16. */
static inline unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return (digit | ' ') >= 'a' && (digit | ' ') <= 'f' ? (unsigned)((digit | ' ') - 'a' + 10) : 16;
}

/* A letter, a digit or an underscore of ASCII, whatever the locale. */
static inline bool is_word_character(uint32_t character)
{
    return ((character | ' ') >= 'a' && (character | ' ') <= 'z') ||
           (character >= '0' && character <= '9') || character == '_';
}

/* Takes `prefix` off the text, if it starts with that. */
static inline bool take_prefix(struct text *text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool starts = text->length >= length && memcmp(text->data, prefix, length) == 0;

    if (starts)
        *text = text_from(*text, length);
    return starts;
}

/* Takes up to `most` digits of a base off the text. */
static inline struct text take_digits(struct text *text, unsigned base, size_t most)
{
    struct text digits = {text->data, 0};

    while (digits.length < text->length && digits.length < most &&
           digit_value(text->data[digits.length]) < base)
        digits.length++;
    *text = text_from(*text, digits.length);
    return digits;
}

/* Takes as many of these bytes off the text as it starts with. */
struct text take_any_of(struct text *text, const char *bytes);

/* Whether it has only these bytes, and at least one. */
bool text_is_made_of(struct text text, const char *bytes);

/* A whole decimal integer, with an optional minus sign. */
bool text_to_integer(struct text text, int64_t *result);

/* FNV-1a. Its results are stored in clusters, so it can never change. Not for hash tables. */
uint64_t text_fingerprint(struct text text);

/* Puts the letters of ASCII in lower case, in place. */
struct text text_lower(char *string);

/* A terminated copy that the caller frees. */
char *text_copy(struct text text);

/* Replaces an owned string with a copy of `text`, or NULL if that is empty. True if it differs. */
bool string_set(char **string, struct text text);
