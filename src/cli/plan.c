/* podmutator plan: what a change of policies would do to the live cluster. */
#include "cli/input/policy_files.h"
#include "cli/preview/forecast.h"
#include "cli/preview/forecast_output.h"
#include "policy/edition.h"

static const struct option options[] = {
    POLICIES_OPTION,
    RECURSIVE_OPTION,
    {.name = "remove",
     .type = OPTION_LIST,
     SETTING(removals),
     .placeholder = "NAMES",
     .help = "Installed policies to take as deleted."},
    NAMESPACE_OPTION("Look only at this namespace; by default, at all."),
    REPORT_OUTPUT_OPTION,
    LIVE_KUBERNETES_OPTION,
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

static bool check_removal(struct text name, const struct live_policies *installed,
                          const struct ruleset *planned, struct error **error)
{
    if (ruleset_find(planned, name))
        return error_set(error, "--remove: %s is also among the policies of -p", name.data);
    VECTOR_EACH(policy, installed)
        if (text_equal((*policy)->name, name))
            return true;
    return error_set(error, "--remove: no policy named %s is installed", name.data);
}

/* An empty list is all that a misspelt namespace would otherwise give. */
static bool check_namespace(struct live *live, const struct settings *settings,
                            struct error **error)
{
    struct text name = text_of(settings->namespace);
    AUTO(arena) arena = {0};

    if (!name.data)
        return true;
    if (!cache_options_cover(&settings->operator, name))
        return error_set(error, "the operator leaves the namespace %s alone", name.data);
    return live_get(live, RESOURCE_NAMESPACE, NO_TEXT, name, &arena, NULL) ||
           live->status != KUBE_NOT_FOUND ||
           error_set(error, "there is no namespace %s", name.data);
}

static bool plan_cluster(const struct settings *settings, const struct policy_files *files,
                         struct live *live, const struct live_policies *installed,
                         struct error **error)
{
    AUTO(ruleset) planned = {0};
    AUTO(forecast) forecast = {0};

    policy_files_install(files, &planned);
    if (!check_namespace(live, settings, error))
        return false;
    VECTOR_EACH(file, files)
        VECTOR_EACH(present, installed)
            edition_carry_over(file->policy, *present);
    VECTOR_EACH(name, &settings->removals)
        if (!check_removal(*name, installed, &planned, error))
            return false;
    if (!forecast_make(&forecast, live, settings, &installed->rules, &planned, error))
        return false;
    (settings->output == REPORT_JSON ? forecast_print_json : forecast_print)(&forecast);
    return true;
}

/* The policies are judged by the server's release, but their problems come before its failure. */
static enum exit_status plan_files(struct settings settings, struct policy_files *files,
                                   struct error **error)
{
    AUTO(live) live = {0};
    AUTO(live_policies) installed = {0};
    AUTO(error) *failure = NULL;

    if (live_open(&live, &settings.client, &failure) &&
        live_policies_read(&live, &installed, &failure) && !settings.kubernetes)
        settings.kubernetes = live_kubernetes(&live);
    policy_files_critique(files, settings.kubernetes);
    enum exit_status status = policy_files_report(files);
    if (status != EXIT_STATUS_OK)
        return status;
    if (!failure)
        return plan_cluster(&settings, files, &live, &installed, error) ? status
                                                                        : EXIT_STATUS_USAGE;
    error_format(error, "%s", failure->message);
    return EXIT_STATUS_USAGE;
}

static enum exit_status plan(const struct invocation *invocation, struct error **error)
{
    const struct settings *settings = invocation->settings;
    AUTO(policy_files) files = {0};

    if (!settings->policies.count && !settings->removals.count) {
        error_format(error, "plan needs -p POLICIES or --remove NAMES; see --help");
        return EXIT_STATUS_USAGE;
    }
    policy_files_read(&files, &settings->policies, settings->recursive);
    return plan_files(*settings, &files, error);
}

const struct command plan_command = {
    .name = "plan",
    .summary = "Show what applying policies would do to the pods and workloads that exist.",
    .synopsis = "-p POLICIES [flags]",
    .details = "It only reads, and takes the installed policies into account. The actions are:\n"
               "  patch     labels or annotations are written\n"
               "  revert    labels or annotations that podmutator added are taken back\n"
               "  roll      the operator starts a rollout\n"
               "  recreate  only new pods can get the change\n"
               "  report    something is lacking, and spec.reconcile says to leave it so\n"
               "  skip      a rule is skipped\n",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = plan,
};
