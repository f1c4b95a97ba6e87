/* tests/e2e/test_schema.py holds the tables against the API server. */
#include "pod/defaults.h"

#include "pod/parsed.h"

#define TOKEN_MOUNT                                             \
    "{name: kube-api-access-xxxxx, readOnly: true, mountPath: " \
    "/var/run/secrets/kubernetes.io/serviceaccount}"

/* What the first entry of a list, or else a member of the spec, comes to hold. */
static const struct {
    const char *spec, *holder, *member, *expected;
} examples[] = {
    {"{}", NULL, "terminationGracePeriodSeconds", "30"},
    {"{}", NULL, "enableServiceLinks", "true"},
    {"{dnsPolicy: ''}", NULL, "dnsPolicy", "ClusterFirst"},
    {"{serviceAccount: old}", NULL, "serviceAccountName", "old"},
    {"{hostPID: false}", NULL, "hostPID", NULL},
    {"{hostUsers: false}", NULL, "hostUsers", "false"},
    {"{nodeSelector: {ports: '', sizeLimit: '0.5'}}", NULL, "nodeSelector",
     "{ports: '', sizeLimit: '0.5'}"},
    {"{turbo: {ports: [{a: 0, b: ''}]}}", NULL, "turbo", "{ports: [{a: 0}]}"},
    {"{tolerations: [{operator: Exists}]}", NULL, "tolerations", "[{operator: Exists}]"},
    {"{volumes: [{name: v}]}", "volumes", "emptyDir", "{}"},
    {"{volumes: [{name: v, turbo: {}}]}", "volumes", "emptyDir", NULL},
    {"{volumes: [{image: {reference: 'a:latest'}}]}", "volumes", "image",
     "{reference: 'a:latest', pullPolicy: Always}"},
    {"{containers: [{image: 'host:5000/a'}]}", "containers", "imagePullPolicy", "Always"},
    {"{containers: [{image: 'a@sha256:1'}]}", "containers", "imagePullPolicy", "IfNotPresent"},
    {"{containers: [{image: 'Web:latest'}]}", "containers", "imagePullPolicy", "IfNotPresent"},
    {"{containers: [{args: ['']}]}", "containers", "args", "['']"},
    {"{containers: [{resources: {limits: {cpu: 0.5, a: 2}, requests: {a: 1}}}]}", "containers",
     "resources", "{limits: {cpu: 500m, a: '2'}, requests: {cpu: 500m, a: '1'}}"},
    {"{hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]}", "containers", "ports",
     "[{containerPort: 80, hostPort: 80, protocol: TCP}]"},
    {"{initContainers: [{}]}", "initContainers", "volumeMounts", "[" TOKEN_MOUNT "]"},
    {"{automountServiceAccountToken: false, containers: [{}]}", NULL, "volumes", NULL},
};

START_TEST(a_pod_is_as_a_webhook_would_see_it)
{
    AUTO(arena) arena = {0};
    const char *holder = examples[_i].holder, *expected = examples[_i].expected;
    const struct slice *pod =
        parsed(&arena, arena_printf(&arena, "spec: %s", examples[_i].spec).data);
    const struct slice *spec = slice_get(defaulted_pod(&arena, pod), "spec");
    const struct slice *value =
        slice_get(holder ? slice_first(slice_get(spec, holder)) : spec, examples[_i].member);

    ck_assert(!draft_changed(pod));
    if (expected)
        ck_assert(slice_equal(value, parsed(&arena, expected)));
    else
        ck_assert_ptr_null(value);
}
END_TEST

START_TEST(a_daemon_sets_pod_is_pinned_and_tolerates_more)
{
    AUTO(arena) arena = {0};
    const struct slice *plain = defaulted_pod(&arena, parsed(&arena, "spec: {}"));
    struct slice *daemon = slice_copy(
        &arena,
        parsed(&arena,
               "{metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}, spec: {}}"));
    size_t of_all_pods = 0;

    add_daemon_tolerations(&(struct draft){.arena = &arena}, slice_get(daemon, "spec"));
    daemon = defaulted_pod(&arena, daemon);
    SLICE_EACH(toleration, slice_at(daemon, "spec.tolerations")) {
        ck_assert_ptr_null(slice_get(toleration, "tolerationSeconds"));
        of_all_pods += is_always_tolerated(toleration);
    }
    ck_assert_uint_eq(slice_count(slice_at(daemon, "spec.tolerations")), 6);
    ck_assert_uint_eq(slice_count(slice_at(plain, "spec.tolerations")), of_all_pods);
    ck_assert_ptr_nonnull(slice_at(daemon, "spec.affinity.nodeAffinity"));
    ck_assert_ptr_null(slice_at(plain, "spec.affinity"));
}
END_TEST

/* docs/overlays.md lists them, since Keep is refused for each. */
START_TEST(these_fields_are_always_defaulted)
{
    AUTO(buffer) names = {0};

    for (const struct schema *row = schemas; row < schemas + SCHEMA_COUNT; row++)
        if ((row->holder == SCHEMA_Container || row->holder == SCHEMA_PodSpec) &&
            is_always_defaulted(row))
            buffer_printf(&names, "%s ", row->name.data);
    ck_assert_str_eq(buffer_string(&names),
                     "imagePullPolicy terminationMessagePath terminationMessagePolicy dnsPolicy "
                     "enableServiceLinks restartPolicy schedulerName serviceAccountName "
                     "terminationGracePeriodSeconds ");
}
END_TEST

SUITE(defaults)
{
    tcase_add_loop_test(tests, a_pod_is_as_a_webhook_would_see_it, 0, COUNT_OF(examples));
    tcase_add_test(tests, a_daemon_sets_pod_is_pinned_and_tolerates_more);
    tcase_add_test(tests, these_fields_are_always_defaulted);
}
