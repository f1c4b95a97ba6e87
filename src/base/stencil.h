/*
 * A text that is mostly hexadecimal digits, such as a uid or a time, in little room. Its first
 * digits are taken out, and kept two to a byte. What is left is the stencil, which like texts
 * share: "0000-00-00T00:00:00Z".
 */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

/* Enough for a uid, a time and a resourceVersion. Any further digits stay in the stencil. */
enum {
    STENCIL_DIGITS = 64
};

/* Zeroed holds nothing. */
struct stenciled {
    struct map_entry *stencil; /* interned */
    unsigned char digits[STENCIL_DIGITS / 2];
};

/* Replaces the text. False if it was the same. */
bool stenciled_set(struct stenciled *kept, struct map *stencils, struct text text);

void stenciled_write(struct buffer *out, const struct stenciled *kept);

void stenciled_release(struct stenciled *kept, struct map *stencils);
