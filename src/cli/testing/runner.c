#include "cli/testing/runner.h"

#include "cli/input/policy_files.h"
#include "cli/preview/manifest_check.h"
#include "cli/terminal/terminal.h"
#include "cli/testing/case_input.h"
#include "cli/testing/expectations.h"

/* The run of one path. */
struct runner {
    const struct settings *settings;
    struct results *results;
    struct buffer complaints; /* what has gone to standard error since the last result */
};

/* One test, with its policies in force. */
struct suite {
    struct runner *runner;
    const struct manifest *source;
    struct ruleset rules;
    struct case_result result; /* what its cases' results share */
};

static struct case_result begin_suite(struct runner *runner, const char *file)
{
    runner->complaints.length = 0;
    return (struct case_result){
        .suite = runner->results->suites++, .file = text_of(file), .test = text_of(file)};
}

static void add_broken(struct runner *runner, struct case_result result, enum exit_status status)
{
    AUTO(arena) arena = {0};

    for (struct text rest = buffer_text(&runner->complaints), line;
         text_split(&rest, '\n', &line) && rest.data;)
        VECTOR_PUSH(&arena, &result.lines, line);
    result.verdict = CASE_BROKEN;
    results_add(runner->results, result, status);
}

static struct texts describe_misses(const struct manifest *source, const struct misses *misses)
{
    struct arena *arena = misses->arena;
    struct texts lines = {0};

    VECTOR_EACH(miss, misses) {
        VECTOR_PUSH(arena, &lines,
                    arena_printf(arena, "%s:%u: %s", source->file,
                                 yaml_locate(&source->document, miss->field).line,
                                 miss->subject.data));
        VECTOR_PUSH(arena, &lines, arena_printf(arena, "  expected: %s", miss->expected.data));
        VECTOR_PUSH(arena, &lines, arena_printf(arena, "  found:    %s", miss->found.data));
        VECTOR_EACH(detail, &miss->details)
            VECTOR_PUSH(arena, &lines, arena_printf(arena, "  %.*s", TEXT_ARGS(*detail)));
    }
    return lines;
}

/* The verdict is on the very admission that render shows. Only a failure is explained. */
static struct texts find_failures(const struct suite *suite, const struct test_case *test_case,
                                  struct admission admission, const struct slice *subject,
                                  struct arena *arena)
{
    struct admitted_pod pod = admit(&admission, subject, arena);
    struct misses misses = find_misses(arena, test_case, &pod);
    struct texts lines = describe_misses(suite->source, &misses);

    if (!lines.count)
        return lines;
    admission.engine.explain = true;
    pod = admit(&admission, subject, arena);
    struct texts causes = find_causes(arena, &pod);
    VECTOR_EACH(cause, &causes)
        VECTOR_PUSH(arena, &lines, arena_printf(arena, "note: %s", cause->data));
    return lines;
}

static bool set_up_cluster(const struct suite *suite, const struct test_case *test_case,
                           const struct admission *admission, const struct manifests *manifests)
{
    AUTO_FREE char *node_field = xasprintf("%s.node", test_case->field.data);

    if (admission_take_inventory(admission, manifests, NULL))
        return manifests_check_values(manifests, admission);
    /* There is a pod, so only the node can be lacking. */
    manifest_report(suite->source, text_of(node_field), "the case has no Node named %s",
                    test_case->node.data);
    return false;
}

static void run_case(const struct suite *suite, const struct test_case *test_case)
{
    struct settings settings = *suite->runner->settings;
    struct case_result result = suite->result;
    struct manifests manifests = {0};
    AUTO(arena) arena = {0};
    AUTO(inventory) inventory = {0};
    struct admission admission = admission_under(&settings, &suite->rules, &inventory);

    settings.node = test_case->node.data;
    result.name = test_case->name;
    result.line = yaml_locate(&suite->source->document, test_case->field).line;
    suite->runner->complaints.length = 0;
    const struct slice *subject = case_read_input(&arena, suite->source, test_case, &manifests);
    if (!subject || !set_up_cluster(suite, test_case, &admission, &manifests)) {
        add_broken(suite->runner, result, EXIT_STATUS_USAGE);
        return;
    }
    result.lines = find_failures(suite, test_case, admission, subject, &arena);
    result.verdict = result.lines.count ? CASE_FAILED : CASE_PASSED;
    results_add(suite->runner->results, result,
                result.lines.count ? EXIT_STATUS_INVALID : EXIT_STATUS_OK);
}

static enum exit_status read_policies(const struct suite *suite, const struct policy_test *test,
                                      struct policy_files *files)
{
    struct settings settings = *suite->runner->settings;

    settings.policies = paths_from(&files->arena, suite->source, &test->policies);
    settings.recursive = false;
    policy_files_read(files, &settings, NULL);
    enum exit_status status = policy_files_check_and_place(files, &settings);
    if (status != EXIT_STATUS_OK)
        manifest_report(suite->source, text_of("policies"), "%s, so no case can run",
                        status == EXIT_STATUS_INVALID ? "one is invalid" : "they can't be read");
    VECTOR_EACH(file, files)
        if (file->policy->audit)
            manifest_report(&file->manifest, text_of("spec.mode"),
                            "warning: in Audit mode, the policy changes no case's pod");
    return status;
}

static bool report_mistakes(const struct manifest *source, const struct policy_test *test)
{
    AUTO(arena) arena = {0};
    struct yaml_lost_members lost = yaml_lost_members(&arena, &source->document);

    VECTOR_EACH(member, &lost)
        print_line(stderr, STYLE_PLAIN,
                   "%s:%u:%u: duplicate key %s: the same mapping has it again further on",
                   source->file, member->position.line, member->position.column,
                   quoted(&arena, member->key));
    VECTOR_EACH(problem, &test->reading.problems)
        manifest_report(source, problem->field, "%s", problem->cause.data);
    return lost.count || test->reading.problems.count;
}

static void run_test(struct runner *runner, const struct manifest *source)
{
    struct suite suite = {runner, source, .result = begin_suite(runner, source->file)};
    AUTO(policy_test) test = {0};
    AUTO(policy_files) files = {0};

    policy_test_read(&test, source->document.root);
    suite.result.test = test.name.length ? test.name : suite.result.file;
    suite.result.line = yaml_locate(&source->document, NO_TEXT).line;
    enum exit_status status =
        report_mistakes(source, &test) ? EXIT_STATUS_USAGE : read_policies(&suite, &test, &files);
    if (status != EXIT_STATUS_OK) {
        add_broken(runner, suite.result, status);
        return;
    }
    policy_files_install(&files, &suite.rules);
    VECTOR_EACH(test_case, &test.cases)
        run_case(&suite, test_case);
    ruleset_cleanup(&suite.rules);
}

/* Other documents are passed over, since tests lie beside their policies and manifests. */
static void run_documents(struct runner *runner, const char *file,
                          const struct yaml_documents *documents, struct arena *arena)
{
    VECTOR_EACH(document, documents) {
        struct yaml_documents items = {0};
        if (is_meant_as_test(document->root)) {
            run_test(runner, &(struct manifest){file, *document});
        } else {
            yaml_split(arena, document, &items);
            run_documents(runner, file, &items, arena);
        }
    }
}

static void run_file(struct runner *runner, const char *path)
{
    AUTO(arena) arena = {0};
    struct yaml_documents documents = {0};
    struct case_result result = begin_suite(runner, manifests_file_name(path));

    if (!manifests_read_documents(&arena, path, &documents))
        add_broken(runner, result, EXIT_STATUS_USAGE);
    run_documents(runner, manifests_file_name(path), &documents, &arena);
}

/* A file that a shell's *.yaml has named may be a policy. A folder is named for its tests. */
static void report_no_test(struct runner *runner, struct text path, bool is_folder)
{
    const char *name = manifests_file_name(path.data);
    struct case_result result = begin_suite(runner, name);

    print_line(stderr, STYLE_PLAIN, "%s%s: no " POLICY_TEST_KIND " found%s",
               is_folder ? "" : "Note: ", name,
               is_folder && !runner->settings->recursive ? "; -R reads subfolders too" : "");
    if (is_folder)
        add_broken(runner, result, EXIT_STATUS_USAGE);
}

void run_tests_at(struct text path, const struct settings *settings, struct results *results)
{
    struct runner runner = {.settings = settings, .results = results};
    struct case_result result = begin_suite(&runner, path.data);
    size_t earlier = results->count;
    AUTO(arena) arena = {0};
    struct texts files = {0};

    copy_errors_to(&runner.complaints);
    if (!manifests_list_files(&arena, path, settings->recursive, &files))
        add_broken(&runner, result, EXIT_STATUS_USAGE);
    VECTOR_EACH(file, &files)
        run_file(&runner, file->data);
    if (files.count && results->count == earlier)
        report_no_test(&runner, path, !text_equal(files.items[0], path));
    copy_errors_to(NULL);
    buffer_cleanup(&runner.complaints);
}
