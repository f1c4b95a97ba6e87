#include "cli/terminal/terminal.h"

#include "base/escape.h"

#include <unistd.h>

#define RESET "\033[0m"
#define ERASE_LINE "\r\033[K"

static const char *const style_codes[] = {
    [STYLE_BOLD] = "\033[1m",    [STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m",
    [STYLE_YELLOW] = "\033[33m", [STYLE_CYAN] = "\033[36m",
};

static bool progress_shown;
static struct buffer *copy_of_errors;

static bool takes_codes(FILE *stream)
{
    return isatty(fileno(stream)) && !text_is(text_of(getenv("TERM")), "dumb");
}

void print_styled(FILE *stream, enum style style, struct text text)
{
    AUTO(buffer) escaped = {0};
    bool styled =
        style != STYLE_PLAIN && !text_of(getenv("NO_COLOR")).length && takes_codes(stream);

    progress_clear();
    /* So that the two keep their order where they go to one place. */
    if (stream == stderr)
        fflush(stdout);
    escape_line(&escaped, text);
    fprintf(stream, "%s%s%s", styled ? style_codes[style] : "", buffer_string(&escaped),
            styled ? RESET : "");
}

void print_line(FILE *stream, enum style style, const char *format, ...)
{
    AUTO_FREE char *line = FORMAT_ARGUMENTS(format);

    print_styled(stream, style, text_of(line));
    fputc('\n', stream);
    if (stream == stderr && copy_of_errors) {
        escape_line(copy_of_errors, text_of(line));
        buffer_add_byte(copy_of_errors, '\n');
    }
}

void copy_errors_to(struct buffer *copy)
{
    copy_of_errors = copy;
}

void print_verbatim(struct text text)
{
    progress_clear();
    fwrite(text.data, 1, text.length, stdout);
}

void progress_show(const char *format, ...)
{
    if (!takes_codes(stderr))
        return;
    AUTO_FREE char *line = FORMAT_ARGUMENTS(format);
    print_styled(stderr, STYLE_PLAIN, text_of(line));
    progress_shown = true;
}

void progress_clear(void)
{
    if (progress_shown)
        fputs(ERASE_LINE, stderr);
    progress_shown = false;
}
