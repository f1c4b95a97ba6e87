#include "cli/input/cluster.h"

#include "cli/input/cluster_settings.h"
#include "cli/terminal/terminal.h"

bool cluster_open(struct cluster *cluster, struct error **error)
{
    return live_open(&cluster->live, &cluster->settings.client, error);
}

const char *cluster_namespace(const struct cluster *cluster)
{
    return cluster->settings.namespace ?: kube_client_namespace(cluster->live.client);
}

/* One who may list all pods has asked about the whole cluster, unless they name a namespace. */
static bool is_a_tenant(struct cluster *cluster)
{
    struct live *live = &cluster->live;
    struct text own = text_of(cluster_namespace(cluster));

    if (cluster->needs_clusters_policies || !live_may_list(live, RESOURCE_POD, own))
        return false;
    return !live_may_list(live, RESOURCE_POD, NO_TEXT) ||
           (cluster->settings.namespace && live_may_list(live, RESOURCE_TENANT_POLICY, own));
}

static void keep_to_namespace(struct cluster *cluster)
{
    if (!cluster->settings.namespace)
        print_line(stderr, STYLE_PLAIN,
                   "Note: you may not read the whole cluster, so this is about the context's "
                   "namespace, %s",
                   cluster_namespace(cluster));
    cluster->settings.namespace = cluster_namespace(cluster);
    cluster->policies.clusters_are_hidden = true;
    print_line(stderr, STYLE_PLAIN,
               "Note: you may not list the cluster's policies, so their changes don't show, and a "
               "rule that gives way to one may seem to apply");
}

static bool list_clusters_policies(struct cluster *cluster, struct error **error)
{
    AUTO(error) *failure = NULL;

    if (live_policies_list(&cluster->live, RESOURCE_POLICY, NO_TEXT, &cluster->policies, &failure))
        return true;
    if (cluster->live.status != KUBE_FORBIDDEN || !is_a_tenant(cluster))
        return error_set(error, "%s", failure->message);
    keep_to_namespace(cluster);
    return true;
}

static bool list_tenants_policies(struct cluster *cluster, struct error **error)
{
    AUTO(error) *failure = NULL;

    if (live_policies_list(&cluster->live, RESOURCE_TENANT_POLICY,
                           text_of(cluster->settings.namespace), &cluster->policies, &failure))
        return true;
    cluster->policies.tenants_are_hidden = true;
    return cluster->live.status == KUBE_FORBIDDEN || error_set(error, "%s", failure->message);
}

bool cluster_read(struct cluster *cluster, struct error **error)
{
    struct settings *settings = &cluster->settings;

    if (!cluster_settings_read(&cluster->live, settings, &cluster->arena, error) ||
        !list_clusters_policies(cluster, error) || !list_tenants_policies(cluster, error) ||
        !live_policies_judge(&cluster->live, settings, &cluster->policies, error))
        return false;
    VECTOR_EACH(policy, &cluster->policies)
        cluster->has_met_a_tenant |= is_tenants(policy->latest);
    cluster_settings_note(settings, cluster->policies.clusters_are_hidden);
    if (!settings->kubernetes)
        settings->kubernetes = live_kubernetes(&cluster->live);
    return true;
}

/* An empty list is all that a misspelt namespace would otherwise give. */
bool cluster_check_namespace(struct cluster *cluster, struct error **error)
{
    struct text name = text_of(cluster->settings.namespace);
    AUTO(arena) arena = {0};

    if (!name.data)
        return true;
    if (!live_get(&cluster->live, RESOURCE_NAMESPACE, NO_TEXT, name, &arena, NULL) &&
        cluster->live.status == KUBE_NOT_FOUND)
        return error_set(error, "there is no namespace %s", name.data);
    return cache_options_cover(&cluster->settings.operator, name) || cluster->has_met_a_tenant ||
           error_set(error, "the operator leaves the namespace %s alone", name.data);
}

struct text cluster_scope_of(const struct cluster *cluster, struct policy_name name)
{
    if (name.kind != RESOURCE_TENANT_POLICY)
        return NO_TEXT;
    return name.namespace.data ? name.namespace : text_of(cluster_namespace(cluster));
}

struct text cluster_resolve(struct cluster *cluster, struct policy_name name)
{
    struct text as_tenants = policy_name_in(&cluster->arena, name, cluster_namespace(cluster));
    bool is_only_a_tenants = name.kind == RESOURCE_COUNT && cluster->settings.namespace &&
                             !live_policies_find(&cluster->policies, name.name) &&
                             live_policies_find(&cluster->policies, as_tenants);

    return name.kind == RESOURCE_TENANT_POLICY || is_only_a_tenants ? as_tenants : name.name;
}

bool cluster_check_sight(const struct cluster *cluster, struct text policy, struct error **error)
{
    if (!live_policies_hide(&cluster->policies, policy))
        return true;
    if (scope_of(policy).data || cluster->policies.tenants_are_hidden)
        return error_set(error, "you may not list the policies that %s would be among",
                         policy.data);
    return error_set(error,
                     "the namespace %s has no policy named %s, and you may not list the cluster's",
                     cluster_namespace(cluster), policy.data);
}

bool cluster_note_hidden_tenants(const struct cluster *cluster)
{
    enum tenants_switch tenants = cluster->settings.tenants;
    bool may_be_some = cluster->has_met_a_tenant || cluster->policies.clusters_are_hidden;

    if (!cluster->policies.tenants_are_hidden || tenants == TENANTS_OFF ||
        (tenants == TENANTS_UNKNOWN && !may_be_some))
        return false;
    print_line(stderr, STYLE_PLAIN, "Note: you may not list %s, so their changes don't show",
               resources[RESOURCE_TENANT_POLICY].plural);
    return true;
}

void cluster_cleanup(struct cluster *cluster)
{
    live_policies_cleanup(&cluster->policies);
    live_cleanup(&cluster->live);
    arena_cleanup(&cluster->arena);
}
