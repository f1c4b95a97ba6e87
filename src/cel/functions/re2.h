/*
 * CEL's patterns are RE2's, and we match with PCRE2. This reads the one syntax and writes the
 * other, so that nothing reaches PCRE2 that RE2 would refuse or would take to mean something else.
 */
#pragma once

#include "base/buffer.h"

/* Zero it before use. */
struct re2_translation {
    struct buffer *out;
    /* The rest bounds the work that PCRE2 does where no callout sees it. */
    size_t widest_class; /* the most tests that one character can take */
    size_t longest_run;  /* the most characters that one item can read and then fail */
    size_t most_nested;  /* optional copies of a group, which a match leaves one by one */
    size_t alternatives; /* when one matches, the rest of its group's are passed over */
    size_t folded;       /* characters whose other cases must be looked up to compile it */
};

/* NULL, or what is wrong with the pattern, in words that quote none of it. */
const char *re2_translate(struct text pattern, struct re2_translation *translation);
