#include "cel/functions/re2_private.h"

#include "cel/number.h"

enum {
    LARGEST_COUNT = 1000, /* of one repeat, and of repeats in each other multiplied */
    DEEPEST_GROUP = 100,
};

static bool translate_sequence(struct translator *translator, size_t *copies);

static void raise_to(size_t *most, size_t value)
{
    if (value > *most)
        *most = value;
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
    if (atom->kind == ATOM_NONE && atom->start == translator->lead)
        translator->lead = translator->out->length;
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
    *atom = (struct atom){ATOM_SINGLE, translator->out->length, 1};
    if (take(translator, "("))
        return translate_group(translator, atom);
    if (take(translator, "|")) {
        atom->kind = ATOM_NONE;
        translator->result->alternatives++;
        buffer_add_byte(translator->out, '|');
        if (!translator->depth)
            translator->lead = translator->out->length;
        return true;
    }
    if (!translate_assertion(translator))
        return re2_translate_single(translator, atom);
    atom->kind = ATOM_ASSERTION;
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

static bool is_unbounded(struct text repeat)
{
    return text_is(repeat, "*") || text_is(repeat, "+") || text_ends_with(repeat, text_of(",}"));
}

/*
 * If `\w+@` fails at the start of a word, it fails at each later letter too. Trying them all would
 * take the square of the word's length, so a match may start only where the search or a run does.
 */
static void start_only_with_a_run(struct translator *translator, const struct atom *atom)
{
    AUTO(buffer) single = {0};
    struct buffer *out = translator->out;

    buffer_add_text(&single, text_from(buffer_text(out), atom->start));
    out->length = atom->start;
    buffer_add(out, "(?:\\G|(?<!");
    buffer_add_text(out, buffer_text(&single));
    buffer_add(out, "))");
    buffer_add_text(out, buffer_text(&single));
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
    /* PCRE2 repeats an assertion only in a group. */
    if (atom->kind == ATOM_ASSERTION)
        enclose(translator->out, atom, "");
    if (atom->kind == ATOM_SINGLE)
        raise_to(&translator->result->longest_run, least);
    else
        raise_to(&translator->result->most_nested, most - least);
    struct text repeat = {start, (size_t)(translator->rest.data - start)};
    if (atom->kind == ATOM_SINGLE && atom->start == translator->lead && is_unbounded(repeat))
        start_only_with_a_run(translator, atom);
    buffer_add_text(translator->out, repeat);
    if (take(translator, "?"))
        buffer_add_byte(translator->out, '?');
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
        translator->has_property = translator->has_all_beyond_ascii = false;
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
