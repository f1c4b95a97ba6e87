#include "suite.h"

#include "cache/projection.h"
#include "policy/compiled.h"

enum {
    COMMON_VOLUMES = 8
};

static const struct slice *pod_of(struct arena *arena, const char *app, const char *suffix)
{
    AUTO(buffer) json = {0};

    buffer_printf(&json,
                  "{\"metadata\":{\"name\":\"%s-%s\",\"namespace\":\"shop\",\"uid\":\"%s\","
                  "\"creationTimestamp\":\"%s\",\"labels\":{\"app\":\"%s\"}},"
                  "\"spec\":{\"nodeName\":\"node-a\",\"volumes\":[",
                  app, suffix, suffix, suffix, app);
    for (int i = 0; i < COMMON_VOLUMES; i++)
        buffer_printf(&json, "{\"name\":\"common-%d\",\"hostPath\":{\"path\":\"/var/lib\"}},", i);
    buffer_printf(&json,
                  "{\"name\":\"kube-api-access-%s\",\"projected\":{}},{\"name\":\"own\","
                  "\"configMap\":{\"name\":\"%s\"}}],\"containers\":[{\"name\":\"app\",\"args\":[",
                  suffix, app);
    for (int i = 0; i < 100; i++)
        buffer_printf(&json, "\"%d\",[],", i);
    buffer_add(&json, "{\"a\\\"b\":null}]}]}}");
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

static struct projection projection_of(const struct slice *pod)
{
    struct projection projection = {0};

    ck_assert(project(&projection, RESOURCE_POD, DETAIL_FULL, &(struct extras){0}, pod));
    ck_assert_uint_eq(projection.part_count, PROJECTION_MOST_PARTS);
    return projection;
}

START_TEST(identity_and_parts_give_the_object_back)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) json = {0};
    const struct slice *pod = pod_of(&arena, "web", "00000");
    AUTO(projection) projection = projection_of(pod);

    project_identity(&json, identity_of(RESOURCE_POD, pod));
    for (size_t i = 0; i < PROJECTION_MOST_PARTS; i++)
        buffer_add_text(&json, projection_part(&projection, i));
    ck_assert_msg(slice_equal(slice_parse(&arena, buffer_text(&json), NULL), pod), "%s",
                  buffer_string(&json));
}

START_TEST(replicas_share_every_part)
{
    AUTO(arena) arena = {0};
    AUTO(projection) first = projection_of(pod_of(&arena, "web", "bcdfg"));
    AUTO(projection) replica = projection_of(pod_of(&arena, "web", "hjklm"));

    for (size_t i = 0; i < PROJECTION_MOST_PARTS; i++)
        ck_assert(text_equal(projection_part(&first, i), projection_part(&replica, i)));
}

static const struct slice *kept_of(struct arena *arena, enum resource resource, const char *yaml)
{
    AUTO(projection) projection = {0};

    ck_assert(
        project(&projection, resource, DETAIL_BRIEF, &(struct extras){0}, parsed(arena, yaml)));
    return slice_parse(arena, arena_copy(arena, buffer_text(&projection.json)), NULL);
}

#define REPLICA_SET "metadata: {name: web}\nspec: {selector: {}, template: {spec: {}}}\n"

START_TEST(a_replica_set_has_its_template_only_while_it_is_refused)
{
    AUTO(arena) arena = {0};
    const char *refused =
        REPLICA_SET "status: {conditions: [{type: ReplicaFailure, message: full}]}";

    ck_assert(!slice_at(kept_of(&arena, RESOURCE_REPLICA_SET, REPLICA_SET), "spec.template"));
    ck_assert(slice_equal(kept_of(&arena, RESOURCE_REPLICA_SET, refused), parsed(&arena, refused)));
}

START_TEST(extras_are_kept_only_where_a_policy_reads_them)
{
    AUTO(arena) arena = {0};
    AUTO(ruleset) rules = {0};
    AUTO(policy) *policy = compiled(
        "labelTransfers: [{name: t, source: Workload, sourceType: Annotation, sourceKey: a*}]");
    const struct slice *object =
        parsed(&arena, "metadata: {name: web, labels: {l: x}, annotations: {ab: x, b: x}}");
    AUTO(projection) projection = {0};

    ruleset_put(&rules, policy);
    const struct extras of_namespaces = extras_of(&arena, &rules, RESOURCE_NAMESPACE);
    const struct extras extras = extras_of(&arena, &rules, RESOURCE_DEPLOYMENT);
    ck_assert(extras_equal(&of_namespaces, &(struct extras){0}));
    ck_assert(project(&projection, RESOURCE_DEPLOYMENT, DETAIL_BRIEF, &extras, object));
    ck_assert(
        slice_equal(slice_get(slice_parse(&arena, buffer_text(&projection.json), NULL), "metadata"),
                    parsed(&arena, "{name: web, annotations: {ab: x}}")));
    ck_assert(!slice_at(kept_of(&arena, RESOURCE_POD, "spec: {serviceAccountName: ci}"),
                        "spec.serviceAccountName"));
}
END_TEST

static const struct slice *kept_under(struct arena *arena, const struct ruleset *rules,
                                      enum resource resource, const char *yaml)
{
    const struct extras extras = extras_of(arena, rules, resource);
    AUTO(projection) projection = {0};

    ck_assert(project(&projection, resource, DETAIL_BRIEF, &extras, parsed(arena, yaml)));
    return slice_parse(arena, arena_copy(arena, buffer_text(&projection.json)), NULL);
}

START_TEST(only_what_expressions_read_is_kept)
{
    AUTO(arena) arena = {0};
    AUTO(ruleset) rules = {0};
    AUTO(policy) *policy = compiled(
        "labels: [{key: a, valueExpression: 'object.spec.hostname + node.annotations.rack +"
        " object.spec.containers.map(c, c.resources.limits.cpu).join()'}]");

    ruleset_put(&rules, policy);
    const struct slice *pod =
        kept_under(&arena, &rules, RESOURCE_POD,
                   "spec: {hostname: h, subdomain: s, containers: [{name: app, args: [a],"
                   " resources: {limits: {cpu: '1', memory: 1Gi}, requests: {cpu: '1'}}}]}");
    ck_assert(slice_equal(
        slice_get(pod, "spec"),
        parsed(&arena,
               "{hostname: h, containers: [{name: app, resources: {limits: {cpu: '1'}}}]}")));
    const char *annotated = "metadata: {name: a, annotations: {rack: r, other: o}}";
    ck_assert(slice_equal(
        slice_at(kept_under(&arena, &rules, RESOURCE_NODE, annotated), "metadata.annotations"),
        parsed(&arena, "{rack: r}")));
    ck_assert(!slice_at(kept_under(&arena, &rules, RESOURCE_NAMESPACE, annotated),
                        "metadata.annotations"));
}
END_TEST

SUITE(projection)
{
    tcase_add_test(tests, only_what_expressions_read_is_kept);
    tcase_add_test(tests, a_replica_set_has_its_template_only_while_it_is_refused);
    tcase_add_test(tests, extras_are_kept_only_where_a_policy_reads_them);
    tcase_add_test(tests, identity_and_parts_give_the_object_back);
    tcase_add_test(tests, replicas_share_every_part);
}
