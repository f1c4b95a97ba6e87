/* podmutator render: shows pods, and workloads' pods, as admission would leave them. */
#include "cli/input/policy_files.h"
#include "cli/preview/admission.h"
#include "cli/preview/manifest_check.h"
#include "cli/preview/remarks.h"
#include "cli/preview/verdicts.h"
#include "cli/preview/workload_pod.h"
#include "cli/templates/edits.h"
#include "cli/templates/pipeline.h"
#include "cli/templates/warnings.h"
#include "cli/terminal/diff.h"
#include "cli/terminal/json_output.h"
#include "cli/terminal/terminal.h"
#include "json/patch.h"

enum format {
    FORMAT_YAML,
    FORMAT_JSON,
    FORMAT_DIFF,
    FORMAT_PATCH,
    FORMAT_EXPLAIN,
};

static const char *const format_names[] = {"yaml", "json", "diff", "patch", "explain", NULL};

static const struct option options[] = {
    POLICIES_OPTION,
    MANIFESTS_OPTION,
    RECURSIVE_OPTION,
    OUTPUT_OPTION(format_names, "yaml"),
    NAMESPACE_OPTION("The namespace of manifests and tenants' policies that name none; by default, "
                     "\"default\"."),
    {.name = "node",
     .type = OPTION_STRING,
     SETTING(node),
     .placeholder = "NAME",
     .help = "Also bind each pod to this Node, which must be among the manifests."},
    {.name = "keep-workloads",
     .type = OPTION_BOOLEAN,
     SETTING(keep_workloads),
     .help = "Write the changes into workloads' templates, as a Helm post-renderer or a kustomize "
             "function. Without -f it reads standard input."},
    OFFLINE_KUBERNETES_OPTION,
    OPERATOR_OPTIONS,
    {0},
};

/* "Deployment shop/web" */
static struct text title_of(const struct admission *admission, const struct slice *object,
                            struct arena *arena)
{
    struct text name = slice_string_at(object, "metadata.name");

    if (!name.length)
        name = slice_string_at(object, "metadata.generateName");
    return arena_printf(arena, "%.*s %.*s/%.*s", TEXT_ARGS(slice_get_string(object, "kind")),
                        TEXT_ARGS(manifest_namespace(object, admission->settings)),
                        TEXT_ARGS(name));
}

static void print_diff(const struct slice *given, const struct slice *result, struct text title)
{
    static const enum style styles[] = {['+'] = STYLE_GREEN, ['-'] = STYLE_RED, ['@'] = STYLE_CYAN};
    AUTO(arena) arena = {0};
    struct texts lines = diff_as_yaml(&arena, given, result);

    if (!lines.count)
        return;
    print_line(stdout, STYLE_BOLD, "--- %s", title.data);
    print_line(stdout, STYLE_BOLD, "+++ %s, admitted", title.data);
    VECTOR_EACH(line, &lines)
        print_line(stdout, styles[(unsigned char)line->data[0]], "%.*s", TEXT_ARGS(*line));
}

static void print_patch(const struct slice *result)
{
    AUTO(buffer) patch = {0};

    patch_write(&patch, result);
    buffer_add_byte(&patch, '\n');
    print_verbatim(buffer_text(&patch));
}

static void print_step(const struct admission_step *step, struct text title, bool *first)
{
    static const char *const occasions[] = {
        [MOMENT_TEMPLATE] = "its template",
        [MOMENT_CREATE] = "when the pod is created",
        [MOMENT_BINDING] = "when the pod is bound",
    };
    size_t shown = 0;

    VECTOR_EACH(verdict, &step->outcome.verdicts) {
        /* Why a policy doesn't match is said once, for the pod's creation. */
        if (step->moment != MOMENT_CREATE && !(verdict->matched && verdict->notes.count))
            continue;
        if (!shown++) {
            fputs(*first ? "" : "\n", stdout);
            print_line(stdout, STYLE_BOLD, "=== %s, %s", title.data, occasions[step->moment]);
        }
        *first = false;
        verdict_print(verdict);
    }
}

/* One run's output so far. */
struct rendering {
    const struct admission *admission;
    const struct policy_files *files;
    struct remarks *remarks;
    bool first;
};

/* Prints the warnings, and the forms of output that describe the step from `given` to `result`. */
static void report(struct rendering *rendering, const struct admitted_pod *pod,
                   const struct slice *given, const struct slice *result, struct text title)
{
    enum format format = rendering->admission->settings->output;

    remarks_take(rendering->remarks, pod, title);
    if (format == FORMAT_DIFF)
        print_diff(given, result, title);
    if (format == FORMAT_PATCH)
        print_patch(result);
    if (format == FORMAT_EXPLAIN)
        VECTOR_EACH(step, &pod->steps)
            print_step(step, title, &rendering->first);
}

/* Returns what stands for the object in the output: its pod, or itself. */
static const struct slice *render_object(struct rendering *rendering, const struct slice *object,
                                         struct arena *arena)
{
    if (!pod_path_prefix(manifest_resource(object))) {
        remarks_take_other(rendering->remarks, object);
        return object;
    }
    struct admitted_pod pod = admit(rendering->admission, object, arena);
    report(rendering, &pod, pod.before, pod.after, title_of(rendering->admission, object, arena));
    return pod.after;
}

static void print_yaml(const struct slice *object, bool first)
{
    AUTO(buffer) out = {0};

    buffer_add(&out, first ? "" : "---\n");
    yaml_write(&out, object);
    print_verbatim(buffer_text(&out));
}

static void render_pods(struct rendering *rendering, const struct manifests *manifests)
{
    enum format format = rendering->admission->settings->output;

    for (size_t i = 0; i < manifests->count; i++) {
        AUTO(arena) arena = {0};
        const struct slice *result =
            render_object(rendering, manifests->items[i].document.root, &arena);
        if (format == FORMAT_YAML)
            print_yaml(result, i == 0);
        else if (format == FORMAT_JSON && manifests->count == 1)
            print_json(result);
        else if (format == FORMAT_JSON)
            print_json_list_item(result, i, manifests->count);
    }
}

/* `object` gets the changes, which live in `kept`. */
static void render_template(struct rendering *rendering, struct slice *object, struct arena *kept)
{
    AUTO(choice) choice = {0};
    AUTO(arena) arena = {0};
    struct text title = title_of(rendering->admission, object, &arena);

    choose_rules(&choice, rendering->admission, rendering->files, object);
    struct admitted_pod pod = admit_for_template(&choice.admission, object, &arena);
    const struct slice *changed = with_changes_of(&pod, object, &arena);
    report(rendering, &pod, object, changed, title);
    warn_of_rules_left_out(&choice, title);
    if (!draft_changed(changed))
        return;
    warn_of_further_changes(&choice, changed, title);
    pipeline_replace(kept, object, changed);
}

static void render_templates(struct rendering *rendering, const struct manifests *manifests)
{
    AUTO(arena) arena = {0};
    enum format format = rendering->admission->settings->output;

    VECTOR_EACH(manifest, manifests)
        if (pod_path_prefix(manifest_resource(manifest->document.root)))
            render_template(rendering, manifest->document.root, &arena);
        else
            remarks_take_other(rendering->remarks, manifest->document.root);
    if (format == FORMAT_YAML)
        pipeline_print_yaml(manifests);
    if (format == FORMAT_JSON)
        pipeline_print_json(manifests);
}

static void render_all(const struct admission *admission, const struct policy_files *files,
                       const struct manifests *manifests)
{
    AUTO(remarks) remarks = {.admission = admission};
    struct rendering rendering = {admission, files, &remarks, true};

    if (admission->settings->keep_workloads)
        render_templates(&rendering, manifests);
    else
        render_pods(&rendering, manifests);
    remarks_print(&remarks);
}

static bool render_manifests(const struct settings *settings, const struct policy_files *files,
                             const struct manifests *manifests, struct error **error)
{
    AUTO(inventory) inventory = {0};
    AUTO(ruleset) rules = {0};
    struct admission admission = admission_under(settings, &rules, &inventory);

    admission.engine.explain = settings->output == FORMAT_EXPLAIN;
    policy_files_install(files, &rules);
    if (!admission_take_inventory(&admission, manifests, error) ||
        !manifests_check_values(manifests, &admission))
        return false;
    render_all(&admission, files, manifests);
    return true;
}

static bool check_usage(const struct settings *settings, struct error **error)
{
    struct text standard_input = text_of(STANDARD_INPUT);

    if (!settings->keep_workloads && (!settings->policies.count || !settings->manifests.count))
        return error_set(error, "render needs -p POLICIES and -f MANIFESTS; see --help");
    if (texts_contain(&settings->policies, standard_input) &&
        texts_contain(&settings->manifests, standard_input))
        return error_set(error, "only one of -p and -f can read standard input");
    if (settings->keep_workloads && settings->node)
        return error_set(error, "--node can't go with --keep-workloads, which binds no pod");
    return true;
}

static enum exit_status render(const struct invocation *invocation, struct error **error)
{
    struct settings *settings = invocation->settings;
    AUTO(policy_files) files = {0};
    AUTO(arena) arena = {0};
    struct manifests manifests = {0};

    if (settings->keep_workloads && !settings->manifests.count)
        VECTOR_PUSH(&arena, &settings->manifests, text_of(STANDARD_INPUT));
    if (!check_usage(settings, error))
        return EXIT_STATUS_USAGE;
    policy_files_read(&files, settings, NULL);
    bool are_good = manifests_read_and_check(&arena, settings, &manifests);
    if (are_good && settings->keep_workloads &&
        !pipeline_take_function_config(&files, settings, &manifests, error))
        return EXIT_STATUS_USAGE;
    enum exit_status status = policy_files_check_and_place(&files, settings);
    if (!are_good)
        status = EXIT_STATUS_USAGE;
    if (status == EXIT_STATUS_OK && !render_manifests(settings, &files, &manifests, error))
        status = EXIT_STATUS_USAGE;
    return status;
}

const struct command render_command = {
    .name = "render",
    .summary = "Show pods, and workloads' pods, as admission would leave them.",
    .synopsis = "-p POLICIES -f MANIFESTS [flags]",
    .details =
        "It needs no cluster: the nodes, namespaces, claims, volumes, limit ranges, and storage\n"
        "and runtime classes among the manifests stand in for one. A workload is shown as its\n"
        "first pod, and any other document passes through. -o explain says what each rule does\n"
        "to each pod, and why not. With --keep-workloads a workload stays one, and its template\n"
        "gets the changes.\n",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = render,
};
