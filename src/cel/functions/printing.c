#include "cel/functions/printing.h"

#include "base/utf8.h"
#include "cel/collection.h"
#include "cel/number.h"
#include "cel/order.h"
#include "cel/plain.h"

#include <math.h>

enum {
    DIGITS_IN_A_GROUP = 3,
    STEPS_FOR_A_CODE = 8,
};

/* Controls, spaces but the plain one, format characters, and what is private or no character. */
static bool is_invisible(uint32_t character)
{
    static const uint32_t ranges[][2] = {
        {0, 0x1F},        {0x7F, 0xA0},       {0xAD, 0xAD},
        {0x600, 0x605},   {0x61C, 0x61C},     {0x1680, 0x1680},
        {0x180E, 0x180E}, {0x2000, 0x200F},   {0x2028, 0x202F},
        {0x205F, 0x206F}, {0x3000, 0x3000},   {0xE000, 0xF8FF},
        {0xFDD0, 0xFDEF}, {0xFEFF, 0xFEFF},   {0xFFF0, 0xFFFB},
        {0xFFFE, 0xFFFF}, {0x323B0, 0xE00FF}, {0xE01F0, UTF8_LAST_CHARACTER},
    };

    for (size_t i = 0; i < COUNT_OF(ranges) && character >= ranges[i][0]; i++)
        if (character <= ranges[i][1])
            return true;
    return false;
}

bool cel_print_quoted(struct cel_evaluation *evaluation, struct buffer *out, struct text text,
                      bool codes)
{
    static const char meanings[] = "\a\b\f\n\r\t\v\\\"", letters[] = "abfnrtv\\\"";

    if (!cel_spend(evaluation, 1 + text.length))
        return false;
    buffer_add_byte(out, '"');
    while (text.length && !cel_is_spent(evaluation)) {
        uint32_t character = utf8_take(&text);
        const char *meaning =
            character && character < 0x80 ? strchr(meanings, (int)character) : NULL;
        if (meaning)
            buffer_add_text(out, (struct text){(char[]){'\\', letters[meaning - meanings]}, 2});
        else if (!codes || !is_invisible(character))
            utf8_add(out, character == UTF8_MALFORMED ? 0xFFFD : character);
        else if (cel_spend(evaluation, STEPS_FOR_A_CODE))
            buffer_printf(out,
                          character < 0x80      ? "\\x%02x"
                          : character < 0x10000 ? "\\u%04x"
                                                : "\\U%08x",
                          character);
    }
    return cel_write(evaluation, out, text_of("\""));
}

/* Inside a list or a map, strings are quoted and doubles have six decimals. */
static bool print_item(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value item)
{
    if (item.kind == CEL_BYTES &&
        !(cel_is_utf8(evaluation, cel_text(item)) && cel_write(evaluation, out, text_of("b"))))
        return false;
    if (item.kind == CEL_STRING || item.kind == CEL_BYTES)
        return cel_print_quoted(evaluation, out, cel_text(item), true);
    if (item.kind != CEL_DOUBLE)
        return cel_print(evaluation, out, item);
    if (isfinite(item.real))
        return cel_write_rounded(evaluation, out, item.real, 'f', CEL_DEFAULT_PRECISION);
    buffer_add_byte(out, '"');
    return cel_print(evaluation, out, item) && cel_write(evaluation, out, text_of("\""));
}

static bool print_list(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value list)
{
    buffer_add_byte(out, '[');
    CEL_EACH(cursor, evaluation, list)
        if (!cel_write(evaluation, out, text_of(cursor.taken > 1 ? ", " : "")) ||
            !print_item(evaluation, out, cursor.item))
            return false;
    return cel_write(evaluation, out, text_of("]"));
}

/* The entries with their keys as they are printed, and in that order. NULL if the steps ran out. */
static const struct cel_entry *printed_entries(struct cel_evaluation *evaluation,
                                               struct cel_value map)
{
    struct cel_entry *entries = CEL_NEW(evaluation, cel_entry, map.length);
    AUTO(buffer) key = {0};

    for (size_t i = 0; i < map.length; i++) {
        key.length = 0;
        if (!entries || !print_item(evaluation, &key, map.entries[i].key))
            return NULL;
        entries[i] =
            (struct cel_entry){cel_copied(evaluation, buffer_text(&key)), map.entries[i].value};
    }
    return cel_sort(evaluation, entries, map.length) ? entries : NULL;
}

static bool print_map(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value map)
{
    const struct cel_entry *entries =
        cel_unfold(evaluation, &map) ? printed_entries(evaluation, map) : NULL;

    if (!entries)
        return false;
    buffer_add_byte(out, '{');
    for (size_t i = 0; i < map.length; i++)
        if (!cel_write(evaluation, out, text_of(i ? ", " : "")) ||
            !cel_write(evaluation, out, cel_text(entries[i].key)) ||
            !cel_write(evaluation, out, text_of(":")) ||
            !print_item(evaluation, out, entries[i].value))
            return false;
    return cel_write(evaluation, out, text_of("}"));
}

bool cel_print(struct cel_evaluation *evaluation, struct buffer *out, struct cel_value value)
{
    switch (value.kind) {
    case CEL_LIST:
        return print_list(evaluation, out, value);
    case CEL_MAP:
        return print_map(evaluation, out, value);
    case CEL_BYTES:
        return cel_is_utf8(evaluation, cel_text(value)) && cel_write_plain(evaluation, out, value);
    case CEL_QUANTITY:
    case CEL_IMAGE:
        return false;
    default:
        return cel_write_plain(evaluation, out, value);
    }
}

/* Writes the sign, or all of what isn't finite. True if digits are to follow. */
static bool print_start(struct buffer *out, double real)
{
    buffer_add(out, real < 0 ? "-" : "");
    if (!isfinite(real))
        buffer_add(out, isnan(real) ? "NaN" : "∞");
    return isfinite(real);
}

bool cel_print_fixed(struct cel_evaluation *evaluation, struct buffer *out, double real,
                     int precision)
{
    AUTO(buffer) plain = {0};

    if (!print_start(out, real))
        return true;
    if (!cel_write_rounded(evaluation, &plain, fabs(real), 'f', precision))
        return false;
    struct text rest = buffer_text(&plain), whole = take_digits(&rest, 10, SIZE_MAX);
    for (size_t i = 0; i < whole.length; i++) {
        if (i && (whole.length - i) % DIGITS_IN_A_GROUP == 0)
            buffer_add_byte(out, ',');
        buffer_add_byte(out, whole.data[i]);
    }
    return cel_write(evaluation, out, rest);
}

static bool print_with_power(struct cel_evaluation *evaluation, struct buffer *out, double real)
{
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    AUTO(buffer) plain = {0};
    struct text digits;

    if (!cel_write_rounded(evaluation, &plain, real, 'e', CEL_DEFAULT_PRECISION))
        return false;
    struct text exponent = buffer_text(&plain);
    text_split(&exponent, 'e', &digits);
    buffer_add_text(out, digits);
    buffer_add(out, exponent.data[0] == '-' ? "×10⁻" : "×10");
    for (size_t i = 1; i < exponent.length; i++)
        buffer_add(out, superscripts[exponent.data[i] - '0']);
    return true;
}

bool cel_print_scientific(struct cel_evaluation *evaluation, struct buffer *out, double real,
                          int width)
{
    AUTO(buffer) number = {0};

    if (!cel_spend(evaluation, STEPS_FOR_A_CODE + (size_t)width) ||
        (print_start(&number, real) && !print_with_power(evaluation, &number, fabs(real))))
        return false;
    for (size_t count = utf8_count(buffer_text(&number)); count < (size_t)width; count++)
        buffer_add_byte(out, ' ');
    return cel_write(evaluation, out, buffer_text(&number));
}
