/* podmutator test: runs PodMutationTest files, on the admission that render shows. */
#include "cli/input/manifests.h"
#include "cli/terminal/terminal.h"
#include "cli/testing/runner.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JUNIT,
};

static const struct option options[] = {
    RECURSIVE_OPTION,
    OUTPUT_OPTION(NAMES("text", "junit"), "text"),
    NAMESPACE_OPTION("The namespace of manifests and tenants' policies that name none; by default, "
                     "\"default\"."),
    OFFLINE_KUBERNETES_OPTION,
    OPERATOR_OPTIONS,
    {0},
};

/* So that a CI system, which may see only the report, doesn't take the run for a success. */
static void add_empty_run(struct results *results, struct error **error)
{
    static const char words[] = "found no case to run";
    struct case_result result = {.file = text_of(PACKAGE_NAME " test"), .verdict = CASE_BROKEN};

    result.test = result.file;
    VECTOR_PUSH(&results->arena, &result.lines, text_of(words));
    results_add(results, result, EXIT_STATUS_USAGE);
    error_format(error, words);
}

static enum exit_status test(const struct invocation *invocation, struct error **error)
{
    const struct settings *settings = invocation->settings;
    AUTO(results) results = {0};
    AUTO(buffer) xml = {0};

    VECTOR_EACH(path, &invocation->arguments)
        if (!manifests_check_path(*path, error))
            return EXIT_STATUS_USAGE;
    VECTOR_EACH(path, &invocation->arguments)
        run_tests_at(*path, settings, &results);
    /* A CI job's log shows what has failed, also when the report goes to a file. */
    if (results.count)
        results_print(&results, settings->output == FORMAT_JUNIT ? stderr : stdout);
    else
        add_empty_run(&results, error);
    if (settings->output == FORMAT_JUNIT) {
        results_write_junit(&xml, &results);
        print_verbatim(buffer_text(&xml));
    }
    return results.status;
}

const struct command test_command = {
    .name = "test",
    .summary = "Check that policies do to pods what test files expect.",
    .synopsis = "PATH... [flags]",
    .details =
        "A PATH is a file of " POLICY_TEST_KIND "s, a folder with such files, or - for standard\n"
        "input. It needs no cluster: each case's pod is admitted as by render. The exit status is\n"
        "1 if a case fails or a policy is invalid, and 2 if a test can't be read or none is "
        "found.\n",
    .argument = "a PATH",
    .argument_repeats = true,
    .argument_is_path = true,
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = test,
};
