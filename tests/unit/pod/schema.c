#include "pod/schema.h"

#include "pod/parsed.h"
#include "json/draft.h"

static const struct schema *field_at(const char *path)
{
    const struct schema *field = pod_spec_schema;
    struct text rest = text_of(path), step;

    while (text_split(&rest, '.', &step))
        field = schema_member(field, step);
    return field;
}

START_TEST(members_are_found_through_objects_lists_and_maps)
{
    ck_assert_ptr_eq(field_at("containers.env.name"), &schemas[SCHEMA_EnvVar_name]);
    ck_assert_ptr_eq(field_at("resources.limits.anything"), &schemas[SCHEMA_Quantity]);
    ck_assert_ptr_null(field_at("turbo.name"));
    ck_assert_ptr_null(field_at("hostname.name"));
    ck_assert_ptr_null(field_at("Hostname"));
}
END_TEST

START_TEST(every_field_is_found_in_its_own_type)
{
    for (const struct schema *row = schemas; row < schemas + SCHEMA_COUNT; row++)
        if (row->holder)
            ck_assert_ptr_eq(schema_member(&schemas[row->holder], row->name), row);
}
END_TEST

/* As docs/overlays.md has them. */
static const struct {
    const char *path;
    enum slice_type type;
    enum merge_strategy strategy;
} merges[] = {
    {"volumes", SLICE_ARRAY, MERGE_BY_KEY},
    {"tolerations", SLICE_ARRAY, MERGE_BY_KEY},
    {"dnsConfig.options", SLICE_ARRAY, MERGE_BY_KEY},
    {"containers.envFrom", SLICE_ARRAY, MERGE_AS_UNION},
    {"containers.args", SLICE_ARRAY, MERGE_WHOLE},
    {"schedulingGates", SLICE_ARRAY, MERGE_BY_LATER_KEY},
    {"readinessGates", SLICE_ARRAY, MERGE_BY_LATER_KEY},
    {"containers.startupProbe", SLICE_OBJECT, MERGE_WHOLE},
    {"containers.lifecycle.preStop", SLICE_OBJECT, MERGE_WHOLE},
    {"containers.lifecycle", SLICE_OBJECT, MERGE_BY_MEMBER},
    {"nodeSelector", SLICE_OBJECT, MERGE_BY_MEMBER},
    {"turbo", SLICE_OBJECT, MERGE_BY_MEMBER},
    {"turbo", SLICE_ARRAY, MERGE_WHOLE},
};

START_TEST(each_field_has_its_way_to_merge)
{
    ck_assert_int_eq(schema_merge_strategy(field_at(merges[_i].path), DRAFT_EMPTY(merges[_i].type)),
                     merges[_i].strategy);
}
END_TEST

START_TEST(a_list_merges_by_the_keys_that_the_server_gives_it)
{
    for (const struct schema *row = schemas; row < schemas + SCHEMA_COUNT; row++) {
        if (!row->keys[0])
            continue;
        ck_assert_int_ne(schema_merge_strategy(row, DRAFT_EMPTY(SLICE_ARRAY)), MERGE_WHOLE);
        ck_assert_ptr_eq(schema_key(row, 0), &schemas[row->keys[0]]);
    }
}
END_TEST

static const struct {
    const char *path, *entries, *key;
    bool same;
} pairs[] = {
    {"containers.env", "[{name: A, value: b}, {name: A}]", "A", true},
    {"containers.env", "[{name: /a}, {name: /a/}]", "/a", false},
    {"containers.volumeMounts", "[{mountPath: /a/}, {mountPath: //./a}]", "/a/", true},
    {"containers.volumeMounts", "[{mountPath: /a}, {mountPath: /a/b}]", "/a", false},
    {"containers.ports", "[{containerPort: 80}, {containerPort: 80, protocol: TCP}]", "80", true},
    {"containers.ports", "[{containerPort: 80}, {containerPort: 80, protocol: UDP}]", "80", false},
    {"tolerations", "[{operator: Exists}, {key: '', operator: Exists}]", "", true},
    {"tolerations", "[{key: a}, {key: a, effect: NoSchedule}]", "a", false},
    {"tolerations", "[{key: a, value: b}, {key: a, value: c}]", "a", false},
    {"tolerations", "[{key: a, value: b}, {key: a, value: b, operator: Equal}]", "a", true},
    {"tolerations", "[{key: a}, {key: a, value: '', tolerationSeconds: 1}]", "a", true},
    {"tolerations", "[{key: a}, {key: a, operator: Exists}]", "a", false},
    {"tolerations", "[{key: a, value: '1', operator: Gt}, {key: a, value: '1', operator: Lt}]", "a",
     false},
    {"tolerations", "[{key: &k node.kubernetes.io/not-ready}, {key: *k, operator: Exists}]",
     "node.kubernetes.io/not-ready", true},
    {"containers.resources.claims", "[{name: a, request: b}, {name: a}]", "a", true},
    {"containers.resources.claims", "[{name: a, request: b}, {name: a, request: c}]", "a", false},
};

START_TEST(keys_tell_entries_apart)
{
    AUTO(arena) arena = {0};
    const struct schema *list = field_at(pairs[_i].path);
    const struct slice *first = slice_first(parsed(&arena, pairs[_i].entries));

    assert_text_eq(schema_entry_key(list, first), pairs[_i].key);
    ck_assert_int_eq(schema_same_entry(list, first, first->next), pairs[_i].same);
}
END_TEST

SUITE(schema)
{
    tcase_add_test(tests, members_are_found_through_objects_lists_and_maps);
    tcase_add_test(tests, every_field_is_found_in_its_own_type);
    tcase_add_loop_test(tests, each_field_has_its_way_to_merge, 0, COUNT_OF(merges));
    tcase_add_test(tests, a_list_merges_by_the_keys_that_the_server_gives_it);
    tcase_add_loop_test(tests, keys_tell_entries_apart, 0, COUNT_OF(pairs));
}
