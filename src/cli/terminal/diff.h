/* The difference between two texts, line by line. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "json/slice.h"

/* Appends the hunks of a unified diff; nothing for equal texts. Each text ends in a line break. */
void diff_write(struct buffer *out, struct text before, struct text after);

/* The same for two values as YAML, a line at a time. The lines live in `arena`. */
struct texts diff_as_yaml(struct arena *arena, const struct slice *before,
                          const struct slice *after);
