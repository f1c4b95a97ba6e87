/* Output for people. It is escaped here, so that users' text can't drive a terminal. */
#pragma once

#include "base/buffer.h"

#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN,
};

/* Styles show only on a terminal that has them, and not if NO_COLOR is set. */
void print_styled(FILE *stream, enum style style, struct text text);

/* Adds the line break. */
void print_line(FILE *stream, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Each line for standard error is also appended to `copy`, escaped, until a call with NULL. */
void copy_errors_to(struct buffer *copy);

/* Writes to standard output what is escaped already, such as JSON. */
void print_verbatim(struct text text);

/* A line on standard error that the next one overwrites. Shown only on a terminal. */
void progress_show(const char *format, ...) PRINTF_LIKE(1, 2);
void progress_clear(void);

static inline const char *plural(size_t count, const char *one, const char *several)
{
    return count == 1 ? one : several;
}
