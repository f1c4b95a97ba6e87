/*
 * Allocation and ownership. Every input has a size limit, so running out of memory is never the
 * input's doing: these functions abort, and callers have no failure to handle.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define UNUSED __attribute__((unused))

/* Hands a pointer to a new owner and clears the variable that held it. */
#define MOVE(pointer)                           \
    ({                                          \
        __typeof__(pointer) moved_ = (pointer); \
        (pointer) = NULL;                       \
        moved_;                                 \
    })

/* `AUTO_FREE char *name = ...` is freed when it leaves scope. */
#define AUTO_FREE __attribute__((cleanup(free_indirect)))

/* `AUTO(buffer) out = {0}` is passed to buffer_cleanup() when it leaves scope. */
#define AUTO(type) __attribute__((cleanup(type##_cleanup))) struct type

/* Makes AUTO(type) work for pointers to `struct type`. */
#define DEFINE_AUTO(type, destructor)                           \
    UNUSED static inline void type##_cleanup(struct type **own) \
    {                                                           \
        if (*own)                                               \
            destructor(*own);                                   \
    }

/* Returns `pointer`, the result of a library's allocator, or aborts if it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *pointer, size_t count, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* In a function whose parameters end in `format, ...`: their text, for the caller to free. */
#define FORMAT_ARGUMENTS(format)                           \
    ({                                                     \
        va_list arguments_;                                \
        va_start(arguments_, format);                      \
        char *formatted_ = xvasprintf(format, arguments_); \
        va_end(arguments_);                                \
        formatted_;                                        \
    })

/* NULL for NULL. */
char *xstrdup(const char *string);

/* A zeroed `struct type`. */
#define NEW(type) ((struct type *)xcalloc(1, sizeof(struct type)))

static inline void free_indirect(void *variable)
{
    free(*(void **)variable);
}
