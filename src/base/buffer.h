/* Growing bytes. Start from `AUTO(buffer) out = {0}`. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Room for `extra` more bytes and a terminator. The caller adds what it writes to `length`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

static inline void buffer_add_text(struct buffer *buffer, struct text text)
{
    if (!text.length)
        return;
    memcpy(buffer_reserve(buffer, text.length), text.data, text.length);
    buffer->length += text.length;
}

static inline void buffer_add(struct buffer *buffer, const char *string)
{
    buffer_add_text(buffer, text_of(string));
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

/* Never absent. Valid until the buffer next changes. */
static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data ? buffer->data : "", buffer->length};
}

/* Replaces the contents, of which `text` must not be a part. */
static inline void buffer_set(struct buffer *buffer, struct text text)
{
    buffer->length = 0;
    buffer_add_text(buffer, text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_add_unsigned(struct buffer *buffer, uint64_t number);

/* The contents, terminated. Valid until the buffer next changes. */
const char *buffer_string(struct buffer *buffer);

/* The contents, terminated, for the caller to free. The buffer is left empty. */
char *buffer_take(struct buffer *buffer);

/* Frees the contents. The buffer is left empty, and can be used again. */
void buffer_cleanup(struct buffer *buffer);
