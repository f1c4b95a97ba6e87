/* The parts of a pattern that stand for one character: escapes and classes. */
#include "base/names.h"
#include "cel/functions/re2_private.h"
#include "cel/number.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* From 10.40 on, a bare name would also match what other scripts share with that one. */
#define SCRIPT_ONLY (PCRE2_MAJOR > 10 || PCRE2_MINOR >= 40 ? "sc:" : "")

enum {
    TESTS_FOR_A_PROPERTY = 3,
    MOST_CASED_RANGES = 250, /* that PCRE2 adds for the other cases of one range */
};

/*
 * These are written out as their ranges. PCRE2's own differ (its \s has the vertical tab),
 * and 10.42 gets characters beyond 255 wrong where a negated one shares its brackets with another.
 */
static const struct ascii_class {
    const char *name; /* as in [:digit:] */
    char letter;      /* as in \d */
    const char *ends; /* the first and the last character of each range, but for NUL */
    bool has_nul;
} ascii_classes[] = {
    {"alnum", .ends = "09AZaz"},
    {"alpha", .ends = "AZaz"},
    {"ascii", .ends = "\x01\x7F", .has_nul = true},
    {"blank", .ends = "\t\t  "},
    {"cntrl", .ends = "\x01\x1F\x7F\x7F", .has_nul = true},
    {"digit", 'd', .ends = "09"},
    {"graph", .ends = "!~"},
    {"lower", .ends = "az"},
    {"print", .ends = " ~"},
    {"punct", .ends = "!/:@[`{~"},
    {"space", .ends = "\t\r  "},
    {"upper", .ends = "AZ"},
    {"word", 'w', .ends = "09AZ__az"},
    {"xdigit", .ends = "09AFaf"},
    {NULL, 's', .ends = "\t\n\f\r  "},
};

static const char *const categories[] = {
    "Any", "C",  "Cc", "Cf", "Cn", "Co", "Cs", "L",  "Ll", "Lm", "Lo", "Lt", "Lu",
    "M",   "Mc", "Me", "Mn", "N",  "Nd", "Nl", "No", "P",  "Pc", "Pd", "Pe", "Pf",
    "Pi",  "Po", "Ps", "S",  "Sc", "Sk", "Sm", "So", "Z",  "Zl", "Zp", "Zs", NULL};

static bool take_hexadecimal(struct translator *translator, uint64_t *code)
{
    bool has_braces = take(translator, "{");
    struct text digits = take_digits(&translator->rest, 16, has_braces ? SIZE_MAX : 2);

    return (has_braces ? take(translator, "}") : digits.length == 2) &&
           cel_parse_digits(digits, 16, code) && *code <= UTF8_LAST_CHARACTER &&
           utf8_can_encode((uint32_t)*code);
}

/* After the backslash. */
static bool take_escaped(struct translator *translator, uint32_t *character)
{
    static const char letters[] = "afnrtv", meanings[] = "\a\f\n\r\t\v";
    char letter = peek(translator, 0);
    uint64_t code = 0;

    if (!translator->rest.length)
        return fail(translator, "it ends with a backslash");
    if (letter == '0' || (digit_value(letter) < 8 && digit_value(peek(translator, 1)) < 8)) {
        cel_parse_digits(take_digits(&translator->rest, 8, 3), 8, &code);
    } else if (digit_value(letter) < 10 || letter == 'k' || letter == 'g') {
        return fail(translator, "back-references aren't supported");
    } else if (take(translator, "x")) {
        if (!take_hexadecimal(translator, &code))
            return fail(translator,
                        "\\x needs two hexadecimal digits, or a character's code in braces");
    } else {
        code = utf8_take(&translator->rest);
        if (letter && strchr(letters, letter))
            code = (uint64_t)meanings[strchr(letters, letter) - letters];
        else if (code >= 0x80 || (is_word_character((uint32_t)code) && code != '_'))
            return fail(translator, "it has an unknown escape");
    }
    *character = (uint32_t)code;
    return true;
}

static bool take_character(struct translator *translator, uint32_t *character)
{
    if (take(translator, "\\"))
        return take_escaped(translator, character);
    *character = utf8_take(&translator->rest);
    return true;
}

static bool is_category(struct text name)
{
    for (const char *const *category = categories; *category; category++)
        if (text_equal_in_any_case(name, text_of(*category)))
            return true;
    return false;
}

/* After \p or \P. */
static bool translate_property(struct translator *translator, bool is_negated)
{
    struct text name = {translator->rest.data, translator->rest.length > 0};

    if (take(translator, "{")) {
        is_negated ^= take(translator, "^");
        name = take_word(translator);
        if (!take(translator, "}"))
            name.length = 0;
    } else {
        translator->rest = text_from(translator->rest, name.length);
    }
    if (!name.length || !is_word_character((unsigned char)name.data[0]))
        return fail(translator, "\\p needs a Unicode category or script, as in \\pL or \\p{Greek}");
    buffer_add(translator->out, is_negated ? "\\P{" : "\\p{");
    buffer_add(translator->out, is_category(name) ? "" : SCRIPT_ONLY);
    bool has_any_case = translator->ignores_case && name_index(NAMES("Lu", "Ll", "Lt"), name) >= 0;
    buffer_add_text(translator->out, has_any_case ? text_of("L&") : name);
    buffer_add_byte(translator->out, '}');
    translator->class_width += TESTS_FOR_A_PROPERTY;
    translator->has_property = true;
    return true;
}

/* Characters below 256 are looked up in a bitmap. Each other range is a test, as are its cases. */
static void write_range(struct translator *translator, uint32_t first, uint32_t last)
{
    write_character(translator, first);
    if (last > first) {
        buffer_add_byte(translator->out, '-');
        write_character(translator, last);
    }
    translator->class_width += last > 0xFF;
    if (translator->ignores_case) {
        size_t span = last - first + 1, most = last < 0x80 ? 1 : MOST_CASED_RANGES;
        translator->result->folded += span;
        translator->class_width += 2 * (span < most ? span : most);
    }
}

static bool is_listed(const struct ascii_class *class, uint32_t character)
{
    for (const char *ends = class->ends; *ends; ends += 2)
        if (character >= (uint32_t)ends[0] && character <= (uint32_t)ends[1])
            return true;
    return !character && class->has_nul;
}

static bool is_member(const struct ascii_class *class, uint32_t character, bool ignores_case)
{
    bool is_letter = (character | ' ') >= 'a' && (character | ' ') <= 'z';

    return is_listed(class, character) ||
           (ignores_case && is_letter && is_listed(class, character ^ ' '));
}

/* Between brackets. */
static void write_ascii_class(struct translator *translator, const struct ascii_class *class,
                              bool is_negated)
{
    for (uint32_t first = 0, next = 0; first < 0x80; first = ++next) {
        while (next < 0x80 && is_member(class, next, translator->ignores_case) != is_negated)
            next++;
        if (next > first)
            write_range(translator, first, next - 1);
    }
    translator->has_all_beyond_ascii |= is_negated;
}

/* Such as \d and \pL. False if there is none, or for a problem. */
static bool translate_shorthand(struct translator *translator, bool in_class)
{
    char letter = peek(translator, 1);
    bool is_negated = letter < 'a';

    if (peek(translator, 0) != '\\')
        return false;
    if (take(translator, "\\p") || take(translator, "\\P"))
        return translate_property(translator, is_negated);
    for (const struct ascii_class *class = ascii_classes;
         class < ascii_classes + COUNT_OF(ascii_classes); class ++) {
        if (class->letter != (letter | ' '))
            continue;
        translator->rest = text_from(translator->rest, strlen("\\d"));
        buffer_add(translator->out, in_class ? "" : is_negated ? "[^" : "[");
        write_ascii_class(translator, class, in_class && is_negated);
        buffer_add(translator->out, in_class ? "" : "]");
        return true;
    }
    return false;
}

/* Such as [:alpha:]. False if there is none, or for a problem. */
static bool translate_posix_class(struct translator *translator)
{
    struct text start = translator->rest;

    if (!take(translator, "[:"))
        return false;
    bool is_negated = take(translator, "^");
    struct text name = take_word(translator);
    if (!take(translator, ":]")) {
        translator->rest = start;
        return false;
    }
    for (const struct ascii_class *class = ascii_classes; class->name; class ++)
        if (text_is(name, class->name)) {
            write_ascii_class(translator, class, is_negated);
            return true;
        }
    return fail(translator, "it has an unknown [:class:]");
}

static bool translate_range(struct translator *translator)
{
    uint32_t first, last;

    if (!take_character(translator, &first))
        return false;
    last = first;
    if (translator->rest.length > 1 && peek(translator, 1) != ']' && take(translator, "-") &&
        !take_character(translator, &last))
        return false;
    if (last < first)
        return fail(translator, "a range in [...] ends before it starts");
    write_range(translator, first, last);
    return true;
}

/*
 * A range of all that is beyond ASCII would have PCRE2 look up the cases of a million characters.
 * Its name for them fails beside a property, so there the class is asked only about ASCII.
 */
static void close_class(struct translator *translator, struct atom *atom, bool is_negated)
{
    bool is_named = translator->has_all_beyond_ascii && !translator->has_property;

    buffer_add(translator->out, is_named ? "[:^ascii:]]" : "]");
    if (translator->has_all_beyond_ascii && !is_named)
        enclose(translator->out, atom,
                is_negated ? "(?=[\\0-\\x7F])" : "[^\\0-\\x7F]|(?=[\\0-\\x7F])");
}

/* After the opening bracket. A closing one that comes first is a character. */
static bool translate_class(struct translator *translator, struct atom *atom)
{
    bool is_negated = take(translator, "^");

    buffer_add(translator->out, is_negated ? "[^" : "[");
    do {
        if (!translator->rest.length)
            return fail(translator, "a [ lacks its ]");
        if (translate_posix_class(translator) || translate_shorthand(translator, true))
            continue;
        if (translator->problem || !translate_range(translator))
            return false;
    } while (!take(translator, "]"));
    close_class(translator, atom, is_negated);
    return true;
}

bool re2_translate_single(struct translator *translator, struct atom *atom)
{
    uint32_t character;

    if (take(translator, "["))
        return translate_class(translator, atom);
    if (take(translator, ".")) {
        buffer_add_byte(translator->out, '.');
        return true;
    }
    if (translate_shorthand(translator, false))
        return true;
    if (translator->problem || !take_character(translator, &character))
        return false;
    write_character(translator, character);
    return true;
}
