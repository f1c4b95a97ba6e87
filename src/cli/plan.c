/* podmutator plan: what a change of policies would do to the live cluster. */
#include "base/clock.h"
#include "cli/input/policy_files.h"
#include "cli/reports/forecast.h"
#include "cli/reports/forecast_output.h"
#include "cli/reports/reported.h"
#include "cli/terminal/terminal.h"
#include "policy/edition.h"
#include "policy/history.h"

static const struct option options[] = {
    POLICIES_OPTION,
    RECURSIVE_OPTION,
    {.name = "remove",
     .type = OPTION_LIST,
     SETTING(removals),
     .placeholder = "NAMES",
     .help = "Installed policies to take as deleted; a tenant's as NAMESPACE/NAME, or with -n."},
    NAMESPACE_OPTION(
        "Look only at this namespace, and give it to tenants' policies that name none."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

/* Those of the policies in the plan. An absent one stands for the cluster, or for a bare name. */
static struct texts scopes_of_plan(struct cluster *cluster, const struct policy_files *files)
{
    struct texts scopes = {0};

    VECTOR_EACH(file, files) {
        VECTOR_PUSH(&cluster->arena, &scopes, file->policy->namespace);
        cluster->needs_clusters_policies |= !is_tenants(file->policy);
        cluster->has_met_a_tenant |= is_tenants(file->policy);
    }
    VECTOR_EACH(word, &cluster->settings.removals) {
        struct policy_name name = policy_name_read(*word);
        VECTOR_PUSH(&cluster->arena, &scopes, cluster_scope_of(cluster, name));
        cluster->needs_clusters_policies |= name.kind == RESOURCE_POLICY;
    }
    texts_sort_uniquely(&scopes);
    return scopes;
}

/* One tenant's policies have a say in its own namespace only. */
static bool read_cluster(struct cluster *cluster, const struct policy_files *files,
                         struct error **error)
{
    struct texts scopes = scopes_of_plan(cluster, files);
    bool is_given = cluster->settings.namespace;

    if (!is_given && scopes.count == 1 && scopes.items[0].length)
        cluster->settings.namespace = arena_copy(&cluster->arena, scopes.items[0]).data;
    return cluster_read(cluster, error) && (!is_given || cluster_check_namespace(cluster, error));
}

static bool check_removal(const struct cluster *cluster, struct text name,
                          const struct policy_files *files, struct error **error)
{
    const char *namespace = cluster->settings.namespace;

    VECTOR_EACH(file, files)
        if (text_equal(file->policy->name, name))
            return error_set(error, "%s is also among the policies of -p", name.data);
    if (namespace && !scope_reaches(name, text_of(namespace)))
        return error_set(error, "%s is outside the namespace %s", name.data, namespace);
    return live_policies_find(&cluster->policies, name) ||
           (cluster_check_sight(cluster, name, error) &&
            error_set(error, "no policy named %s is installed", name.data));
}

/* Afterwards they are as the policies are called. */
static bool resolve_removals(struct cluster *cluster, const struct policy_files *files,
                             struct error **error)
{
    struct texts names = {0};

    VECTOR_EACH(word, &cluster->settings.removals) {
        struct text name = cluster_resolve(cluster, policy_name_read(*word));
        if (!check_removal(cluster, name, files, error))
            return error_wrap(error, "--remove");
        VECTOR_PUSH(&cluster->arena, &names, name);
    }
    cluster->settings.removals = names;
    return true;
}

static bool makes_room_in(const struct texts *removals, struct text namespace)
{
    VECTOR_EACH(name, removals)
        if (text_equal(scope_of(*name), namespace))
            return true;
    return false;
}

/* A removal may give its place to a policy that has been waiting for one. */
static void keep_installed(const struct cluster *cluster, struct places *places,
                           struct ruleset *rules)
{
    const struct texts *removals = &cluster->settings.removals;

    VECTOR_EACH(each, &cluster->policies.by_age) {
        const struct live_policy *policy = *each;
        if (texts_contain(removals, policy->latest->name))
            continue;
        bool moves_up = places_take(places, policy->latest->name) &&
                        policy->place == PLACE_TOO_MANY &&
                        makes_room_in(removals, policy->latest->namespace);
        if (policy->in_force || (moves_up && policy->last_valid))
            ruleset_put(rules, policy->last_valid);
    }
}

static void note_installed(const struct live_policies *policies)
{
    VECTOR_EACH(policy, policies) {
        const char *name = policy->latest->name.data;
        struct text conflict = policies->clusters_are_hidden ? reported_conflict(policy) : NO_TEXT;
        if (policy->remark.data)
            print_line(stderr, STYLE_PLAIN, "Note: the installed policy %s: %s", name,
                       policy->remark.data);
        if (conflict.data)
            print_line(stderr, STYLE_PLAIN,
                       "Note: the installed policy %s: the operator reports that %.*s", name,
                       TEXT_ARGS(conflict));
    }
}

/* Gives a planned policy what the operator would carry over from the generation in force. */
static void follow_installed(const struct policy_file *file, const struct live_policies *policies)
{
    const struct live_policy *installed = live_policies_find(policies, file->policy->name);

    if (installed)
        edition_carry_over(file->policy, installed->in_force ?: installed->latest);
    history_continue(file->policy, installed ? installed->in_force : NULL, file->resource,
                     clock_wall());
}

static bool plan_cluster(struct cluster *cluster, struct policy_files *files, struct error **error)
{
    AUTO(ruleset) planned = {0};
    AUTO(ruleset) after = {0};
    AUTO(places) places = {0};
    AUTO(forecast) forecast = {0};

    if (!resolve_removals(cluster, files, error))
        return false;
    keep_installed(cluster, &places, &after);
    policy_files_place(files, &cluster->settings, &places);
    policy_files_install(files, &planned);
    MAP_EACH(entry, &planned.by_name)
        ruleset_put(&after, entry->value);
    VECTOR_EACH(file, files)
        follow_installed(file, &cluster->policies);
    note_installed(&cluster->policies);
    if (!forecast_make(&forecast, cluster, &planned, &after, error))
        return false;
    (cluster->settings.output == REPORT_JSON ? forecast_print_json : forecast_print)(&forecast);
    return true;
}

/* The policies are judged by the server's release, but their problems come before its failure. */
static enum exit_status plan_files(struct cluster *cluster, struct error **error)
{
    AUTO(policy_files) files = {0};
    AUTO(error) *failure = NULL;
    bool is_open = cluster_open(cluster, &failure);

    policy_files_read(&files, &cluster->settings, cluster->live.client);
    if (is_open)
        read_cluster(cluster, &files, &failure);
    enum exit_status status = policy_files_check(&files, &cluster->settings);
    if (status != EXIT_STATUS_OK)
        return status;
    if (!failure)
        return plan_cluster(cluster, &files, error) ? status : EXIT_STATUS_USAGE;
    error_format(error, "%s", failure->message);
    return EXIT_STATUS_USAGE;
}

static enum exit_status plan(const struct invocation *invocation, struct error **error)
{
    AUTO(cluster) cluster = {.settings = *(const struct settings *)invocation->settings};

    if (cluster.settings.policies.count || cluster.settings.removals.count)
        return plan_files(&cluster, error);
    error_format(error, "plan needs -p POLICIES or --remove NAMES; see --help");
    return EXIT_STATUS_USAGE;
}

const struct command plan_command = {
    .name = "plan",
    .summary = "Show what applying policies would do to the pods and workloads that exist.",
    .synopsis = "-p POLICIES [flags]",
    .details = "It only reads, and takes the installed policies into account. The actions are:\n"
               "  patch     labels or annotations are written\n"
               "  revert    labels or annotations that podmutator added are taken back\n"
               "  roll      the operator starts a rollout\n"
               "  recreate  only new pods can get the change, or be rid of a leftover\n"
               "  report    something is lacking, and spec.reconcile says to leave it so\n"
               "  skip      a rule is skipped\n",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = plan,
};
