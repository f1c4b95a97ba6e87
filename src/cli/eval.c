/* podmutator eval: prints the value of an expression. */
#include "cli/preview/manifest_check.h"
#include "cli/preview/workload_pod.h"
#include "cli/terminal/terminal.h"
#include "policy/compile/expression.h"
#include "policy/inputs.h"

#include <ctype.h>

enum {
    LONGEST_LINE_SHOWN = 200
};

static const struct option options[] = {
    MANIFESTS_OPTION,
    RECURSIVE_OPTION,
    NAMESPACE_OPTION("The namespace of manifests that name none; by default, \"default\"."),
    {.name = "node",
     .type = OPTION_STRING,
     SETTING(node),
     .placeholder = "NAME",
     .help = "The Node, among the manifests, that the variable node stands for."},
    OFFLINE_KUBERNETES_OPTION,
    {0},
};

/* Takes a word and its number off a message that starts as `line 2, column 13: `. Otherwise 0. */
static size_t take_coordinate(const char **message, const char *word)
{
    char *end;

    if (strncmp(*message, word, strlen(word)) != 0)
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
        AUTO_FREE char *shown = text_copy(line);
        /* A tab would be printed as an escape, which is wider than its one column. */
        for (size_t i = 0; i < line.length; i++)
            shown[i] = isspace((unsigned char)shown[i]) ? ' ' : shown[i];
        print_line(stderr, STYLE_PLAIN, "  %s", shown);
        print_line(stderr, STYLE_RED, "  %*s", (int)column, "^");
    }
    return EXIT_STATUS_INVALID;
}

/* NULL if the flags give all that the expression reads. */
static const char *missing_flag(struct arena *arena, const struct expression *expression,
                                const struct settings *settings)
{
    for (enum input input = 0; input < INPUT_COUNT && !settings->manifests.count; input++)
        if (has_input(expression->inputs, input))
            return arena_printf(arena, "%s needs a pod or a workload; give one with -f",
                                inputs[input].name)
                .data;
    return has_input(expression->inputs, INPUT_NODE) && !settings->node
               ? "node needs --node, and that Node among the manifests"
               : NULL;
}

static bool read_request(const struct admission *admission, struct arena *arena,
                         struct pod_request *request, struct error **error)
{
    struct manifests manifests = {0};

    if (!manifests_read_and_check(arena, admission->settings, &manifests) ||
        !admission_take_inventory(admission, &manifests, error))
        return false;
    VECTOR_EACH(manifest, &manifests)
        if (pod_path_prefix(manifest_resource(manifest->document.root))) {
            *request = creation_request(admission, manifest->document.root, arena);
            return true;
        }
    return error_set(error, "-f gave no pod or workload");
}

static enum exit_status show(const struct engine *engine, const struct pod_request *request,
                             struct text source, struct arena *arena)
{
    AUTO(error) *failure = NULL;
    AUTO(buffer) out = {0};
    struct slice *value;

    if (!engine_show_expression(engine, request, arena, &value, &failure))
        return report(source, failure->message);
    slice_write(&out, value);
    buffer_add_byte(&out, '\n');
    print_verbatim(buffer_text(&out));
    return EXIT_STATUS_OK;
}

static enum exit_status eval(const struct invocation *invocation, struct error **error)
{
    const struct settings *settings = invocation->settings;
    struct text source = invocation->arguments.items[0];
    AUTO(policy) *policy = policy_of_expression(source);
    AUTO(arena) arena = {0};
    AUTO(inventory) inventory = {0};
    AUTO(ruleset) rules = {0};
    struct pod_request request = {.pod = slice_parse(&arena, text_of("{\"spec\":{}}"), NULL)};
    const char *mistake = policy->problems.count
                              ? policy->problems.items[0].cause.data
                              : missing_flag(&arena, policy->cel.expressions.items[0], settings);

    if (mistake)
        return report(source, mistake);
    ruleset_put(&rules, policy);
    const struct admission admission = admission_under(settings, &rules, &inventory);
    if (settings->manifests.count && !read_request(&admission, &arena, &request, error))
        return EXIT_STATUS_USAGE;
    return show(&admission.engine, &request, source, &arena);
}

const struct command eval_command = {
    .name = "eval",
    .summary = "Print the value of a CEL expression, as one line of JSON.",
    .synopsis = "EXPRESSION [-f MANIFESTS] [flags]",
    .details =
        "With -f, the variables come from the first pod or workload, as the webhook would see it:\n"
        "container is its first container, and volume its first volume. An error in the\n"
        "expression gives exit status 1. Put -- before one that starts with a minus.\n",
    .argument = "an EXPRESSION",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = eval,
};
