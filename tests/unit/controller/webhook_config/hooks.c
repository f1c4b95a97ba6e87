#include "controller/webhook_config/hooks.h"
#include "engine/kinds.h"
#include "pod/parsed.h"
#include "suite.h"

#define DEBUG "debug." POLICY_GROUP
#define DEBUG_CLOSED "debug-fail-closed." POLICY_GROUP

struct registration {
    struct arena arena;
    struct ruleset rules;
};

static void registration_cleanup(struct registration *registration)
{
    VECTOR_EACH(policy, &registration->rules.cluster.policies)
        policy_free((struct policy *)*policy);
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
                                     .closed = closed_namespaces_of(arena, &registration->rules)};
    const struct hook_settings settings = {&(struct cache_options){.namespace = "own"}, NULL,
                                           "Ignore"};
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

    add_policy(&registration, "match: {namespaces: [bank]}, failurePolicy: Fail")
        ->needs.debug_containers = true;
    ck_assert(!webhook_named(&registration, DEBUG));
    add_policy(&registration, "match: {}")->needs.debug_containers = true;

    const struct slice *closed = webhook_named(&registration, DEBUG_CLOSED);
    struct text test = condition_of(closed, "in-a-policys-namespaces");
    ck_assert(text_is(slice_get_string(closed, "failurePolicy"), "Fail"));
    ck_assert(is_called_in(&registration, closed, "[bank]"));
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

SUITE(webhook_config_hooks)
{
    tcase_add_test(tests, debug_containers_are_reviewed_only_where_a_policy_reaches_them);
    tcase_add_test(tests, a_rule_for_debug_containers_alone_has_no_new_pod_reviewed);
    tcase_add_test(tests, a_debug_container_fails_closed_as_its_pod_does_and_is_reviewed_once);
    tcase_add_test(tests, exclude_takes_no_namespace_from_the_webhook_that_fails_closed);
}
