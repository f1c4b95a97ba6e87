/* What re2.c, which has a pattern's structure, shares with re2_characters.c. */
#pragma once

#include "base/utf8.h"
#include "cel/functions/re2.h"

struct translator {
    struct text rest;
    struct re2_translation *result;
    struct buffer *out;
    const char *problem;
    unsigned depth;
    bool ignores_case;
    size_t lead; /* in the output: where an alternative of the whole pattern has its first atom */
    /* Of the item that is being read. */
    size_t class_width;
    bool has_property, has_all_beyond_ascii;
};

enum atom_kind {
    ATOM_NONE,
    ATOM_SINGLE, /* one character */
    ATOM_GROUP,
    ATOM_ASSERTION,
    ATOM_REPEATED,
};

/* The last thing written, which a repeat applies to. */
struct atom {
    enum atom_kind kind;
    size_t start;  /* in the output */
    size_t copies; /* the most that its repeats make of anything in it */
};

/* What stands for one character: itself, an escape, a class or a dot. False for a problem. */
bool re2_translate_single(struct translator *translator, struct atom *atom);

static inline bool fail(struct translator *translator, const char *problem)
{
    translator->problem = problem;
    return false;
}

static inline bool take(struct translator *translator, const char *prefix)
{
    return take_prefix(&translator->rest, prefix);
}

static inline char peek(const struct translator *translator, size_t ahead)
{
    return (char)(ahead < translator->rest.length ? translator->rest.data[ahead] : 0);
}

static inline struct text take_word(struct translator *translator)
{
    struct text word = {translator->rest.data, 0};

    while (is_word_character((unsigned char)peek(translator, word.length)))
        word.length++;
    translator->rest = text_from(translator->rest, word.length);
    return word;
}

static inline void write_character(struct translator *translator, uint32_t character)
{
    if (character < 0x80 && !is_word_character(character))
        buffer_add_byte(translator->out, '\\');
    utf8_add(translator->out, character);
}

/* Puts the atom into a group, after `before`. */
static inline void enclose(struct buffer *out, struct atom *atom, const char *before)
{
    AUTO(buffer) inner = {0};

    buffer_add_text(&inner, text_from(buffer_text(out), atom->start));
    out->length = atom->start;
    buffer_printf(out, "(?:%s", before);
    buffer_add_text(out, buffer_text(&inner));
    buffer_add_byte(out, ')');
    atom->kind = ATOM_GROUP;
}
