/* podmutator eval: prints the value of an expression. */
#include "cel/cel.h"
#include "cli/options/command.h"
#include "cli/terminal/terminal.h"

enum {
    STEPS = 1000 * 1000,
    LONGEST_LINE_SHOWN = 200,
};

static const struct option options[] = {
    {0},
};

/* Takes a word and its number off a message that starts as `line 2, column 13: `. Otherwise 0. */
static size_t take_coordinate(const char **message, const char *word)
{
    char *end;

    if (!text_starts_with(text_of(*message), text_of(word)))
        return 0;
    size_t number = strtoul(*message + strlen(word), &end, 10);
    *message = end + strspn(end, ", ");
    return number;
}

/* Prints the message, and under it the line that it is about, with a caret at the column. */
static enum exit_status report(struct text source, const char *message)
{
    print_line(stderr, STYLE_PLAIN, PACKAGE_NAME ": %s", message);
    size_t number = take_coordinate(&message, "line "),
           column = take_coordinate(&message, "column ");
    struct text line = NO_TEXT;

    for (size_t i = 0; i < number || i == 0; i++)
        text_split(&source, '\n', &line);
    if (column && line.length && line.length <= LONGEST_LINE_SHOWN) {
        print_line(stderr, STYLE_PLAIN, "  %.*s", TEXT_ARGS(line));
        print_line(stderr, STYLE_RED, "  %*s", (int)column, "^");
    }
    return EXIT_STATUS_INVALID;
}

static enum exit_status eval(const struct invocation *invocation, UNUSED struct error **error)
{
    struct text source = invocation->arguments.items[0];
    AUTO(error) *mistake = NULL;
    AUTO(arena) arena = {0};
    AUTO(buffer) out = {0};
    struct slice *json;

    const struct cel_program *program =
        cel_compile(&arena, source, &(struct cel_context){0}, &mistake);
    if (!program)
        return report(source, mistake->message);
    struct cel_evaluation evaluation = {&arena, STEPS, .quotes_values = true};
    struct cel_value value = cel_evaluate(&evaluation, program);
    if (!cel_to_json(&evaluation, &value, CEL_JSON_SHOWN, &json))
        return report(source, cel_error_message(&evaluation, value).data);
    slice_write(&out, json);
    buffer_add_byte(&out, '\n');
    print_verbatim(buffer_text(&out));
    return EXIT_STATUS_OK;
}

const struct command eval_command = {
    .name = "eval",
    .summary = "Print the value of a CEL expression, as one line of JSON.",
    .synopsis = "EXPRESSION [flags]",
    .details =
        "An error in the expression gives exit status 1. Put -- before one that starts with a\n"
        "minus.\n",
    .argument = "EXPRESSION",
    .options = options,
    .settings_size = 1,
    .run = eval,
};
