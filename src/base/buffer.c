#include "base/buffer.h"

enum {
    SMALLEST_CAPACITY = 256,
    UINT64_DIGITS = 20
};

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : SMALLEST_CAPACITY;

    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    AUTO_FREE char *formatted = FORMAT_ARGUMENTS(format);

    buffer_add(buffer, formatted);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number)
{
    char digits[UINT64_DIGITS];
    size_t start = sizeof(digits);

    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_add_text(buffer, (struct text){digits + start, sizeof(digits) - start});
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

char *buffer_take(struct buffer *buffer)
{
    buffer_string(buffer);
    char *contents = buffer->data;
    *buffer = (struct buffer){0};
    return contents;
}

void buffer_cleanup(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
