#include "base/escape.h"

#include "base/utf8.h"

#include <ctype.h>
#include <openssl/evp.h>

/* Takes one character off `text`. Absent if it is malformed, and then one byte is taken. */
static struct text take_character(struct text *text)
{
    const char *start = text->data;

    if (utf8_take(text) == UTF8_MALFORMED)
        return NO_TEXT;
    return (struct text){start, (size_t)(text->data - start)};
}

/* Without printf, which is too slow for a long string of these. */
static void add_json_control(struct buffer *out, char byte)
{
    buffer_add(out, byte < 0x10 ? "\\u000" : "\\u001");
    buffer_add_byte(out, "0123456789abcdef"[byte & 0xF]);
}

static void add_json_character(struct buffer *out, struct text character)
{
    if (!character.data)
        buffer_add(out, REPLACEMENT_CHARACTER);
    else if (character.data[0] == '\n')
        buffer_add(out, "\\n");
    else if ((unsigned char)character.data[0] < ' ')
        add_json_control(out, character.data[0]);
    else
        buffer_add_text(out, character);
}

/* Printable ASCII, which is nearly everything. The first test settles it for small letters. */
static bool is_plain_in_json(signed char byte)
{
    return __builtin_expect(byte > '\\', true) || (byte >= ' ' && byte != '"' && byte != '\\');
}

static size_t plain_length(struct text text)
{
    size_t length = 0;

    while (length < text.length && is_plain_in_json((signed char)text.data[length]))
        length++;
    return length;
}

bool needs_json_escapes(struct text text)
{
    return plain_length(text) < text.length;
}

/* Adds the printable ASCII that the text starts with, which at worst doubles. Returns the rest. */
static struct text add_json_ascii(struct buffer *out, struct text text)
{
    char *start = buffer_reserve(out, text.length * 2), *cursor = start;
    size_t taken = 0;

    for (; taken < text.length; taken++) {
        signed char byte = (signed char)text.data[taken];
        if (!is_plain_in_json(byte)) {
            if (byte < ' ')
                break;
            *cursor++ = '\\';
        }
        *cursor++ = (char)byte;
    }
    out->length += (size_t)(cursor - start);
    return text_from(text, taken);
}

static void escape_json_contents(struct buffer *out, struct text text)
{
    while ((text = add_json_ascii(out, text)).length)
        add_json_character(out, take_character(&text));
}

void escape_json(struct buffer *out, struct text text)
{
    buffer_add_byte(out, '"');
    escape_json_contents(out, text);
    buffer_add_byte(out, '"');
}

size_t escape_utf8(struct buffer *out, struct text text)
{
    size_t sound = text.length;

    for (struct text rest = text; rest.length;) {
        struct text character = take_character(&rest);
        if (!character.data && sound == text.length)
            sound = text.length - rest.length - 1;
        buffer_add_text(out, character.data ? character : text_of(REPLACEMENT_CHARACTER));
    }
    return sound;
}

void escape_json_pointer(struct buffer *out, struct text token)
{
    size_t start = 0;

    for (size_t i = 0; i < token.length; i++) {
        if (token.data[i] != '~' && token.data[i] != '/')
            continue;
        escape_json_contents(out, (struct text){token.data + start, i - start});
        buffer_add(out, token.data[i] == '~' ? "~0" : "~1");
        start = i + 1;
    }
    escape_json_contents(out, text_from(token, start));
}

void escape_url(struct buffer *out, struct text text)
{
    /* libcurl would resolve these as relative path segments. */
    bool only_dots = text_is(text, ".") || text_is(text, "..");

    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if ((byte < 0x80 && isalnum(byte)) || byte == '-' || byte == '_' ||
            (byte == '.' && !only_dots))
            buffer_add_byte(out, (char)byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

static bool is_control(struct text character)
{
    const unsigned char *bytes = (const unsigned char *)character.data;

    return bytes[0] < ' ' || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

void escape_line(struct buffer *out, struct text text)
{
    while (text.length) {
        const char *start = text.data;
        struct text character = take_character(&text);
        if (character.data && !is_control(character))
            buffer_add_text(out, character);
        else
            for (; start < text.data; start++)
                buffer_printf(out, "\\x%02x", (unsigned char)*start);
    }
}

void escape_xml(struct buffer *out, struct text text)
{
    static const char *const entities[0x80] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;"};
    AUTO(buffer) line = {0};

    /* XML has no way to write most control characters, not even as references. */
    escape_line(&line, text);
    for (struct text rest = buffer_text(&line); rest.length;) {
        struct text character = take_character(&rest);
        const char *entity = character.length == 1 ? entities[(int)character.data[0]] : NULL;
        if (entity)
            buffer_add(out, entity);
        else if (text_is(character, "\xEF\xBF\xBE") || text_is(character, "\xEF\xBF\xBF"))
            buffer_add(out, REPLACEMENT_CHARACTER); /* nor U+FFFE and U+FFFF */
        else
            buffer_add_text(out, character);
    }
}

void escape_metric_label(struct buffer *out, struct text text)
{
    buffer_add_byte(out, '"');
    while (text.length) {
        struct text character = take_character(&text);
        if (text_is(character, "\"") || text_is(character, "\\"))
            buffer_add_byte(out, '\\');
        if (text_is(character, "\n"))
            buffer_add(out, "\\n");
        else if (!character.data || is_control(character))
            buffer_add(out, REPLACEMENT_CHARACTER);
        else
            buffer_add_text(out, character);
    }
    buffer_add_byte(out, '"');
}

void base64_encode(struct buffer *out, struct text bytes)
{
    unsigned char *space = (unsigned char *)buffer_reserve(out, (bytes.length + 2) / 3 * 4);

    out->length +=
        (size_t)EVP_EncodeBlock(space, (const unsigned char *)bytes.data, (int)bytes.length);
}

bool base64_decode(struct buffer *out, struct text encoded)
{
    AUTO(buffer) joined = {0};

    for (size_t i = 0; i < encoded.length; i++)
        if (!isspace((unsigned char)encoded.data[i]))
            buffer_add_byte(&joined, encoded.data[i]);
    const char *digits = buffer_string(&joined);
    size_t padding = joined.length - strcspn(digits, "=");
    if (padding > 2 || strspn(digits + joined.length - padding, "=") != padding)
        return false;
    unsigned char *space = (unsigned char *)buffer_reserve(out, joined.length);
    int length = EVP_DecodeBlock(space, (const unsigned char *)digits, (int)joined.length);
    if (length < (int)padding)
        return false;
    /* OpenSSL decodes the padding as zero bytes. */
    out->length += (size_t)length - padding;
    return true;
}
