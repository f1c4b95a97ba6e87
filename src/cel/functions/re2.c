#include "cel/functions/re2.h"

#include "base/names.h"
#include "cel/number.h"
#include "cel/utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <strings.h>

/* From 10.40 on, a bare name would also match what other scripts share with that one. */
#define SCRIPT_ONLY (PCRE2_MAJOR > 10 || PCRE2_MINOR >= 40 ? "sc:" : "")

enum {
    LARGEST_COUNT = 1000, /* of one repeat, and of repeats in each other multiplied */
    DEEPEST_GROUP = 100,
    TESTS_FOR_A_PROPERTY = 3,
};

struct translator {
    struct text rest;
    struct re2_translation *result;
    struct buffer *out;
    const char *problem;
    unsigned depth;
    bool ignores_case;
    size_t class_width;
};

/* The last thing written, which a repeat applies to. */
struct atom {
    enum {
        ATOM_NONE,
        ATOM_SINGLE,
        ATOM_GROUP,
        ATOM_ASSERTION,
        ATOM_REPEATED
    } kind;
    size_t start;  /* in the output */
    size_t copies; /* the most that its repeats make of anything in it */
};

/* What PCRE2 reads otherwise has its own translation: \s there includes a vertical tab. */
static const struct shorthand {
    const char *name, *alone, *in_class;
} shorthands[] = {
    {"\\d", "\\d", "\\d"},
    {"\\D", "\\D", "\\D"},
    {"\\w", "\\w", "\\w"},
    {"\\W", "\\W", "\\W"},
    {"\\s", "[\\t\\n\\f\\r ]", "\\t\\n\\f\\r "},
    {"\\S", "[^\\t\\n\\f\\r ]", "\\S\\x0b"},
};

static const char *const categories[] = {
    "Any", "C",  "Cc", "Cf", "Cn", "Co", "Cs", "L",  "Ll", "Lm", "Lo", "Lt", "Lu",
    "M",   "Mc", "Me", "Mn", "N",  "Nd", "Nl", "No", "P",  "Pc", "Pd", "Pe", "Pf",
    "Pi",  "Po", "Ps", "S",  "Sc", "Sk", "Sm", "So", "Z",  "Zl", "Zp", "Zs", NULL};

static const char *const posix_classes[] = {"alnum", "alpha", "ascii", "blank",  "cntrl",
                                            "digit", "graph", "lower", "print",  "punct",
                                            "space", "upper", "word",  "xdigit", NULL};

static bool translate_sequence(struct translator *translator, size_t *copies);

static bool fail(struct translator *translator, const char *problem)
{
    translator->problem = problem;
    return false;
}

static void raise_to(size_t *most, size_t value)
{
    if (value > *most)
        *most = value;
}

static bool take(struct translator *translator, const char *prefix)
{
    return take_prefix(&translator->rest, prefix);
}

static char peek(const struct translator *translator, size_t ahead)
{
    return (char)(ahead < translator->rest.length ? translator->rest.data[ahead] : 0);
}

static struct text take_word(struct translator *translator)
{
    struct text word = {translator->rest.data, 0};

    while (is_word_character((unsigned char)peek(translator, word.length)))
        word.length++;
    translator->rest = text_from(translator->rest, word.length);
    return word;
}

static void write_character(struct translator *translator, uint32_t character)
{
    if (character < 0x80 && !is_word_character(character))
        buffer_add_byte(translator->out, '\\');
    utf8_add(translator->out, character);
}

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
        if (name.length == strlen(*category) && strncasecmp(name.data, *category, name.length) == 0)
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
    return true;
}

/* Such as \d and \pL. False if there is none, or for a problem. */
static bool translate_shorthand(struct translator *translator, bool in_class)
{
    if (peek(translator, 0) != '\\')
        return false;
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (take(translator, shorthands[i].name)) {
            buffer_add(translator->out, in_class ? shorthands[i].in_class : shorthands[i].alone);
            translator->class_width++;
            return true;
        }
    if (take(translator, "\\p"))
        return translate_property(translator, false);
    return take(translator, "\\P") && translate_property(translator, true);
}

/* Such as [:alpha:]. False if there is none, or for a problem. */
static bool translate_posix_class(struct translator *translator)
{
    struct text start = translator->rest;

    if (!take(translator, "[:"))
        return false;
    take(translator, "^");
    struct text name = take_word(translator);
    if (!take(translator, ":]")) {
        translator->rest = start;
        return false;
    }
    buffer_add_text(translator->out,
                    (struct text){start.data, start.length - translator->rest.length});
    translator->class_width++;
    return name_index(posix_classes, name) >= 0 || fail(translator, "it has an unknown [:class:]");
}

/* Characters below 256 are looked up in a bitmap. Each other range is a test, as are its cases. */
static bool translate_range(struct translator *translator)
{
    uint32_t first, last;

    if (!take_character(translator, &first))
        return false;
    write_character(translator, last = first);
    if (translator->rest.length > 1 && peek(translator, 1) != ']' && take(translator, "-")) {
        if (!take_character(translator, &last))
            return false;
        buffer_add_byte(translator->out, '-');
        write_character(translator, last);
    }
    if (last < first)
        return fail(translator, "a range in [...] ends before it starts");
    translator->class_width += last > 0xFF;
    if (translator->ignores_case) {
        size_t span = last - first + 1, most = last < 0x80 ? 1 : LARGEST_COUNT / 4;
        translator->result->folded += span;
        translator->class_width += 2 * (span < most ? span : most);
    }
    return true;
}

/* After the opening bracket. A closing one that comes first is a character. */
static bool translate_class(struct translator *translator)
{
    buffer_add(translator->out, take(translator, "^") ? "[^" : "[");
    do {
        if (!translator->rest.length)
            return fail(translator, "a [ lacks its ]");
        if (translate_posix_class(translator) || translate_shorthand(translator, true))
            continue;
        if (translator->problem || !translate_range(translator))
            return false;
    } while (!take(translator, "]"));
    buffer_add_byte(translator->out, ']');
    return true;
}

/* After "(?", up to the colon or the closing parenthesis. */
static bool translate_flags(struct translator *translator)
{
    bool clears = false, is_complete = true;

    buffer_add(translator->out, "(?");
    for (char flag; (flag = peek(translator, 0)) != ':' && flag != ')';) {
        if (!flag || !strchr(clears ? "imsU" : "imsU-", flag))
            return fail(translator,
                        strchr("=!<", flag) && flag
                            ? "look-arounds aren't supported"
                            : "after (? come only the flags i, m, s and U, a colon or <name>");
        is_complete = flag != '-';
        clears |= flag == '-';
        if (flag == 'i')
            translator->ignores_case = !clears;
        buffer_add_byte(translator->out, flag);
        translator->rest = text_from(translator->rest, 1);
    }
    return is_complete || fail(translator, "a minus in (?...) needs a flag after it");
}

static bool take_group_name(struct translator *translator)
{
    struct text start = translator->rest;

    if ((take(translator, "?P<") || take(translator, "?<")) && take_word(translator).length &&
        take(translator, ">"))
        return true;
    translator->rest = start;
    return false;
}

/* After the opening parenthesis. No function gives what a group took, so none captures. */
static bool translate_group(struct translator *translator, struct atom *atom)
{
    bool ignored_case = translator->ignores_case;

    if (take_group_name(translator) || !take(translator, "?"))
        buffer_add(translator->out, "(?");
    else if (!translate_flags(translator))
        return false;
    else if (take(translator, ")"))
        atom->kind = ATOM_NONE;
    else
        take(translator, ":");
    buffer_add_byte(translator->out, atom->kind == ATOM_NONE ? ')' : ':');
    if (atom->kind == ATOM_NONE)
        return true;

    atom->kind = ATOM_GROUP;
    if (++translator->depth > DEEPEST_GROUP)
        return fail(translator, "its groups nest too deeply");
    if (!translate_sequence(translator, &atom->copies))
        return false;
    translator->depth--;
    translator->ignores_case = ignored_case;
    buffer_add_byte(translator->out, ')');
    return take(translator, ")") || fail(translator, "a ( lacks its )");
}

static bool translate_assertion(struct translator *translator)
{
    static const char *const assertions[] = {"^", "$", "\\A", "\\z", "\\b", "\\B"};

    for (size_t i = 0; i < COUNT_OF(assertions); i++)
        if (take(translator, assertions[i])) {
            buffer_add(translator->out, assertions[i]);
            return true;
        }
    return false;
}

/* After \Q. Each character is an atom of its own. */
static void translate_quotation(struct translator *translator, struct atom *atom)
{
    while (translator->rest.length && !take(translator, "\\E")) {
        *atom = (struct atom){ATOM_SINGLE, translator->out->length, 1};
        write_character(translator, utf8_take(&translator->rest));
    }
}

static bool translate_atom(struct translator *translator, struct atom *atom)
{
    uint32_t character;

    *atom = (struct atom){ATOM_SINGLE, translator->out->length, 1};
    if (take(translator, "("))
        return translate_group(translator, atom);
    if (take(translator, "["))
        return translate_class(translator);
    if (take(translator, "|")) {
        atom->kind = ATOM_NONE;
        translator->result->alternatives++;
        buffer_add_byte(translator->out, '|');
    } else if (take(translator, ".")) {
        buffer_add_byte(translator->out, '.');
    } else if (translate_assertion(translator)) {
        atom->kind = ATOM_ASSERTION;
    } else if (!translate_shorthand(translator, false)) {
        if (translator->problem || !take_character(translator, &character))
            return false;
        write_character(translator, character);
    }
    return true;
}

/* With no leading zero. One that is too large is given as just too large. */
static bool take_count(struct text *rest, uint64_t *count)
{
    struct text digits = take_digits(rest, 10, SIZE_MAX);

    if (!cel_parse_digits(digits, 10, count) || *count > LARGEST_COUNT)
        *count = LARGEST_COUNT + 1;
    return digits.length == 1 || (digits.length && digits.data[0] != '0');
}

/* Without an upper bound, `most` is `least`. Braces that hold no counts are just characters. */
static bool take_repeat(struct translator *translator, uint64_t *least, uint64_t *most)
{
    struct text rest = translator->rest;

    *least = *most = 1;
    if (take(translator, "*") || take(translator, "+") || take(translator, "?"))
        return true;
    if (!take_prefix(&rest, "{") || !take_count(&rest, least))
        return false;
    *most = *least;
    if (take_prefix(&rest, ",") && !text_starts_with(rest, text_of("}")) &&
        !take_count(&rest, most))
        return false;
    if (!take_prefix(&rest, "}"))
        return false;
    translator->rest = rest;
    return true;
}

/* PCRE2 repeats an assertion only in a group. */
static void enclose(struct buffer *out, size_t start)
{
    AUTO_FREE char *assertion = text_copy(text_from(buffer_text(out), start));

    out->length = start;
    buffer_printf(out, "(?:%s)", assertion);
}

/* `start` is where the repeat began, which has been taken. */
static bool translate_repeat(struct translator *translator, struct atom *atom, const char *start,
                             size_t least, size_t most)
{
    if (atom->kind == ATOM_NONE)
        return fail(translator,
                    "a repeat such as * has nothing before it; \".*\" matches any text");
    if (atom->kind == ATOM_REPEATED)
        return fail(translator, "a repeat can't follow another, nor be possessive");
    if (least > most)
        return fail(translator, "the counts of a repeat are in the wrong order");
    atom->copies *= most;
    if (atom->copies > LARGEST_COUNT || most > LARGEST_COUNT)
        return fail(translator, "it repeats something more than 1000 times");
    if (atom->kind == ATOM_ASSERTION)
        enclose(translator->out, atom->start);
    if (atom->kind == ATOM_SINGLE)
        raise_to(&translator->result->longest_run, least);
    else
        raise_to(&translator->result->most_nested, most - least);
    take(translator, "?");
    buffer_add_text(translator->out, (struct text){start, (size_t)(translator->rest.data - start)});
    atom->kind = ATOM_REPEATED;
    return true;
}

static bool translate_item(struct translator *translator, struct atom *atom)
{
    const char *start = translator->rest.data;
    uint64_t least, most;

    if (take_repeat(translator, &least, &most))
        return translate_repeat(translator, atom, start, least, most);
    if (!take(translator, "\\Q"))
        return translate_atom(translator, atom);
    translate_quotation(translator, atom);
    return true;
}

/* Up to a closing parenthesis or the end, alternatives included. */
static bool translate_sequence(struct translator *translator, size_t *copies)
{
    struct atom atom = {.kind = ATOM_NONE};

    while (translator->rest.length && peek(translator, 0) != ')') {
        translator->class_width = 1;
        if (!translate_item(translator, &atom))
            return false;
        raise_to(&translator->result->widest_class, translator->class_width);
        raise_to(copies, atom.copies);
    }
    return true;
}

const char *re2_translate(struct text pattern, struct re2_translation *translation)
{
    struct translator translator = {pattern, translation, .out = translation->out};
    size_t copies = 1;

    if (!utf8_is_valid(pattern))
        return "it isn't valid UTF-8";
    if (translate_sequence(&translator, &copies) && translator.rest.length)
        return "a ) lacks its (";
    return translator.problem;
}
