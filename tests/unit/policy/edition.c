#include "policy/edition.h"
#include "base/file.h"
#include "suite.h"
#include "yaml/yaml.h"

enum {
    UNTOLD = -1
};

static const struct slice *parsed(struct arena *arena, const char *yaml)
{
    struct yaml_documents documents = {0};

    ck_assert(yaml_read(arena, "test", text_of(yaml), &documents, NULL));
    return documents.items[0].root;
}

static const struct {
    const char *status;
    int edition;
} statuses_of_generation_3[] = {
    {"{}", UNTOLD},
    {"conditions: [{type: Ready, observedGeneration: 2}]", UNTOLD},
    {"conditions: [{type: Ready, observedGeneration: 2, edition: 1}]", UNTOLD},
    {"conditions: [{type: Ready, observedGeneration: 3}]", FIRST_EDITION},
    {"conditions: [{type: Ready, observedGeneration: 3, edition: -7}]", FIRST_EDITION},
    {"conditions: [{type: Synced}, {type: Ready, observedGeneration: 3, edition: 2}]", 2},
    {"conditions: [{type: Ready, observedGeneration: 3, edition: 99999999999}]", THIS_EDITION},
};

START_TEST(a_status_speaks_only_for_its_own_generation)
{
    AUTO(arena) arena = {0};
    const struct slice *status = parsed(&arena, statuses_of_generation_3[_i].status);

    ck_assert_int_eq(edition_in_status(status, 3, UNTOLD), statuses_of_generation_3[_i].edition);
}
END_TEST

#define READY(reason, more) "{type: Ready, observedGeneration: 3, reason: " reason more "}"
#define AWAITING(generation) "{type: AwaitingEdit, observedGeneration: " generation "}"

static const struct {
    const char *status;
    bool was_invalid;
} judgements_of_generation_3[] = {
    {"{}", false},
    {"conditions: [" READY("Invalid", "") "]", true},
    {"conditions: [" READY("Invalid", ", edition: 2") "]", false},
    {"conditions: [{type: Ready, observedGeneration: 2, reason: Invalid}]", false},
    {"conditions: [" READY("Enforcing", "") "]", false},
    {"conditions: [" READY("Enforcing", "") ", " AWAITING("3") "]", true},
    {"conditions: [" READY("CannotCheck", "") ", " AWAITING("3") "]", true},
    {"conditions: [" READY("Enforcing", "") ", " AWAITING("2") "]", false},
};

START_TEST(an_earlier_editions_refusal_lasts_for_the_generation)
{
    AUTO(arena) arena = {0};
    const struct slice *status = parsed(&arena, judgements_of_generation_3[_i].status);

    ck_assert_int_eq(edition_found_invalid(status, 3), judgements_of_generation_3[_i].was_invalid);
}
END_TEST

static const struct {
    const char *first, *second;
    bool alike;
} specs[] = {
    {"{match: {}}", "{mode: Enforce, match: {allowOptOut: false}, reconcile: {pods: Patch}}", true},
    {"{overlays: [{name: a}]}",
     "{overlays: [{containerSelector: {types: [Regular, Init, Sidecar]}, name: a}]}", true},
    {"{match: {}}", "{match: {}, priority: 1}", false},
    {"{match: {}}", "{match: {}, labels: []}", false},
    {"{overlays: [{pod: {}}]}", "{overlays: [{pod: {priority: 0}}]}", false},
    {"{labels: [{key: a}, {key: b}]}", "{labels: [{key: b}, {key: a}]}", false},
};

START_TEST(only_defaults_and_the_order_of_members_make_no_edit)
{
    AUTO(arena) arena = {0};

    ck_assert_int_eq(spec_digest(parsed(&arena, specs[_i].first)) ==
                         spec_digest(parsed(&arena, specs[_i].second)),
                     specs[_i].alike);
}
END_TEST

static uint64_t digest_of(struct arena *arena, const char *before, const char *inside,
                          const char *after)
{
    return spec_digest(parsed(arena, arena_printf(arena, "%s%s%s", before, inside, after).data));
}

/* `before` and `after` are the JSON around a value of this schema. Returns how many it found. */
static int check_defaults(struct arena *arena, const struct slice *schema, const char *before,
                          const char *after)
{
    int count = 0;

    if (slice_get(schema, "items"))
        return check_defaults(arena, slice_get(schema, "items"),
                              arena_printf(arena, "%s[", before).data,
                              arena_printf(arena, "]%s", after).data);
    SLICE_EACH(member, slice_get(schema, "properties")) {
        const char *in = arena_printf(arena, "%s{\"%.*s\": ", before, TEXT_ARGS(member->key)).data;
        const char *out = arena_printf(arena, "}%s", after).data;
        AUTO(buffer) usual = {0};
        count += check_defaults(arena, member, in, out);
        if (!slice_get(member, "default"))
            continue;
        slice_write(&usual, slice_get(member, "default"));
        ck_assert_msg(digest_of(arena, in, buffer_string(&usual), out) ==
                          digest_of(arena, before, "{}", after),
                      "the default at %s is missing from the table", in);
        count++;
    }
    return count;
}

START_TEST(every_default_of_the_crd_is_known)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) yaml = {0};

    ck_assert(
        file_read(SOURCE_DIR "/crds/podmutationpolicies.yaml", YAML_LARGEST_FILE, &yaml, NULL));
    const struct slice *version =
        slice_first(slice_at(parsed(&arena, buffer_string(&yaml)), "spec.versions"));
    ck_assert_int_gt(
        check_defaults(&arena, slice_at(version, "schema.openAPIV3Schema.properties.spec"), "", ""),
        0);
}
END_TEST

SUITE(edition)
{
    tcase_add_test(tests, every_default_of_the_crd_is_known);
    tcase_add_loop_test(tests, a_status_speaks_only_for_its_own_generation, 0,
                        COUNT_OF(statuses_of_generation_3));
    tcase_add_loop_test(tests, an_earlier_editions_refusal_lasts_for_the_generation, 0,
                        COUNT_OF(judgements_of_generation_3));
    tcase_add_loop_test(tests, only_defaults_and_the_order_of_members_make_no_edit, 0,
                        COUNT_OF(specs));
}
