#include "policy/edition.h"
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

SUITE(edition)
{
    tcase_add_loop_test(tests, a_status_speaks_only_for_its_own_generation, 0,
                        COUNT_OF(statuses_of_generation_3));
    tcase_add_loop_test(tests, only_defaults_and_the_order_of_members_make_no_edit, 0,
                        COUNT_OF(specs));
}
