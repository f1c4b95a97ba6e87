/*
 * Which calls each webhook gets, where docs/configuration.md stops:
 *
 * - `pods` gets the creation of pods, and `debug` updates of pods/ephemeralcontainers. Both are
 *   called again if anything else changes the pod afterwards.
 * - `bindings` gets pods/binding and bindings.
 * - `workloads` gets the creation and update of the kinds that policies name; of Jobs, only
 *   creation.
 * - `rollouts` gets updates of a Deployment, StatefulSet or DaemonSet that `workloads` doesn't, if
 *   it has our record or would lose podmutator.dev/restarted. All of a tenant's rollouts go through
 *   it.
 * - `jobs` gets updates of a Job that would lose our annotations, in any covered namespace.
 *
 * For a webhook with any match condition, the API server converts the whole object, and for a pod
 * that changes it does so twice. That is a tenth of a create. So a webhook for pods that fails open
 * gets even mirror pods, and those that a glob in --exclude-namespaces leaves out, and lets them
 * pass. One that fails closed has a condition for each, so that an outage can't refuse them. The
 * other webhooks have the condition for the globs too, since it spares calls.
 *
 * Each namespace selector follows the namespace flags, as far as it can without globs. The
 * selectors of `pods`, `debug`, `bindings` and `workloads` also leave out what all of their
 * policies rule out: by `namespaces` if none has a glob, by `excludeNamespaces`, and by the
 * `namespaceSelector` terms that they share. `anyOf` counts where each entry lists namespaces, or
 * tests the same label of theirs. An `exclude` entry counts if it has only `namespaces`, or only
 * one `namespaceSelector` term. With `stalePods: Restart` or --tenant-policies, the selector of
 * `workloads` keeps only its first eight terms.
 *
 * `tenant-pods` and `tenant-bindings` list the namespaces that need them. Past 200, they are called
 * for every covered namespace instead. They leave out the namespaces that `pods` and `bindings`
 * take, which needs one webhook for each term of those selectors. With more than four terms there
 * is just one, which leaves nothing out. Only then does a request go to two webhooks of one sort.
 *
 * Only a policy adds `rollouts` and `jobs`, so that an idle operator needn't list workloads. They
 * are therefore missing if that policy was deleted before an upgrade from a release without them,
 * or if the configuration is later deleted while no replica leads. The annotation
 * podmutator.dev/restarts tells the next leader that `rollouts` is needed.
 */
#include "controller/webhook_config/hooks.h"

#include "base/names.h"
#include "controller/webhook_config/namespace_globs.h"

#include <sys/param.h>

#define NOT_A_MIRROR_POD                    \
    "!has(object.metadata.annotations) || " \
    "!('kubernetes.io/config.mirror' in object.metadata.annotations)"

#define IS_ANNOTATED(object, key) \
    "(has(" object ".metadata.annotations) && '" key "' in " object ".metadata.annotations)"
#define HAD_A_RECORD IS_ANNOTATED("oldObject", RECORD_ANNOTATION)
#define HAS_A_RECORD IS_ANNOTATED("object", RECORD_ANNOTATION)
#define WAS_RESTARTED IS_ANNOTATED("oldObject.spec.template", RESTART_ANNOTATION)
#define IS_RESTARTED IS_ANNOTATED("object.spec.template", RESTART_ANNOTATION)
#define CHANGES_TEMPLATE "object.spec.template.metadata != oldObject.spec.template.metadata"
#define LOSES_OUR_ANNOTATIONS HAD_A_RECORD " && (!" HAS_A_RECORD " || " CHANGES_TEMPLATE ")"
#define IS_OURS_TO_ROLL \
    HAD_A_RECORD " || " HAS_A_RECORD " || (" WAS_RESTARTED " && !" IS_RESTARTED ")"

enum {
    SERVICE_PORT = 443,
    TIMEOUT_SECONDS = 10,
    /* Each term of the workloads' selector costs a webhook for the namespaces that it rules out. */
    MOST_WORKLOAD_TERMS = 8,
    MOST_HOOKS_FOR_TENANTS = 4, /* for each call */
};

struct hook {
    const char *name; /* its first part */
    const char *path;
    const char *side_effects;
    const char *reinvocation;   /* NULL for a validating webhook */
    const char *failure_policy; /* NULL for the operator's */
};

/* A request that gives a pod containers. Its namespace decides which of two hooks gets it. */
struct pod_call {
    const char *resource, *operation;
    struct hook open, closed;
};

static const struct pod_call NEW_PODS = {
    "pods",
    "CREATE",
    {"pods", WEBHOOK_PATH, "None", "IfNeeded", NULL},
    {"fail-closed", WEBHOOK_PATH, "None", "IfNeeded", "Fail"},
};
static const struct pod_call DEBUG_CONTAINERS = {
    "pods/ephemeralcontainers",
    "UPDATE",
    {"debug", WEBHOOK_PATH, "None", "IfNeeded", NULL},
    {"debug-fail-closed", WEBHOOK_PATH, "None", "IfNeeded", "Fail"},
};
static const struct hook BINDING_HOOK = {"bindings", WEBHOOK_PATH, "NoneOnDryRun", "Never", NULL};
static const struct hook WORKLOAD_HOOK = {"workloads", WEBHOOK_PATH, "None", "Never", NULL};
static const struct hook ROLLOUT_HOOK = {"rollouts", WEBHOOK_PATH, "None", "Never", "Ignore"};
static const struct hook JOB_HOOK = {"jobs", WEBHOOK_PATH, "None", "Never", "Ignore"};
/* Always open: no tenant's policy gets a pod refused while we are down. */
static const struct hook TENANT_POD_HOOK = {"tenant-pods", WEBHOOK_PATH, "None", "IfNeeded",
                                            "Ignore"};
static const struct hook TENANT_BINDING_HOOK = {"tenant-bindings", WEBHOOK_PATH, "NoneOnDryRun",
                                                "Never", "Ignore"};
/* Always open, so that a policy can be corrected or deleted while we are down. */
static const struct hook POLICY_HOOK = {"policies", VALIDATION_PATH, "None", NULL, "Ignore"};

static const struct {
    enum workload_kind kind;
    const char *group, *resource;
} WORKLOADS[] = {
    {WORKLOAD_DEPLOYMENT, "apps", "deployments"},
    {WORKLOAD_STATEFUL_SET, "apps", "statefulsets"},
    {WORKLOAD_DAEMON_SET, "apps", "daemonsets"},
    {WORKLOAD_CRON_JOB, "batch", "cronjobs"},
    {WORKLOAD_JOB, "batch", "jobs"},
};

/* The policies that ask for each webhook. */
struct callers {
    struct policy_list pods, debug_containers, bindings, workloads;
    unsigned kinds;
};

struct builder {
    struct arena *arena;
    struct json_object *webhooks;
    const struct hook_settings *settings;
    struct text bundle;
    struct text not_excluded; /* CEL for the globs in --exclude-namespaces, if there are any */
};

static struct json_object *set_list(struct json_object *object, const char *key, const char *first)
{
    struct json_object *list = build_set(object, key, build_array());

    build_push(list, build_string(first));
    return list;
}

static struct json_object *add_rule(struct json_object *webhook, const char *group,
                                    const char *resource, const char *const *operations)
{
    struct json_object *rule = build_push(json_object_object_get(webhook, "rules"), build_object());
    struct json_object *list = build_set(rule, "operations", build_array());

    for (; *operations; operations++)
        build_push(list, build_string(*operations));
    set_list(rule, "apiGroups", group);
    set_list(rule, "apiVersions", "v1");
    set_list(rule, "resources", resource);
    build_set_string(rule, "scope", "Namespaced");
    return rule;
}

static struct json_object *client_config(const struct builder *builder, const char *path)
{
    struct json_object *config = build_object();

    if (builder->bundle.length)
        build_set_text(config, "caBundle", builder->bundle);
    if (builder->settings->url) {
        build_set_text(config, "url",
                       arena_printf(builder->arena, "%s%s", builder->settings->url, path));
        return config;
    }
    struct json_object *service = build_set(config, "service", build_object());
    build_set_string(service, "namespace", builder->settings->scope->namespace);
    build_set_string(service, "name", WEBHOOK_SERVICE);
    build_set_string(service, "path", path);
    build_set(service, "port", build_integer(SERVICE_PORT));
    return config;
}

/* Of several of one sort: "rollouts", "rollouts-2" and so on. */
static const char *numbered(const struct builder *builder, const char *name, size_t index)
{
    return index ? arena_printf(builder->arena, "%s-%zu", name, index + 1).data : name;
}

static void add_condition(struct json_object *webhook, const char *name, const char *expression)
{
    struct json_object *conditions = json_object_object_get(webhook, "matchConditions")
                                         ?: build_set(webhook, "matchConditions", build_array());
    struct json_object *condition = build_push(conditions, build_object());

    build_set_string(condition, "name", name);
    build_set_string(condition, "expression", expression);
}

static const char *failure_policy_of(const struct builder *builder, const struct hook *hook)
{
    return hook->failure_policy ?: builder->settings->failure_policy;
}

static struct json_object *add_unconditional_webhook(const struct builder *builder,
                                                     const struct hook *hook, size_t index,
                                                     struct selector namespaces)
{
    struct json_object *webhook = build_push(builder->webhooks, build_object());

    build_set_text(
        webhook, "name",
        arena_printf(builder->arena, "%s." POLICY_GROUP, numbered(builder, hook->name, index)));
    build_set(webhook, "clientConfig", client_config(builder, hook->path));
    build_set(webhook, "rules", build_array());
    build_set_string(webhook, "failurePolicy", failure_policy_of(builder, hook));
    build_set_string(webhook, "matchPolicy", "Equivalent");
    build_set(webhook, "namespaceSelector", build_selector(&namespaces));
    /* Never narrowed: a later webhook may add the label, and only one that ran is called again. */
    build_set(webhook, "objectSelector", build_object());
    build_set_string(webhook, "sideEffects", hook->side_effects);
    build_set(webhook, "timeoutSeconds", build_integer(TIMEOUT_SECONDS));
    set_list(webhook, "admissionReviewVersions", "v1");
    if (hook->reinvocation)
        build_set_string(webhook, "reinvocationPolicy", hook->reinvocation);
    return webhook;
}

static struct json_object *add_webhook(const struct builder *builder, const struct hook *hook,
                                       size_t index, struct selector namespaces)
{
    struct json_object *webhook = add_unconditional_webhook(builder, hook, index, namespaces);

    if (builder->not_excluded.length)
        add_condition(webhook, "not-an-excluded-namespace", builder->not_excluded.data);
    return webhook;
}

static struct selector matched_by(const struct builder *builder, const struct policy_list *policies)
{
    return namespaces_matched_by(builder->arena, policies, builder->settings->scope);
}

/* The first `taken` groups have webhooks of their own, and no pod may be reviewed by two. */
static struct json_object *add_pod_webhook(const struct builder *builder, const struct hook *hook,
                                           size_t index, struct selector namespaces,
                                           const struct closed_namespaces *closed, size_t taken)
{
    bool fails_closed = text_is(text_of(failure_policy_of(builder, hook)), "Fail");

    for (size_t i = 0; i < taken; i++)
        selector_drop_names(builder->arena, &namespaces, &closed->groups.items[i].names);
    struct json_object *webhook = fails_closed
                                      ? add_webhook(builder, hook, index, namespaces)
                                      : add_unconditional_webhook(builder, hook, index, namespaces);
    if (fails_closed)
        add_condition(webhook, "not-a-mirror-pod", NOT_A_MIRROR_POD);
    for (size_t i = 0; i < taken; i++)
        if (!closed->groups.items[i].names.count)
            add_condition(
                webhook, numbered(builder, "not-fail-closed", i),
                arena_printf(builder->arena, "!(%s)", closed->groups.items[i].test.data).data);
    return webhook;
}

static void call_for_pods(struct json_object *webhook, const struct pod_call *call)
{
    add_rule(webhook, "", call->resource, NAMES(call->operation));
}

static void add_pod_webhooks(const struct builder *builder, const struct pod_call *call,
                             struct policy_list *open, const struct closed_namespaces *closed)
{
    VECTOR_EACH(policy, &closed->left_out)
        VECTOR_PUSH(builder->arena, open, *policy);
    if (open->count)
        call_for_pods(add_pod_webhook(builder, &call->open, 0, matched_by(builder, open), closed,
                                      closed->groups.count),
                      call);
    for (size_t i = 0; i < closed->groups.count; i++) {
        const struct closed_group *group = &closed->groups.items[i];
        struct json_object *webhook = add_pod_webhook(
            builder, &call->closed, i,
            namespaces_named_by(builder->arena, &group->policies, builder->settings->scope), closed,
            i);
        call_for_pods(webhook, call);
        add_condition(webhook, "in-a-policys-namespaces", group->test.data);
    }
}

static void call_for_bindings(struct json_object *webhook)
{
    add_rule(webhook, "", "pods/binding", NAMES("CREATE"));
    add_rule(webhook, "", "bindings", NAMES("CREATE"));
}

/*
 * Where tenants need the call, and the webhook for `callers` doesn't make it. If that takes too
 * many selectors, one stands for them all: the second review of a pod finds nothing left to do.
 */
static struct selectors left_to_tenants(const struct builder *builder,
                                        const struct policy_list *callers,
                                        const struct tenant_calls *tenants, enum tenant_call call)
{
    const struct cache_options *scope = builder->settings->scope;
    struct selectors parts = {0};

    if (!tenants->namespaces[call].count)
        return parts;
    const struct texts names = tenant_calls_names(tenants, call, builder->arena);
    if (callers->count) {
        const struct selector taken = matched_by(builder, callers);
        parts = namespaces_outside(builder->arena, &taken, scope);
    }
    if (!callers->count || parts.count > MOST_HOOKS_FOR_TENANTS) {
        parts.count = 0;
        VECTOR_PUSH(builder->arena, &parts, namespaces_covered(builder->arena, scope));
    }
    VECTOR_EACH(part, &parts)
        selector_keep_names(builder->arena, part, &names);
    return parts;
}

/* The cluster's webhooks stay as they would be without tenants, since they may fail closed. */
static void add_tenant_webhooks(const struct builder *builder, const struct callers *callers,
                                const struct hook_needs *needs)
{
    struct selectors pods =
        left_to_tenants(builder, &callers->pods, needs->tenants, TENANT_CALL_PODS);
    struct selectors bindings =
        left_to_tenants(builder, &callers->bindings, needs->tenants, TENANT_CALL_BINDINGS);

    for (size_t i = 0; i < pods.count; i++)
        call_for_pods(add_pod_webhook(builder, &TENANT_POD_HOOK, i, pods.items[i], &needs->closed,
                                      needs->closed.groups.count),
                      &NEW_PODS);
    for (size_t i = 0; i < bindings.count; i++)
        call_for_bindings(add_webhook(builder, &TENANT_BINDING_HOOK, i, bindings.items[i]));
}

static void add_workload_webhook(const struct builder *builder, struct selector namespaces,
                                 unsigned kinds)
{
    struct json_object *webhook = add_webhook(builder, &WORKLOAD_HOOK, 0, namespaces);

    for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++)
        if (kinds & WORKLOADS[i].kind)
            add_rule(webhook, WORKLOADS[i].group, WORKLOADS[i].resource,
                     WORKLOADS[i].kind == WORKLOAD_JOB ? NAMES("CREATE")
                                                       : NAMES("CREATE", "UPDATE"));
}

static void add_rollout_webhook(const struct builder *builder, size_t index,
                                struct selector namespaces, unsigned kinds)
{
    struct json_object *webhook = add_webhook(builder, &ROLLOUT_HOOK, index, namespaces);

    for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++)
        if (kinds & WORKLOADS[i].kind)
            add_rule(webhook, WORKLOADS[i].group, WORKLOADS[i].resource, NAMES("UPDATE"));
    add_condition(webhook, "ours-to-roll", IS_OURS_TO_ROLL);
}

/*
 * A workload is rolled back where its policy no longer matches, and must keep our mark of that
 * afterwards. These take just the updates that the workloads' webhook doesn't: a second review
 * would find the request already answered, and drop it.
 */
static void add_rollout_webhooks(const struct builder *builder, struct selector taken,
                                 unsigned taken_kinds)
{
    struct selectors rest = namespaces_outside(builder->arena, &taken, builder->settings->scope);

    for (size_t i = 0; i < rest.count; i++)
        add_rollout_webhook(builder, i, rest.items[i], RESTARTABLE_KINDS);
    if (RESTARTABLE_KINDS & ~taken_kinds)
        add_rollout_webhook(builder, rest.count, taken, RESTARTABLE_KINDS & ~taken_kinds);
}

static void add_workload_webhooks(const struct builder *builder, const struct callers *callers,
                                  bool restarts)
{
    struct selector namespaces = callers->workloads.count
                                     ? matched_by(builder, &callers->workloads)
                                     : namespaces_covered(builder->arena, builder->settings->scope);

    /* A tenant may ask for restarts at any time, and that must widen nothing. */
    if (restarts || builder->settings->scope->tenancy.is_on)
        namespaces.count = MIN(namespaces.count, MOST_WORKLOAD_TERMS);
    if (callers->workloads.count)
        add_workload_webhook(builder, namespaces, callers->kinds);
    if (restarts)
        add_rollout_webhooks(builder, namespaces, callers->kinds);
}

/*
 * A Job's template can't be changed, so an update that lacks our annotations would be refused. That
 * holds wherever a policy once applied. This webhook only ever saves an update, and so blocks none.
 */
static void add_job_webhook(const struct builder *builder)
{
    struct json_object *webhook = add_webhook(
        builder, &JOB_HOOK, 0, namespaces_covered(builder->arena, builder->settings->scope));

    add_rule(webhook, "batch", "jobs", NAMES("UPDATE"));
    add_condition(webhook, "loses-our-annotations", LOSES_OUR_ANNOTATIONS);
}

static bool gives_mark(const struct policy *policy, enum workload_mark mark)
{
    return mark == MARK_RESTART ? policy->reconcile.restart_stale_pods && !policy->audit
                                : policy->needs.workloads & WORKLOAD_JOB;
}

bool rules_give_mark(const struct ruleset *rules, enum workload_mark mark)
{
    VECTOR_EACH(policy, &rules->cluster.policies)
        if (gives_mark(*policy, mark))
            return true;
    return false;
}

static struct callers callers_of(struct arena *arena, const struct ruleset *rules)
{
    struct callers callers = {0};

    VECTOR_EACH(policy, &rules->cluster.policies) {
        const struct needs *needs = &(*policy)->needs;
        if (needs->pods && !policy_asks_to_fail_closed(*policy))
            VECTOR_PUSH(arena, &callers.pods, *policy);
        if (needs->debug_containers && !policy_asks_to_fail_closed(*policy))
            VECTOR_PUSH(arena, &callers.debug_containers, *policy);
        if (needs->bindings)
            VECTOR_PUSH(arena, &callers.bindings, *policy);
        if (needs->workloads)
            VECTOR_PUSH(arena, &callers.workloads, *policy);
        callers.kinds |= needs->workloads;
    }
    return callers;
}

struct json_object *mutating_webhooks(const struct hook_needs *needs,
                                      const struct hook_settings *settings, struct text bundle)
{
    AUTO(arena) arena = {0};
    struct callers callers = callers_of(&arena, needs->rules);
    struct builder builder = {&arena, build_array(), settings, bundle,
                              namespace_avoids_globs(&arena, &settings->scope->exclude_namespaces)};
    struct closed_namespaces closed = closed_to_debugging(&arena, needs->rules, &needs->closed);

    add_pod_webhooks(&builder, &NEW_PODS, &callers.pods, &needs->closed);
    add_pod_webhooks(&builder, &DEBUG_CONTAINERS, &callers.debug_containers, &closed);
    if (callers.bindings.count)
        call_for_bindings(
            add_webhook(&builder, &BINDING_HOOK, 0, matched_by(&builder, &callers.bindings)));
    add_workload_webhooks(&builder, &callers, needs->marks[MARK_RESTART]);
    if (needs->marks[MARK_JOB_ANNOTATIONS])
        add_job_webhook(&builder);
    add_tenant_webhooks(&builder, &callers, needs);
    return builder.webhooks;
}

static void add_policy_rule(struct json_object *webhook, enum resource resource)
{
    struct json_object *rule =
        add_rule(webhook, POLICY_GROUP, resources[resource].plural, NAMES("CREATE", "UPDATE"));

    set_list(rule, "apiVersions", strchr(POLICY_API_VERSION, '/') + 1);
    build_set_string(rule, "scope", resources[resource].namespaced ? "Namespaced" : "Cluster");
}

struct json_object *validating_webhooks(const struct hook_settings *settings, struct text bundle)
{
    AUTO(arena) arena = {0};
    struct builder builder = {&arena, build_array(), settings, bundle, NO_TEXT};
    struct json_object *webhook = add_webhook(&builder, &POLICY_HOOK, 0, (struct selector){0});

    add_policy_rule(webhook, RESOURCE_POLICY);
    add_policy_rule(webhook, RESOURCE_TENANT_POLICY);
    return builder.webhooks;
}
