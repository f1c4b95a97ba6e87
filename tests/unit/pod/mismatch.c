#include "pod/mismatch.h"

#include "pod/parsed.h"

static const struct {
    const char *spec, *path; /* the path is NULL if all is well */
} specs[] = {
    {"{hostname: null, volumes: [null], nodeSelector: {privileged: 'true'}}", NULL},
    {"turbo: {name: 1, readOnly: 'true'}", NULL},
    {"containers: [{livenessProbe: {httpGet: {port: http}, tcpSocket: {port: 80}}}]", NULL},
    {"containers: [{restartPolicyRules: [{exitCodes: {values: [42]}}]}]", NULL},
    {"resources: {limits: {cpu: 0.5, memory: 1Gi, a: null}}", NULL},
    {"resources: {limits: 1}", "spec.resources.limits"},
    {"containers: [{}, {args: [a, 1]}]", "spec.containers[1].args[1]"},
    {"containers: [{livenessProbe: {httpGet: {port: true}}}]",
     "spec.containers[0].livenessProbe.httpGet.port"},
    {"nodeSelector: {'a\"b': 1}", "spec.nodeSelector[\"a\\\"b\"]"},
    {"volumes: {name: 1}", "spec.volumes"},
    {"[]", "spec"},
};

START_TEST(only_a_known_field_can_have_the_wrong_type)
{
    AUTO(arena) arena = {0};
    struct mismatches found =
        find_mismatches(&arena, pod_spec_schema, parsed(&arena, specs[_i].spec), text_of("spec"));

    ck_assert_uint_le(found.count, 1);
    ck_assert_pstr_eq(found.count ? found.items[0].path.data : NULL, specs[_i].path);
}
END_TEST

SUITE(mismatch)
{
    tcase_add_loop_test(tests, only_a_known_field_can_have_the_wrong_type, 0, COUNT_OF(specs));
}
