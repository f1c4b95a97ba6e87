#include "cli/input/cluster_settings.h"

#include "cli/terminal/terminal.h"
#include "controller/webhook_config/hooks.h"
#include "controller/webhook_config/published.h"

#define FLAGS \
    "--operator-namespace, --watch-namespaces, --exclude-namespaces and --default-pod-security"

struct stored_policies {
    struct arena *arena;
    struct slices list;
};

static void keep_policy(void *context, UNUSED enum resource resource, struct slice *policy)
{
    struct stored_policies *policies = context;

    VECTOR_PUSH(policies->arena, &policies->list, live_keep(policies->arena, policy));
}

static void infer(struct live *live, const struct slice *configuration, struct arena *arena,
                  struct published *found)
{
    const struct slice *webhook =
        slice_find_by(slice_get(configuration, "webhooks"), "name", text_of(POD_HOOK_NAME));
    struct stored_policies policies = {.arena = arena};

    if (webhook && live_list(live, RESOURCE_POLICY, NO_TEXT, keep_policy, &policies, NULL))
        published_infer(arena, webhook, &policies.list, found);
}

static void take_those_not_given(struct settings *settings, const struct cache_options *found)
{
    struct cache_options *taken = &settings->operator;

    if (!settings->given.namespace)
        taken->namespace = found->namespace;
    if (!settings->given.watch_namespaces)
        taken->watch_namespaces = found->watch_namespaces;
    if (!settings->given.exclude_namespaces)
        taken->exclude_namespaces = found->exclude_namespaces;
    if (!settings->given.default_pod_security)
        taken->default_pod_security = found->default_pod_security;
    /* An earlier release publishes none. */
    if (!settings->given.tenancy.node_labels && found->tenancy.is_on)
        taken->tenancy.node_labels = found->tenancy.node_labels;
}

static bool all_are_given(const struct settings *settings)
{
    return settings->given.namespace && settings->given.watch_namespaces &&
           settings->given.exclude_namespaces && settings->given.default_pod_security;
}

void cluster_settings_note(const struct settings *settings, bool is_for_tenant)
{
    if (!settings->refusal || all_are_given(settings))
        return;
    if (is_for_tenant)
        print_line(stderr, STYLE_PLAIN,
                   "Note: you can't read the operator's settings, so its defaults are presumed");
    else
        print_line(stderr, STYLE_YELLOW,
                   "note: %s the MutatingWebhookConfiguration " REGISTRATION_NAME
                   ", so the defaults of " FLAGS " hold unless you give them",
                   settings->refusal == KUBE_FORBIDDEN ? "you may not get"
                                                       : "the server didn't give");
}

static bool do_without(const struct live *live, struct settings *settings,
                       const struct error *failure, struct error **error)
{
    if (live->status == KUBE_NO_REPLY || live->status == KUBE_UNAUTHORIZED)
        return error_set(error, "cannot read the operator's settings: %s", failure->message);
    if (live->status != KUBE_NOT_FOUND)
        settings->refusal = live->status;
    return true;
}

bool cluster_settings_read(struct live *live, struct settings *settings, struct arena *arena,
                           struct error **error)
{
    AUTO(error) *failure = NULL;
    struct published found = {.scope = settings->operator};

    const struct slice *configuration = live_get(live, RESOURCE_WEBHOOK_CONFIGURATION, NO_TEXT,
                                                 text_of(REGISTRATION_NAME), arena, &failure);
    if (!configuration)
        return do_without(live, settings, failure, error);
    if (!published_read(arena, configuration, &found))
        infer(live, configuration, arena, &found);
    take_those_not_given(settings, &found.scope);
    settings->fails_closed = found.fails_closed;
    settings->tenants = found.scope.tenancy.is_on ? TENANTS_ON : TENANTS_OFF;
    return true;
}
