/*
 * Texts as characters. JSON may hold bytes that aren't UTF-8. As in Go, each of those counts as a
 * character, so nothing here needs a valid text.
 */
#pragma once

#include "base/buffer.h"

enum {
    UTF8_LAST_CHARACTER = 0x10FFFF,
    UTF8_MALFORMED = UTF8_LAST_CHARACTER + 1,
    UTF8_LONGEST = 4,
};

static inline bool utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Whether it is in range, and no surrogate. */
static inline bool utf8_can_encode(uint32_t character)
{
    return character <= UTF8_LAST_CHARACTER && (character < 0xD800 || character > 0xDFFF);
}

size_t utf8_count(struct text text);

/* Where the character at `index` starts, the length for the index after the last, or else -1. */
ptrdiff_t utf8_offset(struct text text, int64_t index);

uint32_t utf8_take_wide(struct text *text);

/* Takes a character off a text that isn't empty. For UTF8_MALFORMED it takes one byte. */
static inline uint32_t utf8_take(struct text *text)
{
    unsigned char lead = (unsigned char)text->data[0];

    if (lead >= 0x80)
        return utf8_take_wide(text);
    *text = text_from(*text, 1);
    return lead;
}

bool utf8_is_valid(struct text text);
void utf8_add(struct buffer *out, uint32_t character);

/*
 * Appends UTF-16 of an even length, without the byte order mark that it starts with. As in Go, half
 * a surrogate pair becomes U+FFFD.
 */
void utf8_add_utf16(struct buffer *out, struct text bytes);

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
