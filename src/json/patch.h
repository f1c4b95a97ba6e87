/* The edits that json/draft.h has made, as a patch against the original text. */
#pragma once

#include "json/slice.h"

/* A JSON Patch (RFC 6902) with an operation for each edit, and paths from `root`. */
void patch_write(struct buffer *out, const struct slice *root);

/*
 * The same, but a list under one of these keys is set in one operation where that is less work for
 * the API server. Its other entries are then repeated, byte for byte. `keys` ends in NULL.
 */
void patch_write_with_whole_lists(struct buffer *out, const struct slice *root,
                                  const char *const *keys);

/* A JSON Merge Patch (RFC 7386) of the object `root`. */
void patch_write_merge(struct buffer *out, const struct slice *root);
