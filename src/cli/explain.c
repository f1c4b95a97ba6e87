/* podmutator explain: what each policy and rule does to one live pod, and why not. */
#include "cli/input/inventory.h"
#include "cli/options/settings.h"
#include "cli/preview/verdicts.h"
#include "cli/terminal/json_output.h"
#include "cli/terminal/terminal.h"

static const struct option options[] = {
    NAMESPACE_OPTION("The pod's namespace; by default, the context's."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

struct explanation {
    struct text namespace, name;
    const char *remark; /* why the operator doesn't act on this pod, if it doesn't */
    struct outcome outcome;
    const struct live_policies *policies;
};

static void print_text(const struct explanation *explanation)
{
    print_line(stdout, STYLE_BOLD, "Pod %.*s/%.*s", TEXT_ARGS(explanation->namespace),
               TEXT_ARGS(explanation->name));
    if (explanation->remark)
        print_line(stdout, STYLE_YELLOW, "%s", explanation->remark);
    VECTOR_EACH(verdict, &explanation->outcome.verdicts)
        print_verdict(verdict);
    VECTOR_EACH(policy, explanation->policies)
        if ((*policy)->problems.count)
            print_invalid_policy(*policy);
}

static void print_as_json(const struct explanation *explanation)
{
    AUTO(json_object) *root = build_object();

    build_set_text(root, "namespace", explanation->namespace);
    build_set_text(root, "pod", explanation->name);
    build_set_if_present(root, "remark", text_of(explanation->remark));
    struct json_object *policies = build_set(root, "policies", build_array());
    VECTOR_EACH(verdict, &explanation->outcome.verdicts)
        build_verdict(build_push(policies, build_object()), verdict);
    VECTOR_EACH(policy, explanation->policies)
        if ((*policy)->problems.count)
            build_invalid_policy(build_push(policies, build_object()), *policy);
    print_built_json(root);
}

static void evaluate(const struct engine *engine, const struct settings *settings,
                     struct slice *pod, struct arena *arena, struct explanation *explanation)
{
    struct pod_request request = {
        .moment = MOMENT_RECONCILE, .pod = pod, .namespace = explanation->namespace};

    if (!cache_options_cover(&settings->operator, explanation->namespace)) {
        explanation->remark = "The operator leaves this namespace alone.";
        return;
    }
    explanation->outcome = engine_run_pod(engine, &request, arena);
    if (!explanation->policies->count)
        explanation->remark = "No policy is installed.";
    else if (pod_is_mirror(pod))
        explanation->remark = "The operator leaves mirror pods alone.";
    else if (pod_is_finished(pod))
        explanation->remark = "The pod has finished or is being deleted, so the operator no longer "
                              "counts or patches it.";
}

/* kubectl prints names as pod/NAME. */
static struct text pod_name(struct text argument)
{
    struct text rest = argument, kind;

    text_split(&rest, '/', &kind);
    return rest.data && text_list_contains(text_of("pod,pods,po"), kind) ? rest : argument;
}

static bool explain_pod(struct live *live, const struct settings *settings, struct text name,
                        struct error **error)
{
    AUTO(arena) arena = {0};
    AUTO(live_policies) policies = {0};
    AUTO(inventory) inventory = {.live = live};
    struct engine engine = command_engine(settings, &policies.rules, &inventory);
    struct explanation explanation = {
        .namespace = text_of(settings->namespace ? settings->namespace
                                                 : kube_client_namespace(live->client)),
        .name = name,
        .policies = &policies,
    };

    if (!name.length || memchr(name.data, '/', name.length))
        return error_set(error, "give the pod as NAME or pod/NAME, and its namespace with -n");
    struct slice *pod = live_get(live, RESOURCE_POD, explanation.namespace, name, &arena, error);
    if (!pod)
        return error_wrap(error, "namespace %s", explanation.namespace.data);
    if (!live_policies_read(live, &policies, error))
        return false;
    engine.explain = true;
    evaluate(&engine, settings, pod, &arena, &explanation);
    (settings->output == REPORT_JSON ? print_as_json : print_text)(&explanation);
    return true;
}

static enum exit_status explain(const struct invocation *invocation, struct error **error)
{
    const struct settings *settings = invocation->settings;
    AUTO(live) live = {0};

    return live_open(&live, &settings->client, error) &&
                   explain_pod(&live, settings, pod_name(invocation->arguments.items[0]), error)
               ? EXIT_STATUS_OK
               : EXIT_STATUS_USAGE;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Say what each policy and rule does to one live pod, and why not.",
    .synopsis = "POD [flags]",
    .details = "It only reads. Policies are listed in the order in which they run.\n",
    .argument = "POD",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = explain,
};
