/* podmutator explain: what each policy and rule does to one live pod or workload, and why not. */
#include "cli/input/kinds.h"
#include "cli/preview/workload_pod.h"
#include "cli/reports/explanation_output.h"

#define KINDS "pod, deploy, sts, ds, rs, rc, job and cj"

static const struct option options[] = {
    NAMESPACE_OPTION("Its namespace; by default, the context's."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

struct target {
    enum resource resource;
    struct text name;
};

static bool read_target(struct text argument, struct target *target, struct error **error)
{
    struct text rest = argument, kind = NO_TEXT;

    text_split(&rest, '/', &kind);
    *target = rest.data ? (struct target){resource_spelt(kind), rest}
                        : (struct target){RESOURCE_POD, argument};
    if (!target->name.length || memchr(target->name.data, '/', target->name.length))
        return error_set(error, "give a pod's NAME, or KIND/NAME, and its namespace with -n");
    return pod_path_prefix(target->resource) ||
           error_set(error,
                     "'%.*s' is no kind of pod or workload; the kinds are " KINDS
                     ", and the namespace goes after -n",
                     TEXT_ARGS(kind));
}

static enum exit_status explain(const struct invocation *invocation, struct error **error)
{
    AUTO(cluster) cluster = {.settings = *(const struct settings *)invocation->settings};
    AUTO(explanation) explanation = {.cluster = &cluster};
    struct target target;

    if (!read_target(invocation->arguments.items[0], &target, error) ||
        !cluster_open(&cluster, error))
        return EXIT_STATUS_USAGE;
    cluster.settings.namespace = cluster_namespace(&cluster);
    if (!cluster_read(&cluster, error) ||
        !explanation_make(&explanation, target.resource, target.name, error))
        return EXIT_STATUS_USAGE;
    (cluster.settings.output == REPORT_JSON ? explanation_print_json
                                            : explanation_print)(&explanation);
    return EXIT_STATUS_OK;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Say what each policy and rule does to one live pod or workload, and why not.",
    .synopsis = "POD | KIND/NAME [flags]",
    .details =
        "It only reads. Policies are listed in the order in which they run. For a workload it\n"
        "shows a new pod, the template, and the running pods, grouped by their results.\n"
        "Kinds are spelt as for kubectl: " KINDS ", or in full.\n",
    .argument = "a POD or a KIND/NAME",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = explain,
};
