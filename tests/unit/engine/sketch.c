#include "suite.h"

#include "engine/match/sketch.h"
#include "engine/world.h"
#include "policy/compiled.h"
#include "policy/percent.h"

/* It has a label from the policy `gone`, and an image that it rewrote. */
#define POD                                                                                     \
    "metadata:\n"                                                                               \
    "  {name: web-0, labels: {shard: '1', tier: ours}, ownerReferences: [{apiVersion: apps/v1," \
    "   kind: StatefulSet, name: web, controller: true}], annotations: {inject: 'true',"        \
    "   podmutator.dev/applied: '{\"v\":1,\"policies\":{\"gone\":{\"labels\":{\"tier\":"        \
    "\"ours\"},\"rules\":{\"ownContainers[app]\":\"nginx:1\"}}}}'}}\n"                          \
    "spec: {containers: [{name: app, image: mirror/nginx:1}], volumes: [{name: a, emptyDir: {}}]}"

static const struct {
    const char *match;
    bool may_match;
} MATCHES[] = {
    {"{}", true},
    {"{namespaces: [sh*]}", true},
    {"{namespaces: [bank]}", false},
    {"{excludeNamespaces: [shop]}", false},
    {"{namespaceSelector: {matchLabels: {team: a}}}", true},
    {"{namespaceSelector: {matchLabels: {team: b}}}", false},
    {"{podSelector: {matchLabels: {shard: '1'}}}", true},
    {"{podSelector: {matchLabels: {shard: '10'}}}", false},
    {"{podSelector: {matchLabels: {inject: 'true'}}}", false},
    {"{podSelector: {matchExpressions: [{key: tier, operator: Exists}]}}", false},
    {"{podSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}", true},
    {"{podSelector: {matchExpressions: [{key: shard, operator: In, values: ['0', '1']}]}}", true},
    {"{annotationSelector: {matchLabels: {inject: 'true'}}}", true},
    {"{annotationSelector: {matchLabels: {inject: 'false'}}}", false},
    {"{podNames: ['*-0']}", true},
    {"{podNames: ['*-1']}", false},
    {"{ownerKinds: [StatefulSet]}", true},
    {"{ownerKinds: [Job]}", false},
    {"{serviceAccounts: [default]}", true},
    {"{serviceAccounts: [ci-*]}", false},
    {"{images: ['nginx:*']}", true},
    {"{images: [mirror/*]}", false},
    {"{volumeTypes: [emptyDir]}", true},
    {"{volumeTypes: [hostPath]}", false},
    {"{anyOf: [{podNames: [a]}, {podNames: [web-0]}]}", true},
    {"{anyOf: [{podNames: [a]}, {images: [b]}]}", false},
    {"{percent: 0}", false},
    /* A sketch can't tell these. */
    {"{when: 'false'}", true},
    {"{workloadKinds: [Job]}", true},
    {"{percent: 1}", true},
};

static struct policy *policy_with(const char *match)
{
    AUTO(arena) arena = {0};
    struct policy *policy = policy_compile(parsed(
        &arena,
        arena_printf(&arena, "metadata: {name: p}\nspec: {labels: [{key: a, value: b}], match: %s}",
                     match)
            .data));

    ck_assert_msg(!policy->problems.count, "%s is invalid", match);
    return policy;
}

/* Under the policy `p`, if that isn't NULL. */
static struct text sketch_under(struct arena *arena, const struct policy *policy, const char *pod)
{
    AUTO(world) world = {0};

    if (policy)
        ruleset_put(&world.rules, policy);
    struct engine engine = world_engine(&world);
    const struct pod_request request = {MOMENT_RECONCILE, slice_copy(arena, parsed(arena, pod)),
                                        .namespace = text_of("shop")};
    engine.sketches = true;
    return engine_run_pod(&engine, &request, arena).sketch;
}

START_TEST(it_rules_out_what_the_authors_pod_surely_fails)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = policy_with(MATCHES[_i].match);
    const struct sketched_namespace shop = {text_of("shop"),
                                            parsed(&arena, "metadata: {labels: {team: a}}")};

    ck_assert_msg(sketch_may_match(sketch_under(&arena, NULL, POD), &policy->match, &shop,
                                   &(struct sketch_memo){.arena = &arena}) == MATCHES[_i].may_match,
                  "%s", MATCHES[_i].match);
}

START_TEST(it_knows_the_policies_that_match_and_those_in_the_record)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = policy_with(_i ? "{}" : "{podNames: [other]}");
    const struct text sketch = sketch_under(&arena, policy, POD);

    ck_assert(sketch_involves(sketch, text_of("gone")));
    ck_assert(sketch_involves(sketch, text_of("p")) == _i);
}

START_TEST(it_has_the_workloads_number_once_a_policy_has_asked)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = policy_with("{percent: 50}");
    const struct text sketch = sketch_under(&arena, policy, POD);
    const struct sketched_namespace shop = {text_of("shop"), NULL};

    policy->match.percent = workload_number(shop.name, text_of("web"));
    ck_assert_int_gt(policy->match.percent, 0);
    ck_assert(
        !sketch_may_match(sketch, &policy->match, &shop, &(struct sketch_memo){.arena = &arena}));
    policy->match.percent++;
    ck_assert(
        sketch_may_match(sketch, &policy->match, &shop, &(struct sketch_memo){.arena = &arena}));
}

START_TEST(a_pod_with_too_long_a_trait_has_none)
{
    AUTO(arena) arena = {0};
    const struct text pod =
        arena_printf(&arena, "spec: {containers: [{name: app, image: a%0*d}]}", 254 + _i, 0);

    ck_assert((sketch_under(&arena, NULL, pod.data).data == NULL) == _i);
}

SUITE(sketch)
{
    tcase_add_loop_test(tests, it_rules_out_what_the_authors_pod_surely_fails, 0,
                        COUNT_OF(MATCHES));
    tcase_add_loop_test(tests, it_knows_the_policies_that_match_and_those_in_the_record, 0, 2);
    tcase_add_test(tests, it_has_the_workloads_number_once_a_policy_has_asked);
    tcase_add_loop_test(tests, a_pod_with_too_long_a_trait_has_none, 0, 2);
}
