#include "controller/webhook_config/hooks.h"

#include "base/names.h"
#include "controller/webhook_config/selector.h"

#define NOT_A_MIRROR_POD                    \
    "!has(object.metadata.annotations) || " \
    "!('kubernetes.io/config.mirror' in object.metadata.annotations)"

#define HAS_RECORD(object)                                                        \
    "(has(" object ".metadata.annotations) && '" RECORD_ANNOTATION "' in " object \
    ".metadata.annotations)"
#define HAD_A_RECORD HAS_RECORD("oldObject")
#define LACKS_A_RECORD "!" HAS_RECORD("object")
#define CHANGES_TEMPLATE "object.spec.template.metadata != oldObject.spec.template.metadata"
#define LOSES_OUR_ANNOTATIONS HAD_A_RECORD " && (" LACKS_A_RECORD " || " CHANGES_TEMPLATE ")"

enum {
    SERVICE_PORT = 443,
    TIMEOUT_SECONDS = 10,
};

struct hook {
    const char *name;
    const char *side_effects;
    const char *reinvocation;
};

static const struct hook POD_HOOK = {"pods." POLICY_GROUP, "None", "IfNeeded"};
static const struct hook BINDING_HOOK = {"bindings." POLICY_GROUP, "NoneOnDryRun", "Never"};
static const struct hook WORKLOAD_HOOK = {"workloads." POLICY_GROUP, "None", "Never"};
static const struct hook JOB_HOOK = {JOB_HOOK_NAME, "None", "Never"};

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
    struct policy_list pods, bindings, workloads;
    unsigned kinds;
};

struct builder {
    struct json_object *webhooks;
    const struct hook_settings *settings;
    struct text bundle;
};

static struct json_object *set_list(struct json_object *object, const char *key, const char *first)
{
    struct json_object *list = build_set(object, key, build_array());

    build_push(list, build_string(first));
    return list;
}

static void add_rule(struct json_object *webhook, const char *group, const char *resource,
                     const char *const *operations)
{
    struct json_object *rule = build_push(json_object_object_get(webhook, "rules"), build_object());
    struct json_object *list = build_set(rule, "operations", build_array());

    for (; *operations; operations++)
        build_push(list, build_string(*operations));
    set_list(rule, "apiGroups", group);
    set_list(rule, "apiVersions", "v1");
    set_list(rule, "resources", resource);
    build_set_string(rule, "scope", "Namespaced");
}

static struct json_object *client_config(const struct builder *builder)
{
    struct json_object *config = build_object();

    if (builder->bundle.length)
        build_set_text(config, "caBundle", builder->bundle);
    if (builder->settings->url) {
        build_set_string(config, "url", builder->settings->url);
        return config;
    }
    struct json_object *service = build_set(config, "service", build_object());
    build_set_string(service, "namespace", builder->settings->scope->namespace);
    build_set_string(service, "name", WEBHOOK_SERVICE);
    build_set_string(service, "path", WEBHOOK_PATH);
    build_set(service, "port", build_integer(SERVICE_PORT));
    return config;
}

static struct json_object *add_webhook(const struct builder *builder, const struct hook *hook,
                                       const struct policy_list *policies)
{
    struct json_object *webhook = build_push(builder->webhooks, build_object());

    build_set_string(webhook, "name", hook->name);
    build_set(webhook, "clientConfig", client_config(builder));
    build_set(webhook, "rules", build_array());
    build_set_string(webhook, "failurePolicy", builder->settings->failure_policy);
    build_set_string(webhook, "matchPolicy", "Equivalent");
    build_set(webhook, "namespaceSelector",
              namespace_selector_for(policies, builder->settings->scope));
    /* Never narrowed: a later webhook may add the label, and only one that ran is called again. */
    build_set(webhook, "objectSelector", build_object());
    build_set_string(webhook, "sideEffects", hook->side_effects);
    build_set(webhook, "timeoutSeconds", build_integer(TIMEOUT_SECONDS));
    set_list(webhook, "admissionReviewVersions", "v1");
    build_set_string(webhook, "reinvocationPolicy", hook->reinvocation);
    return webhook;
}

static void set_condition(struct json_object *webhook, const char *name, const char *expression)
{
    struct json_object *condition =
        build_push(build_set(webhook, "matchConditions", build_array()), build_object());

    build_set_string(condition, "name", name);
    build_set_string(condition, "expression", expression);
}

static void add_pod_webhook(const struct builder *builder, const struct policy_list *policies)
{
    struct json_object *webhook = add_webhook(builder, &POD_HOOK, policies);

    add_rule(webhook, "", "pods", NAMES("CREATE"));
    set_condition(webhook, "not-a-mirror-pod", NOT_A_MIRROR_POD);
}

static void add_binding_webhook(const struct builder *builder, const struct policy_list *policies)
{
    struct json_object *webhook = add_webhook(builder, &BINDING_HOOK, policies);

    add_rule(webhook, "", "pods/binding", NAMES("CREATE"));
    add_rule(webhook, "", "bindings", NAMES("CREATE"));
}

static void add_workload_webhook(const struct builder *builder, const struct callers *callers)
{
    struct json_object *webhook = add_webhook(builder, &WORKLOAD_HOOK, &callers->workloads);

    for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++)
        if (callers->kinds & WORKLOADS[i].kind)
            add_rule(webhook, WORKLOADS[i].group, WORKLOADS[i].resource,
                     WORKLOADS[i].kind == WORKLOAD_JOB ? NAMES("CREATE")
                                                       : NAMES("CREATE", "UPDATE"));
}

/*
 * A Job's template can't be changed, so an update that lacks our annotations would be refused. That
 * holds wherever a policy once applied. This webhook only ever saves an update, and so blocks none.
 */
static void add_job_webhook(const struct builder *builder, struct arena *arena)
{
    static const struct policy everywhere;
    struct policy_list policies = {0};

    VECTOR_PUSH(arena, &policies, &everywhere);
    struct json_object *webhook = add_webhook(builder, &JOB_HOOK, &policies);
    build_set_string(webhook, "failurePolicy", "Ignore");
    add_rule(webhook, "batch", "jobs", NAMES("UPDATE"));
    set_condition(webhook, "loses-our-annotations", LOSES_OUR_ANNOTATIONS);
}

bool rules_annotate_jobs(const struct ruleset *rules)
{
    VECTOR_EACH(policy, &rules->policies)
        if ((*policy)->needs.workloads & WORKLOAD_JOB)
            return true;
    return false;
}

static struct callers callers_of(struct arena *arena, const struct ruleset *rules)
{
    struct callers callers = {0};

    VECTOR_EACH(policy, &rules->policies) {
        const struct needs *needs = &(*policy)->needs;
        if (needs->pods)
            VECTOR_PUSH(arena, &callers.pods, *policy);
        if (needs->bindings)
            VECTOR_PUSH(arena, &callers.bindings, *policy);
        if (needs->workloads)
            VECTOR_PUSH(arena, &callers.workloads, *policy);
        callers.kinds |= needs->workloads;
    }
    return callers;
}

struct json_object *webhooks_for(const struct ruleset *rules, const struct hook_settings *settings,
                                 struct text bundle, bool for_earlier_jobs)
{
    AUTO(arena) arena = {0};
    struct callers callers = callers_of(&arena, rules);
    struct builder builder = {build_array(), settings, bundle};

    if (callers.pods.count)
        add_pod_webhook(&builder, &callers.pods);
    if (callers.bindings.count)
        add_binding_webhook(&builder, &callers.bindings);
    if (callers.workloads.count)
        add_workload_webhook(&builder, &callers);
    if (for_earlier_jobs || rules_annotate_jobs(rules))
        add_job_webhook(&builder, &arena);
    return builder.webhooks;
}
