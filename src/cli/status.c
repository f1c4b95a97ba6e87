/* podmutator status: what is stale, pending, skipped or left over in the live cluster, and why. */
#include "base/spelling.h"
#include "cli/reports/overview_output.h"

static const struct option options[] = {
    NAMESPACE_OPTION("Look only at this namespace; by default, at all."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

static bool refuse_unknown_policy(struct cluster *cluster, struct text name, struct error **error)
{
    VECTOR(const char *) names = {0};
    const char *namespace = cluster->settings.namespace;

    VECTOR_EACH(policy, &cluster->policies) {
        struct text full = policy->latest->name;
        bool may_be_bare = namespace && !scope_of(name).data;
        VECTOR_PUSH(&cluster->arena, &names,
                    may_be_bare ? name_within_scope(full).data : full.data);
    }
    VECTOR_PUSH(&cluster->arena, &names, NULL);
    const char *meant = name_resembling(names.items, name);
    return error_set(error,
                     "there is no policy named %s, and no pod%s%s has anything left from one%s%s%s",
                     quoted(&cluster->arena, name), namespace ? " in " : "", namespace ?: "",
                     meant ? "; did you mean " : "", meant ?: "", meant ? "?" : "");
}

/* A tenant's policy has a say in its own namespace only. */
static bool look_where_it_applies(struct cluster *cluster, struct policy_name name,
                                  struct error **error)
{
    struct text scope = cluster_scope_of(cluster, name);
    const char *given = cluster->settings.namespace;

    cluster->needs_clusters_policies = name.kind == RESOURCE_POLICY;
    if (!scope.data)
        return true;
    cluster->settings.namespace = arena_copy(&cluster->arena, scope).data;
    return !given || text_is(scope, given) ||
           error_set(error, "the policy is in the namespace %.*s, but -n gives %s",
                     TEXT_ARGS(scope), given);
}

/* A bare name that no policy has now may have been the cluster's or the namespace's. */
static struct texts policies_meant(struct cluster *cluster, struct policy_name name)
{
    const char *namespace = cluster->settings.namespace;
    struct texts names = {0};
    struct text first = *VECTOR_PUSH(&cluster->arena, &names, cluster_resolve(cluster, name));

    if (name.kind == RESOURCE_COUNT && namespace && !live_policies_find(&cluster->policies, first))
        VECTOR_PUSH(&cluster->arena, &names, policy_name_in(&cluster->arena, name, namespace));
    return names;
}

static bool show_status(struct cluster *cluster, struct text word, struct error **error)
{
    const struct policy_name name = policy_name_read(word);
    AUTO(overview) overview = {0};

    if (!cluster_open(cluster, error) || !look_where_it_applies(cluster, name, error) ||
        !cluster_read(cluster, error) || !cluster_check_namespace(cluster, error))
        return false;
    const struct texts names = word.data ? policies_meant(cluster, name) : (struct texts){0};
    if (!overview_make(&overview, cluster, &names, error))
        return false;
    if (names.count && !overview.policies.count)
        return cluster_check_sight(cluster, names.items[0], error) &&
               refuse_unknown_policy(cluster, names.items[0], error);
    (cluster->settings.output == REPORT_JSON ? overview_print_json : overview_print)(&overview);
    return true;
}

static enum exit_status status(const struct invocation *invocation, struct error **error)
{
    const struct texts *arguments = &invocation->arguments;
    AUTO(cluster) cluster = {.settings = *(const struct settings *)invocation->settings};

    return show_status(&cluster, arguments->count ? arguments->items[0] : NO_TEXT, error)
               ? EXIT_STATUS_OK
               : EXIT_STATUS_USAGE;
}

const struct command status_command = {
    .name = "status",
    .summary = "List by workload what is stale, pending, skipped or left over, and why.",
    .synopsis = "[POLICY] [flags]",
    .details = "It only reads. It also shows each policy's readiness and generation in force, and\n"
               "what holds a rollout up. POLICY may be a deleted one that has left something.\n"
               "A tenant's policy is NAMESPACE/NAME, npmp/NAME, or NAME with -n.\n",
    .argument = "a POLICY",
    .argument_is_optional = true,
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = status,
};
