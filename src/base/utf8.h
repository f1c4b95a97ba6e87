/*
 * Texts as characters. JSON may hold bytes that aren't UTF-8. As in Go, each of those counts as a
 * character, so nothing here needs a valid text.
 */
#pragma once

#include "base/buffer.h"

enum {
    UTF8_LAST_CHARACTER = 0x10FFFF,
    UTF8_MALFORMED = UTF8_LAST_CHARACTER + 1,
    UTF8_REPLACEMENT = 0xFFFD,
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

/* Writes up to UTF8_LONGEST bytes, and returns how many. */
size_t utf8_encode(char *out, uint32_t character);
void utf8_add(struct buffer *out, uint32_t character);

/* A character of UTF-16, and whether it took two code units. */
struct utf16_character {
    uint32_t code;
    bool is_pair;
};

/* The one that starts with `unit`. As in Go, half a surrogate pair becomes U+FFFD. */
struct utf16_character utf16_decode(uint32_t unit, uint32_t next_unit);

/* Appends UTF-16 of an even length, without the byte order mark that it starts with. */
void utf8_add_utf16(struct buffer *out, struct text bytes);
