/* podmutator validate: checks policies, and says where each problem is. */
#include "cli/input/cluster_settings.h"
#include "cli/input/policy_files.h"
#include "cli/options/settings.h"
#include "cli/terminal/terminal.h"

static const struct option options[] = {
    POLICIES_OPTION,
    RECURSIVE_OPTION,
    {.name = "server",
     .type = OPTION_BOOLEAN,
     SETTING(server),
     .help = "Also have the API server judge volumes and overlays, by dry runs of PodTemplates."},
    NAMESPACE_OPTION("For --server's dry runs, and tenants' policies that name none; by default, "
                     "the context's with --server, and otherwise \"default\"."),
    KUBERNETES_OPTION("none in particular"),
    CLIENT_OPTIONS,
    OPERATOR_OPTIONS,
    {0},
};

/* No built-in role may create PodTemplates, and only `admin` may create policies. */
static bool ask_as_tenant(struct live *live, struct policy_file *file, struct error **error)
{
    struct policy *policy = file->policy;
    AUTO(error) *failure = NULL;

    if (live_try_policy(live, slice_get(file->resource, "spec"), policy, &failure)) {
        /* A webhook that is down admits anything, so our own guesses stay unless it refuses. */
        file->is_judged = policy->problems.count;
        return true;
    }
    if (live->status != KUBE_FORBIDDEN || !live_may_list(live, RESOURCE_POD, policy->namespace))
        return error_set(error, "%s", failure->message);
    print_line(stderr, STYLE_PLAIN, "Note: you may not create %s, so it is checked only offline",
               policy->name.data);
    return true;
}

static bool ask_about(struct live *live, const char *namespace, struct policy_file *file,
                      struct error **error)
{
    bool has_another_way = is_tenants(file->policy);

    file->is_judged =
        live_check_policy(live, namespace, file->policy, has_another_way ? NULL : error);
    return file->is_judged ||
           (has_another_way && (file->policy->problems.count || ask_as_tenant(live, file, error)));
}

static bool ask_server(struct live *live, struct settings *settings, struct policy_files *files,
                       struct error **error)
{
    const char *namespace = settings->namespace ?: kube_client_namespace(live->client);
    bool is_for_tenant = true;

    VECTOR_EACH(file, files) {
        is_for_tenant &= is_tenants(file->policy);
        if (!file->policy->problems.count && !ask_about(live, namespace, file, error))
            return false;
    }
    /* They bear only on warnings, so a verdict stands without them. */
    cluster_settings_read(live, settings, &files->arena, NULL);
    cluster_settings_note(settings, is_for_tenant);
    return true;
}

static void print_total(const struct policy_files *files)
{
    size_t invalid = 0;

    VECTOR_EACH(file, files)
        invalid += file->policy->problems.count > 0;
    size_t named = invalid ? invalid : files->count;
    AUTO_FREE char *share = named < files->count ? xasprintf("%zu of ", named) : xstrdup("");
    print_line(stdout, invalid ? STYLE_RED : STYLE_GREEN, "%s%zu %s %s %s", share, files->count,
               plural(files->count, "policy", "policies"), plural(named, "is", "are"),
               invalid ? "invalid" : "valid");
}

static enum exit_status validate(const struct invocation *invocation, struct error **error)
{
    struct settings settings = *(const struct settings *)invocation->settings;
    AUTO(live) live = {0};
    AUTO(policy_files) files = {0};

    if (!settings.policies.count) {
        error_format(error, "validate needs -p POLICIES; see --help");
        return EXIT_STATUS_USAGE;
    }
    bool is_open = settings.server && live_open(&live, &settings.client, error);
    policy_files_read(&files, &settings, live.client);
    bool judged = !settings.server || (is_open && ask_server(&live, &settings, &files, error));
    enum exit_status status = policy_files_check_and_place(&files, &settings);
    if (!judged || status == EXIT_STATUS_USAGE)
        return EXIT_STATUS_USAGE;
    print_total(&files);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .summary = "Check policies, and name the file, line and field of each problem.",
    .synopsis = "-p POLICIES [flags]",
    .details = "It needs no cluster. A field of a volume or an overlay that it doesn't know is a\n"
               "warning, since a newer API server may know it. So is one that the release of\n"
               "--kubernetes-version lacks by default. Add --server for a server's own verdict.\n"
               "It also warns of what is legal but can't be meant, such as `namespaces: []`.\n",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = validate,
};
