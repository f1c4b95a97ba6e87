/* podmutator status: what is stale, pending, skipped or left over in the live cluster, and why. */
#include "cli/input/kinds.h"
#include "cli/preview/overview_output.h"
#include "pod/spelling.h"

static const struct option options[] = {
    NAMESPACE_OPTION("Look only at this namespace; by default, at all."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

/* kubectl prints a policy's name as podmutationpolicy.podmutator.dev/NAME. */
static struct text policy_name(struct text argument)
{
    struct text rest = argument, kind;

    text_split(&rest, '/', &kind);
    return rest.data && resource_spelt(kind) == RESOURCE_POLICY ? rest : argument;
}

static bool refuse_unknown_policy(struct cluster *cluster, struct text name, struct error **error)
{
    VECTOR(const char *) names = {0};
    const char *namespace = cluster->settings.namespace;

    VECTOR_EACH(policy, &cluster->policies)
        VECTOR_PUSH(&cluster->arena, &names, policy->latest->name.data);
    VECTOR_PUSH(&cluster->arena, &names, NULL);
    const char *meant = name_resembling(names.items, name);
    return error_set(error,
                     "there is no policy named %s, and no pod%s%s has anything left from one%s%s%s",
                     quoted(&cluster->arena, name), namespace ? " in " : "", namespace ?: "",
                     meant ? "; did you mean " : "", meant ?: "", meant ? "?" : "");
}

static bool show_status(struct cluster *cluster, struct text policy, struct error **error)
{
    AUTO(overview) overview = {0};

    if (!cluster_open(cluster, error) || !cluster_check_namespace(cluster, error) ||
        !overview_make(&overview, cluster, policy, error))
        return false;
    if (policy.data && !overview.policies.count)
        return refuse_unknown_policy(cluster, policy, error);
    (cluster->settings.output == REPORT_JSON ? overview_print_json : overview_print)(&overview);
    return true;
}

static enum exit_status status(const struct invocation *invocation, struct error **error)
{
    const struct texts *arguments = &invocation->arguments;
    AUTO(cluster) cluster = {.settings = *(const struct settings *)invocation->settings};

    return show_status(&cluster, arguments->count ? policy_name(arguments->items[0]) : NO_TEXT,
                       error)
               ? EXIT_STATUS_OK
               : EXIT_STATUS_USAGE;
}

const struct command status_command = {
    .name = "status",
    .summary = "List by workload what is stale, pending, skipped or left over, and why.",
    .synopsis = "[POLICY] [flags]",
    .details = "It only reads. It also shows each policy's readiness and generation in force, and\n"
               "what holds a rollout up. POLICY may be a deleted one that has left something.\n",
    .argument = "a POLICY",
    .argument_is_optional = true,
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = status,
};
