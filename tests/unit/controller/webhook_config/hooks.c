#include "controller/webhook_config/hooks.h"
#include "engine/kinds.h"
#include "pod/parsed.h"
#include "suite.h"

#define DEBUG "debug." POLICY_GROUP
#define DEBUG_CLOSED "debug-fail-closed." POLICY_GROUP

#define TENANT_PODS "tenant-pods." POLICY_GROUP

struct registration {
    struct arena arena;
    struct ruleset rules;
    struct tenant_calls tenants;
    struct texts excluded;
    const char *failure_policy; /* NULL for the default */
};

static void registration_cleanup(struct registration *registration)
{
    MAP_EACH(policy, &registration->rules.by_name)
        policy_free(policy->value);
    tenant_calls_cleanup(&registration->tenants);
    ruleset_cleanup(&registration->rules);
    arena_cleanup(&registration->arena);
}

static struct policy *add_spec(struct registration *registration, const char *members)
{
    struct text yaml = arena_printf(&registration->arena, "metadata: {name: p%zu}\nspec: {%s}",
                                    registration->rules.cluster.policies.count, members);
    struct policy *policy = policy_compile(parsed(&registration->arena, yaml.data));

    ck_assert_uint_eq(policy->problems.count, 0);
    ruleset_put(&registration->rules, policy);
    return policy;
}

/* With a label, so that it has a rule. */
static struct policy *add_policy(struct registration *registration, const char *members)
{
    return add_spec(registration,
                    arena_printf(&registration->arena, "labels: [{key: a}], %s", members).data);
}

static const struct slice *webhook_named(struct registration *registration, const char *name)
{
    struct arena *arena = &registration->arena;
    const struct hook_needs needs = {.rules = &registration->rules,
                                     .tenants = &registration->tenants,
                                     .closed = closed_namespaces_of(arena, &registration->rules)};
    const struct hook_settings settings = {
        &(struct cache_options){.namespace = "own", .exclude_namespaces = registration->excluded},
        NULL, registration->failure_policy ?: "Ignore"};
    AUTO(json_object) *webhooks = mutating_webhooks(&needs, &settings, NO_TEXT);

    return slice_find_by(slice_parse(arena, arena_copy(arena, build_json(webhooks)), NULL), "name",
                         text_of(name));
}

static bool is_called_in(struct registration *registration, const struct slice *webhook,
                         const char *namespaces)
{
    const struct slice *terms = slice_at(webhook, "namespaceSelector.matchExpressions");

    return slice_equal(slice_get(slice_find_by(terms, "operator", text_of("In")), "values"),
                       parsed(&registration->arena, namespaces));
}

static struct text condition_of(const struct slice *webhook, const char *name)
{
    return slice_get_string(
        slice_find_by(slice_get(webhook, "matchConditions"), "name", text_of(name)), "expression");
}

START_TEST(debug_containers_are_reviewed_only_where_a_policy_reaches_them)
{
    AUTO(registration) registration = {0};

    add_policy(&registration, "match: {}");
    add_policy(&registration, "match: {namespaces: [shop]}, failurePolicy: Fail");
    ck_assert(!webhook_named(&registration, DEBUG));

    add_policy(&registration, "match: {namespaces: [shop]}")->needs.debug_containers = true;
    const struct slice *open = webhook_named(&registration, DEBUG);
    ck_assert(slice_equal(slice_get(open, "rules"),
                          parsed(&registration.arena,
                                 "[{operations: [UPDATE], apiGroups: [''], apiVersions: [v1], "
                                 "resources: [pods/ephemeralcontainers], scope: Namespaced}]")));
    ck_assert(is_called_in(&registration, open, "[shop]"));
    ck_assert(text_is(slice_get_string(open, "reinvocationPolicy"), "IfNeeded"));
    ck_assert(text_is(slice_get_string(open, "failurePolicy"), "Ignore"));
    ck_assert(!condition_of(open, "not-fail-closed").data);
    ck_assert(!webhook_named(&registration, DEBUG_CLOSED));
}
END_TEST

START_TEST(a_rule_for_debug_containers_alone_has_no_new_pod_reviewed)
{
    AUTO(registration) registration = {0};

    add_spec(&registration, "match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example, "
                            "containerSelector: {types: [Ephemeral]}}]");
    ck_assert(webhook_named(&registration, DEBUG));
    ck_assert(!webhook_named(&registration, POD_HOOK_NAME));
}
END_TEST

START_TEST(a_debug_container_fails_closed_as_its_pod_does_and_is_reviewed_once)
{
    AUTO(registration) registration = {0};

    add_policy(&registration, "match: {namespaces: ['bank*']}, failurePolicy: Fail")
        ->needs.debug_containers = true;
    ck_assert(!webhook_named(&registration, DEBUG));
    add_policy(&registration, "match: {}")->needs.debug_containers = true;

    const struct slice *closed = webhook_named(&registration, DEBUG_CLOSED);
    struct text test = condition_of(closed, "in-a-policys-namespaces");
    ck_assert(text_is(slice_get_string(closed, "failurePolicy"), "Fail"));
    ck_assert(text_is(test, "request.namespace.matches('^(?:bank.*)$')"));
    ck_assert(text_equal(condition_of(webhook_named(&registration, DEBUG), "not-fail-closed"),
                         arena_printf(&registration.arena, "!(%.*s)", TEXT_ARGS(test))));
}
END_TEST

START_TEST(exclude_takes_no_namespace_from_the_webhook_that_fails_closed)
{
    AUTO(registration) registration = {0};

    /* The other webhook leaves all of these to it. */
    add_policy(&registration, "failurePolicy: Fail, match: {namespaces: [a, b, c], "
                              "anyOf: [{namespaces: [a, b]}], exclude: [{namespaces: [b]}]}");
    const struct slice *closed = webhook_named(&registration, "fail-closed." POLICY_GROUP);
    const struct slice *left_out =
        slice_first(slice_at(closed, "namespaceSelector.matchExpressions"));
    ck_assert(is_called_in(&registration, closed, "[a, b, c]"));
    ck_assert_uint_eq(slice_count(slice_get(left_out, "values")), 1);
}
END_TEST

START_TEST(a_webhook_for_pods_has_conditions_only_if_it_fails_closed)
{
    AUTO(registration) registration = {0};

    VECTOR_PUSH(&registration.arena, &registration.excluded, text_of("openshift-*"));
    add_policy(&registration, "match: {}")->needs.bindings = true;
    ck_assert(!slice_get(webhook_named(&registration, POD_HOOK_NAME), "matchConditions"));
    ck_assert(condition_of(webhook_named(&registration, "bindings." POLICY_GROUP),
                           "not-an-excluded-namespace")
                  .data);

    registration.failure_policy = "Fail";
    const struct slice *closed = webhook_named(&registration, POD_HOOK_NAME);
    ck_assert(condition_of(closed, "not-a-mirror-pod").data);
    ck_assert(condition_of(closed, "not-an-excluded-namespace").data);
}
END_TEST

START_TEST(a_selector_leaves_out_the_namespaces_that_fail_closed_by_name)
{
    AUTO(registration) registration = {0};

    add_policy(&registration, "match: {}");
    add_policy(&registration,
               "failurePolicy: Fail, match: {namespaces: [bank, no-name-, dev, pay], "
               "excludeNamespaces: ['d*']}");
    const struct slice *open = webhook_named(&registration, POD_HOOK_NAME);
    ck_assert(!slice_get(open, "matchConditions"));
    ck_assert(slice_equal(slice_at(open, "namespaceSelector.matchExpressions")->last,
                          parsed(&registration.arena,
                                 "{key: " NAME_LABEL ", operator: NotIn, values: [bank, pay]}")));

    add_policy(&registration, "failurePolicy: Fail, match: {namespaces: ['team-*']}");
    ck_assert(condition_of(webhook_named(&registration, POD_HOOK_NAME), "not-fail-closed").data);
}
END_TEST

/* True if the registration has to grow for it. */
static bool add_tenant(struct registration *registration, const char *namespace)
{
    struct text yaml =
        arena_printf(&registration->arena,
                     "kind: " TENANT_POLICY_KIND
                     "\nmetadata: {name: p, namespace: %s}\nspec: {match: {}, labels: [{key: a}]}",
                     namespace);

    ruleset_put(&registration->rules, policy_compile(parsed(&registration->arena, yaml.data)));
    return tenant_calls_follow(&registration->tenants, &registration->rules, text_of(namespace),
                               100);
}

START_TEST(tenants_get_an_open_webhook_where_the_clusters_is_not_called)
{
    AUTO(registration) registration = {0};

    add_policy(&registration, "match: {namespaces: [bank]}");
    const struct slice *without = webhook_named(&registration, POD_HOOK_NAME);
    ck_assert(add_tenant(&registration, "shop"));
    ck_assert(slice_equal(webhook_named(&registration, POD_HOOK_NAME), without));
    const struct slice *own = webhook_named(&registration, TENANT_PODS);
    ck_assert(text_is(slice_get_string(own, "failurePolicy"), "Ignore"));
    ck_assert(slice_equal(slice_at(own, "namespaceSelector.matchExpressions"),
                          parsed(&registration.arena,
                                 "[{key: " NAME_LABEL
                                 ", operator: NotIn, values: [own]}, {key: " NAME_LABEL
                                 ", operator: NotIn, values: [bank]}, {key: " NAME_LABEL
                                 ", operator: In, values: [shop]}]")));
    add_policy(&registration, "match: {}");
    ck_assert_ptr_null(webhook_named(&registration, TENANT_PODS));
}

START_TEST(the_registration_stops_growing_with_tenants)
{
    AUTO(registration) registration = {0};

    for (int i = 0; i < 2 * SELECTOR_MOST_NAMES; i++)
        ck_assert(add_tenant(&registration, arena_printf(&registration.arena, "t%d", i).data) ==
                  (i <= SELECTOR_MOST_NAMES));
    ck_assert_uint_eq(slice_count(slice_at(webhook_named(&registration, TENANT_PODS),
                                           "namespaceSelector.matchExpressions")),
                      1);
}

START_TEST(a_tenants_call_outlasts_its_policy_for_a_while)
{
    AUTO(registration) registration = {0};
    struct tenant_calls *calls = &registration.tenants;

    for (int round = 0; round < 2; round++) {
        ck_assert(add_tenant(&registration, "shop") == !round);
        AUTO(policy) *gone = (struct policy *)ruleset_find(&registration.rules, text_of("shop/p"));
        ruleset_remove(&registration.rules, gone->name);
        ck_assert(!tenant_calls_follow(calls, &registration.rules, text_of("shop"), 100));
        ck_assert(!tenant_calls_expire(calls, 101));
        ck_assert_ptr_nonnull(webhook_named(&registration, TENANT_PODS));
    }
    ck_assert(tenant_calls_expire(calls, 100 + TENANT_CALLS_LINGER_SECONDS));
    ck_assert_uint_eq(calls->lingering, 0);
    ck_assert_ptr_null(webhook_named(&registration, TENANT_PODS));
}

SUITE(webhook_config_hooks)
{
    tcase_add_test(tests, debug_containers_are_reviewed_only_where_a_policy_reaches_them);
    tcase_add_test(tests, a_rule_for_debug_containers_alone_has_no_new_pod_reviewed);
    tcase_add_test(tests, a_debug_container_fails_closed_as_its_pod_does_and_is_reviewed_once);
    tcase_add_test(tests, exclude_takes_no_namespace_from_the_webhook_that_fails_closed);
    tcase_add_test(tests, a_webhook_for_pods_has_conditions_only_if_it_fails_closed);
    tcase_add_test(tests, a_selector_leaves_out_the_namespaces_that_fail_closed_by_name);
    tcase_add_test(tests, tenants_get_an_open_webhook_where_the_clusters_is_not_called);
    tcase_add_test(tests, the_registration_stops_growing_with_tenants);
    tcase_add_test(tests, a_tenants_call_outlasts_its_policy_for_a_while);
}
