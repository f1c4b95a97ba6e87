#include "base/log.h"

#include "base/clock.h"
#include "base/escape.h"

#include <stdio.h>

enum {
    LONGEST_VALUE = 4096
};

const char *const log_level_names[] = {"debug", "info", "warn", "error", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

static enum log_level lowest_level = LOG_LEVEL_INFO;
static enum log_format line_format = LOG_FORMAT_TEXT;

void log_configure(enum log_level level, enum log_format format)
{
    lowest_level = level;
    line_format = format;
}

static void add_text_value(struct buffer *line, struct text value)
{
    AUTO(buffer) printable = {0};

    escape_line(&printable, value);
    if (printable.length && !strpbrk(buffer_string(&printable), " \"=\\"))
        buffer_add_text(line, buffer_text(&printable));
    else
        escape_json(line, buffer_text(&printable));
}

static void add_field(struct buffer *line, const char *name, const char *value)
{
    struct text shortened = text_truncate(text_of(value), LONGEST_VALUE);

    if (line_format == LOG_FORMAT_JSON) {
        buffer_printf(line, "%c\"%s\":", line->length ? ',' : '{', name);
        escape_json(line, shortened);
    } else {
        buffer_printf(line, "%s%s=", line->length ? " " : "", name);
        add_text_value(line, shortened);
    }
}

void log_write(enum log_level level, const char *message, ...)
{
    AUTO(buffer) line = {0};
    va_list fields;

    if (level < lowest_level)
        return;
    struct timestamp now = timestamp_microseconds(clock_wall());
    add_field(&line, "time", now.string);
    add_field(&line, "level", log_level_names[level]);
    add_field(&line, "msg", message);
    va_start(fields, message);
    for (const char *name; (name = va_arg(fields, const char *));) {
        const char *value = va_arg(fields, const char *);
        if (value)
            add_field(&line, name, value);
    }
    va_end(fields);
    buffer_add(&line, line_format == LOG_FORMAT_JSON ? "}\n" : "\n");
    fwrite(line.data, 1, line.length, stderr);
}
