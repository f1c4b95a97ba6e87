/* Picks the command, reads its options, and reports its error. */
#include "cli/options/command.h"

#include "cli/options/offers.h"
#include "cli/terminal/terminal.h"

#include <errno.h>
#include <stdio.h>

static const struct command *const commands[] = {
    &run_command,    &validate_command, &render_command, &test_command,       &plan_command,
    &status_command, &explain_command,  &eval_command,   &completion_command, NULL,
};

static bool is_plugin;

static const char *program_name(void)
{
    return is_plugin ? "kubectl " PACKAGE_NAME : PACKAGE_NAME;
}

static enum exit_status print_overview(void)
{
    printf("Changes Kubernetes pods as PodMutationPolicy resources declare.\n\n"
           "Usage: %s COMMAND [flags]\n\nCommands:\n",
           program_name());
    for (size_t i = 0; commands[i]; i++)
        printf("  %-12s%s\n", commands[i]->name, commands[i]->summary);
    printf("\n'%s COMMAND --help' lists a command's flags, and '%s --version' the version.\n",
           program_name(), program_name());
    return EXIT_STATUS_OK;
}

static enum exit_status print_help(const struct command *command)
{
    AUTO(buffer) flags = {0};

    options_describe(&flags, command->options);
    printf("%s\n\nUsage: %s %s %s\n\n", command->summary, program_name(), command->name,
           command->synopsis);
    if (command->details)
        printf("%s\n", command->details);
    printf("Flags:\n%s", buffer_string(&flags));
    return EXIT_STATUS_OK;
}

static enum exit_status print_offers(char *const *words)
{
    AUTO(buffer) offers = {0};

    offers_write(&offers, commands, words);
    fputs(buffer_string(&offers), stdout);
    return EXIT_STATUS_OK;
}

static const struct command *find_command(const char *name, struct error **error)
{
    AUTO(buffer) valid = {0};

    for (size_t i = 0; commands[i]; i++) {
        if (name && strcmp(commands[i]->name, name) == 0)
            return commands[i];
        buffer_printf(&valid, "%s%s", i ? ", " : "", commands[i]->name);
    }
    if (name)
        error_format(error, "unknown command '%s'; the commands are: %s", name,
                     buffer_string(&valid));
    else
        error_format(error, "give a command: %s; or --help", buffer_string(&valid));
    return NULL;
}

static bool check_arguments(const struct command *command, const struct texts *arguments,
                            struct error **error)
{
    size_t wanted = command->argument ? 1 : 0;

    if (arguments->count > wanted && !command->argument_repeats)
        return error_set(error, "unexpected argument '%s'; usage: %s %s %s",
                         arguments->items[wanted].data, program_name(), command->name,
                         command->synopsis);
    return arguments->count >= wanted || command->argument_is_optional ||
           error_set(error, "%s needs %s; see --help", command->name, command->argument);
}

static enum exit_status invoke(const struct command *command, char *const *words,
                               struct error **error)
{
    AUTO_FREE void *settings = xcalloc(1, command->settings_size);
    struct invocation invocation = {.settings = settings};
    enum exit_status status = EXIT_STATUS_USAGE;

    if (options_parse(command->options, words, &invocation, error)) {
        if (invocation.wants_help)
            status = print_help(command);
        else if (check_arguments(command, &invocation.arguments, error))
            status = command->run(&invocation, error);
    }
    arena_cleanup(&invocation.arena);
    return status;
}

static enum exit_status dispatch(char *const *words, struct error **error)
{
    struct text first = text_of(words[0]);
    bool wants_help = text_is(first, "help") || text_is(first, "--help") || text_is(first, "-h");

    if (text_is(first, "--version") || text_is(first, "version")) {
        puts(PACKAGE_STRING);
        return EXIT_STATUS_OK;
    }
    if (text_is(first, "__complete"))
        return print_offers(words + 1);
    if (wants_help && !words[1])
        return print_overview();
    const struct command *command = find_command(words[wants_help ? 1 : 0], error);
    if (!command)
        return EXIT_STATUS_USAGE;
    return wants_help ? print_help(command) : invoke(command, words + 1, error);
}

int main(int count, char **words)
{
    AUTO(error) *error = NULL;

    is_plugin = text_ends_with(text_of(words[0]), text_of("kubectl-" PACKAGE_NAME));
    enum exit_status status = dispatch(count ? words + 1 : words, &error);

    if ((fflush(stdout) != 0 || ferror(stdout)) && !error) {
        error_format(&error, "cannot write the output: %s", strerror(errno));
        status = EXIT_STATUS_USAGE;
    }
    if (error)
        print_line(stderr, STYLE_PLAIN, PACKAGE_NAME ": %s", error->message);
    return (int)status;
}
