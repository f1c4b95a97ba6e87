#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void *allocated(void *pointer)
{
    if (!pointer) {
        fputs("podmutator: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *xmalloc(size_t size)
{
    return allocated(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);

    return allocated(overflows ? NULL : realloc(pointer, bytes ? bytes : 1));
}

char *xstrdup(const char *string)
{
    return string ? allocated(strdup(string)) : NULL;
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *result = NULL;

    return allocated(vasprintf(&result, format, arguments) < 0 ? NULL : result);
}

char *xasprintf(const char *format, ...)
{
    return FORMAT_ARGUMENTS(format);
}
