/*
 * CEL's patterns are RE2's, and we match with PCRE2. This reads the one syntax and writes the
 * other, so that nothing reaches PCRE2 that RE2 would refuse or would take to mean something else.
 */
#pragma once

#include "base/buffer.h"

/* Zero it before use. */
struct re2_translation {
    struct buffer *out;
    /* How much work a match can do between two callouts, and compiling beyond reading the text. */
    size_t widest_class; /* the most tests that one character can take */
    size_t longest_run;  /* the most characters that one item can read and then fail */
    size_t
        most_nested; /* the optional copies of a group, which PCRE2 nests, and leaves one by one */
    size_t alternatives; /* in all. It passes over the rest of a group's when one matches. */
    size_t folded;       /* the characters in ranges whose other cases must be looked up */
};

/* NULL, or what is wrong with the pattern, in words that quote none of it. */
const char *re2_translate(struct text pattern, struct re2_translation *translation);
