#include "base/utf8.h"

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_MASK = 0xFC00,
};

size_t utf8_count(struct text text)
{
    size_t count = 0;

    for (; text.length; count++)
        utf8_take(&text);
    return count;
}

ptrdiff_t utf8_offset(struct text text, int64_t index)
{
    struct text rest = text;

    for (; index > 0 && rest.length; index--)
        utf8_take(&rest);
    return index ? -1 : (ptrdiff_t)(text.length - rest.length);
}

static size_t encoded_length(uint32_t character)
{
    return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
}

static uint32_t decode(struct text text)
{
    unsigned char lead = (unsigned char)text.data[0];
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    uint32_t character = lead & (0x7FU >> length);

    if (lead < 0xC0 || lead > 0xF4 || length > text.length)
        return UTF8_MALFORMED;
    for (size_t i = 1; i < length; i++) {
        if (!utf8_continues(text.data[i]))
            return UTF8_MALFORMED;
        character = character << 6 | (text.data[i] & 0x3F);
    }
    return utf8_can_encode(character) && encoded_length(character) == length ? character
                                                                             : UTF8_MALFORMED;
}

uint32_t utf8_take_wide(struct text *text)
{
    uint32_t character = decode(*text);

    *text = text_from(*text, character == UTF8_MALFORMED ? 1 : encoded_length(character));
    return character;
}

bool utf8_is_valid(struct text text)
{
    while (text.length)
        if (utf8_take(&text) == UTF8_MALFORMED)
            return false;
    return true;
}

size_t utf8_encode(char *out, uint32_t character)
{
    size_t length = encoded_length(character), following = length - 1;

    *out++ = (char)((following ? 0xFF80U >> following : 0) | character >> 6 * following);
    while (following--)
        *out++ = (char)(0x80 | (character >> 6 * following & 0x3F));
    return length;
}

void utf8_add(struct buffer *out, uint32_t character)
{
    char *space = buffer_reserve(out, UTF8_LONGEST);

    out->length += utf8_encode(space, character);
}

struct utf16_character utf16_decode(uint32_t unit, uint32_t next_unit)
{
    if ((unit & SURROGATE_MASK) != HIGH_SURROGATE || (next_unit & SURROGATE_MASK) != LOW_SURROGATE)
        return (struct utf16_character){utf8_can_encode(unit) ? unit : UTF8_REPLACEMENT, false};
    return (struct utf16_character){
        0x10000 + ((unit - HIGH_SURROGATE) << 10) + (next_unit - LOW_SURROGATE), true};
}

static uint32_t unit_at(struct text bytes, size_t offset)
{
    const unsigned char *unit = (const unsigned char *)bytes.data + offset;
    bool is_big_endian = bytes.data[0] == '\xFE';

    return (uint32_t)unit[!is_big_endian] << 8 | unit[is_big_endian];
}

/* iconv() would load a module for this, which the release's static programs don't have. */
void utf8_add_utf16(struct buffer *out, struct text bytes)
{
    for (size_t offset = 2; offset < bytes.length;) {
        uint32_t next = offset + 2 < bytes.length ? unit_at(bytes, offset + 2) : 0;
        struct utf16_character character = utf16_decode(unit_at(bytes, offset), next);
        utf8_add(out, character.code);
        offset += character.is_pair ? 4 : 2;
    }
}
