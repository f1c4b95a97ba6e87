#include "policy/dry_run/dry_run.h"

#include "policy/compiled.h"

#define SIDECAR_AND_ENV                                                                        \
    "overlays: [{name: a, pod: {containers: [{name: c, image: i}]}, container: {env: [{name: " \
    "A}]}}]"

static void assert_problems(const struct policy *policy, const char *expected)
{
    AUTO(buffer) lines = {0};

    VECTOR_EACH(problem, &policy->problems)
        buffer_printf(&lines, "%s: %s\n", problem->field.data, problem->cause.data);
    ck_assert_str_eq(buffer_string(&lines), expected);
}

static const struct {
    const char *status, *message, *problems;
} refusals[] = {
    {"details: {causes: [{field: 'template.spec.containers[0].image', message: Required value},"
     "{field: 'template.spec.containers[1].resources.limits[a b]', message: 'Invalid value: a, "
     "b'}]}",
     "words that aren't read",
     "spec.overlays[0].pod.containers[0].image: the API server says: Required value\n"
     "spec.overlays[0].container.resources.limits[\"a b\"]: the API server says: Invalid value: a, "
     "b\n"},
    {"details: {causes: [{field: 'template.spec.volumes[0].nfs.path', message: Required value},"
     "{field: 'template.spec.containers[1].volumeMounts[0].name', reason: FieldValueNotFound}]}",
     "", "spec.overlays[0].pod.volumes[0].nfs.path: the API server says: Required value\n"},
    {"details: {causes: [{message: 'no'}]}", "ValidatingAdmissionPolicy 'a' denied request: no",
     "spec.overlays[0]: the API server says: ValidatingAdmissionPolicy 'a' denied request: no\n"},
    {"{}",
     "PodTemplate in version \"v1\" cannot be handled as a PodTemplate: strict decoding error: "
     "unknown field \"template.spec.a\", unknown field \"template.spec.containers[1].b\"",
     "spec.overlays[0].pod.a: the API server says: unknown field\n"
     "spec.overlays[0].container.b: the API server says: unknown field\n"},
    {"{}", "admission webhook \"a\" denied the request",
     "spec.overlays[0]: the API server says: admission webhook \"a\" denied the request\n"},
    {"{}", "", "spec.overlays[0]: the API server says: \n"},
};

START_TEST(a_refusal_is_told_in_the_policys_own_fields)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = compiled(SIDECAR_AND_ENV);

    dry_run_reject(policy, 0, parsed(&arena, refusals[_i].status), text_of(refusals[_i].message));
    assert_problems(policy, refusals[_i].problems);
}
END_TEST

START_TEST(the_normal_form_leaves_out_the_stubs_own_parts)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy =
        compiled("overlays: [{name: a, pod: {hostPID: false, volumes: [{name: v}]},"
                 "container: {resources: {limits: {cpu: '0.5'}}}}]");
    const struct overlay *overlay = overlay_in(policy, 0);

    dry_run_accept(
        policy, 0,
        parsed(&arena,
               "template: {spec: {dnsPolicy: ClusterFirst, volumes: [{name: v, emptyDir: {}}, "
               "{name: presumed}],"
               "containers: [{name: podmutator-stub, resources: {limits: {cpu: 500m}}}]}}"));
    assert_problems(policy, "");
    ck_assert(
        slice_equal(overlay->pod.normal, parsed(&arena, "volumes: [{name: v, emptyDir: {}}]")));
    ck_assert(
        slice_equal(overlay->container.normal, parsed(&arena, "resources: {limits: {cpu: 500m}}")));
}
END_TEST

START_TEST(a_value_that_is_dropped_or_reset_is_a_problem)
{
    AUTO(arena) arena = {0};
    AUTO(policy) *policy = compiled("overlays: [{name: a, pod: {hostUsers: false},"
                                    "container: {securityContext: {procMount: Unmasked}}}]");

    dry_run_accept(
        policy, 0,
        parsed(&arena,
               "template: {spec: {containers: [{securityContext: {procMount: Default}}]}}"));
    assert_problems(
        policy,
        "spec.overlays[0].pod.hostUsers: the API server drops this field; is its feature gate "
        "off?\n"
        "spec.overlays[0].container.securityContext.procMount: the API server drops this field; "
        "is its feature gate off?\n");
}
END_TEST

SUITE(dry_run)
{
    tcase_add_loop_test(tests, a_refusal_is_told_in_the_policys_own_fields, 0, COUNT_OF(refusals));
    tcase_add_test(tests, the_normal_form_leaves_out_the_stubs_own_parts);
    tcase_add_test(tests, a_value_that_is_dropped_or_reset_is_a_problem);
}
