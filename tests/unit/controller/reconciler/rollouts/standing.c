#include "controller/reconciler/rollouts/standing.h"
#include "engine/record/revision.h"
#include "policy/compiled.h"

#define OWN_SPEC NULL

/* The workload is halfway through a rollout, and the policy is "p". */
static const struct {
    const char *policy, *generation, *spec, *state, *expected;
    bool is_new; /* "p" is in its first generation, and not its third */
} CASES[] = {
    {"p", "/3", OWN_SPEC, "Rolling", .expected = "is_under_way is_present "},
    {"p", "/3", OWN_SPEC, "Done", .expected = "is_present "},
    {"p", "/2", OWN_SPEC, "Rolling", .expected = "is_under_way "},
    /* A restore of etcd has had the number used twice. */
    {"p", "/3", "/0123456789abcdef", "Done", .expected = ""},
    /* The first release's. */
    {"p", "/3", "", "Done", .expected = "is_present "},
    {"p", "/2", "", "Done", .expected = ""},
    /* A request that missed the webhook, in place of the marker of an earlier restart. */
    {"p", "/3", OWN_SPEC, "Requested", .expected = "is_under_way "},
    /* A rename, and a deletion. */
    {"old", "/9", OWN_SPEC, "Rolling", .expected = "is_under_way is_present is_abandoned ", true},
    {"old", "/3", "/0123456789abcdef", "Rolling", .expected = "is_abandoned "},
    /* A rename, an edit and its revert. */
    {"old", "/9", OWN_SPEC, "Done", .expected = ""},
};

#define IF_SET(member) (standing.member ? #member " " : "")

START_TEST(a_marker_goes_by_generation_and_spec)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = compiled("reconcile: {stalePods: Restart}");
    AUTO(ruleset) rules = {0};

    policy->generation = CASES[_i].is_new ? 1 : 3;
    ruleset_put(&rules, policy);
    const char *own_spec = strrchr(revision_of(&arena, policy).data, '/');
    struct text yaml = arena_printf(
        &arena,
        "metadata: {annotations: {" RECORD_ANNOTATION ": '{\"v\":1,\"rollouts\":{\"%s\":"
        "{\"revision\":\"%s%s\",\"since\":\"1\",\"state\":\"%s\"}}}'}}\n"
        "spec: {template: {metadata: {annotations: {" RESTART_ANNOTATION ": p//2}}}}\n"
        "status: {replicas: 2, updatedReplicas: 1}",
        CASES[_i].policy, CASES[_i].generation, CASES[_i].spec ?: own_spec, CASES[_i].state);
    const struct slice *workload = parsed(&arena, yaml.data);
    struct record record = record_read(&arena, slice_get(workload, "metadata"));
    struct standing standing = standing_of(&rules, policy, workload, WORKLOAD_DEPLOYMENT, &record);

    assert_text_eq(arena_printf(&arena, "%s%s%s", IF_SET(is_under_way), IF_SET(is_present),
                                IF_SET(is_abandoned)),
                   CASES[_i].expected);
}

SUITE(standing)
{
    tcase_add_loop_test(tests, a_marker_goes_by_generation_and_spec, 0, COUNT_OF(CASES));
}
