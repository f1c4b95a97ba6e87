/* Reading whole files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends the file to `out`. Fails, naming the path, if it has more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error **error);

/* The same for an open descriptor, which stays open. */
bool file_read_descriptor(int descriptor, size_t limit, struct buffer *out, struct error **error);

/* False also if that can't be told, so that reading the file will report why. */
bool file_is_missing(const char *path);
