/* What a valid policy compiles to. The invalid ones are in tests/policies/. */
#include "engine/kinds.h"
#include "pod/quantity.h"
#include "policy/compiled.h"
#include "policy/transfer.h"

#include <math.h>

START_TEST(the_defaults_are_those_of_the_crd)
{
    AUTO(policy) *policy = compiled("labelTransfers: [{name: a, sourceKey: k}], labels: [{key: a}],"
                                    "overlays: [{name: a}]");
    const struct label_transfer *transfer = rule_in(policy, "labelTransfers", 0);
    const struct reconcile_options *options = &policy->reconcile;

    ck_assert(!policy->audit && !policy->priority && !policy->match.allow_opt_out);
    ck_assert(transfer->source == SOURCE_NODE && transfer->target_type == KEY_LABEL);
    assert_text_eq(transfer->target_key, "k");
    ck_assert_int_eq(transfer->on_conflict, ON_CONFLICT_KEEP);
    ck_assert_int_eq(((const struct metadata_rule *)rule_in(policy, "labels", 0))->on_conflict,
                     ON_CONFLICT_KEEP);
    ck_assert_int_eq(overlay_in(policy, 0)->on_conflict, ON_CONFLICT_KEEP);
    ck_assert_uint_eq(overlay_in(policy, 0)->containers.types,
                      CONTAINER_REGULAR | CONTAINER_INIT | CONTAINER_SIDECAR);
    ck_assert(options->patch_pods && options->revert && !options->patch_templates &&
              !options->restart_stale_pods && options->max_concurrent_rollouts == 1);
}
END_TEST

/* Pods store these. If they change, every pod in every cluster needs recreation on upgrade. */
START_TEST(hashes_never_change)
{
    AUTO(policy) *policy = compiled(
        "volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: "
        "/v}]}],"
        "overlays: [{name: a, pod: {hostname: h}, container: {resources: {limits: {cpu: 0.5}}},"
        "containerSelector: {types: [Init], names: [b, a], excludeNames: [c], images: [d]}}]");

    assert_text_eq(((const struct rule *)rule_in(policy, "volumeInjections", 0))->hash,
                   "633bea5eba8d");
    assert_text_eq(overlay_in(policy, 0)->rule.hash, "645d322dd322");
}
END_TEST

static const struct {
    const char *first, *second;
    bool same;
} overlay_pairs[] = {
    {"pod: {hostname: h, subdomain: s}", "pod: {subdomain: s, volumes: [], hostname: h}", true},
    {"container: {}", "onConflict: Keep, containerSelector: {types: [Sidecar, Init, Regular]}",
     true},
    {"containerSelector: {names: [a, b]}", "containerSelector: {names: [b, a, b]}", true},
    {"pod: {activeDeadlineSeconds: 1e3}", "pod: {activeDeadlineSeconds: 1000}", true},
    {"onConflict: Keep", "onConflict: Overwrite", false},
    {"container: {args: [a, b]}", "container: {args: [b, a]}", false},
    {"pod: {securityContext: {runAsUser: 1}}", "container: {securityContext: {runAsUser: 1}}",
     false},
    {"containerSelector: {names: [a]}", "containerSelector: {excludeNames: [a]}", false},
};

START_TEST(a_hash_follows_what_the_rule_does)
{
    AUTO_FREE char *spec = xasprintf("overlays: [{name: a, %s}, {name: b, %s}]",
                                     overlay_pairs[_i].first, overlay_pairs[_i].second);
    AUTO(policy) *policy = compiled(spec);

    ck_assert(text_equal(overlay_in(policy, 0)->rule.hash, overlay_in(policy, 1)->rule.hash) ==
              overlay_pairs[_i].same);
}
END_TEST

START_TEST(an_oversized_fragment_is_one_problem)
{
    AUTO(arena) arena = {0};
    struct text yaml = arena_printf(
        &arena,
        "metadata: {name: p}\nspec: {match: {}, overlays: [{name: a, pod: {x: a%065536d}}]}", 0);
    AUTO(policy) *policy = policy_compile(parsed(&arena, yaml.data));

    ck_assert_uint_eq(policy->problems.count, 1);
    assert_text_eq(policy->problems.items->cause, "takes 65545 bytes as JSON; the limit is 65536");
}
END_TEST

START_TEST(quantities_have_amounts)
{
    AUTO(arena) arena = {0};
    const struct slice *cases =
        parsed(&arena, "good: {250m: 0.25, 1.5Ki: 1536, 2k: 2000, '1e3': 1000, 1E: 1e18}\n"
                       "bad: ['', 1GB, 1K, Mi, 1 Mi, true, {}]");

    SLICE_EACH(amount, slice_get(cases, "good"))
        ck_assert_double_eq(
            quantity_amount(&(struct slice){.type = SLICE_STRING, .string = amount->key}),
            quantity_amount(amount));
    SLICE_EACH(value, slice_get(cases, "bad"))
        ck_assert(isnan(quantity_amount(value)));
}
END_TEST

SUITE(policy)
{
    tcase_add_test(tests, the_defaults_are_those_of_the_crd);
    tcase_add_test(tests, hashes_never_change);
    tcase_add_loop_test(tests, a_hash_follows_what_the_rule_does, 0, COUNT_OF(overlay_pairs));
    tcase_add_test(tests, an_oversized_fragment_is_one_problem);
    tcase_add_test(tests, quantities_have_amounts);
}
