/* The values before and after of labels and annotations, and how warnings show differences. */
#include "engine/heavy.h"
#include "suite.h"

enum {
    MOST_WARNINGS = 16,
    LONGEST_WARNING = 256,
};

#define AUDIT "\"mode\":\"Audit\","
#define WOULD_CHANGE "podmutator: policy p (Audit): would change: "
#define RECORD(entries) \
    "\"" RECORD_ANNOTATION "\":\"{\\\"v\\\":1,\\\"policies\\\":{\\\"p\\\":{" entries "}}}\""

static const struct {
    const char *metadata, *policy, *difference;
} metadata_cases[] = {
    {"", "\"labels\":[{\"key\":\"k\",\"value\":\"a\"}]", "metadata.labels[k]: (none) -> \"a\""},
    {"\"labels\":{\"k\":\"\"}",
     "\"labels\":[{\"key\":\"k\",\"value\":\"a\",\"onConflict\":\"Overwrite\"}]",
     "metadata.labels[k]: \"\" -> \"a\""},
    {"\"annotations\":{\"k\":\"a\\n\"}",
     "\"annotations\":[{\"key\":\"k\",\"value\":\"b\",\"onConflict\":\"Append\"}]",
     "metadata.annotations[k]: \"a\\n\" -> \"a\\n,b\""},
    {"\"labels\":{\"k\":\"a\"},\"annotations\":{" RECORD(
         "\\\"labels\\\":{\\\"k\\\":\\\"a\\\"}") "}",
     "\"match\":{\"podNames\":[\"other\"]}", "metadata.labels[k]: \"a\" -> (none)"},
    {"\"annotations\":{\"k\":\"a,b,c\"," RECORD(
         "\\\"items\\\":{\\\"k\\\":[\\\"b\\\",\\\"c\\\"]}") "}",
     "\"annotations\":[{\"key\":\"k\",\"value\":\"c\",\"onConflict\":\"Append\"}]",
     "metadata.annotations[k]: \"a,b,c\" -> \"a,c\""},
};

static struct text differences_of(struct heavy *heavy, const char *metadata, enum moment moment)
{
    struct result result = heavy_run(heavy, heavy_pod(heavy, metadata, 1, 0), moment);
    AUTO(buffer) all = {0};

    VECTOR_EACH(note, &result_verdict(&result, text_of("p"))->notes)
        VECTOR_EACH(difference, &note->differences)
            difference_describe(&all, difference, SIZE_MAX);
    return arena_copy(&heavy->arena, buffer_text(&all));
}

START_TEST(metadata_has_its_values_only_when_explained)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "p", 0, metadata_cases[_i].policy);
    assert_text_eq(differences_of(&heavy, metadata_cases[_i].metadata, MOMENT_RECONCILE), "");
    heavy.explain = true;
    assert_text_eq(differences_of(&heavy, metadata_cases[_i].metadata, MOMENT_RECONCILE),
                   metadata_cases[_i].difference);
}
END_TEST

START_TEST(an_item_of_a_long_list_is_shown_by_itself)
{
    AUTO(heavy) heavy = {0};
    struct text metadata = arena_printf(&heavy.arena, "\"annotations\":{\"k\":\"%s\"}",
                                        heavy_list(&heavy, 100, "item-#"));

    heavy_add_policy(&heavy, "p", 0,
                     AUDIT "\"annotations\":[{\"key\":\"k\",\"value\":\"b\","
                           "\"onConflict\":\"Append\"}]");
    assert_text_eq(differences_of(&heavy, metadata.data, MOMENT_CREATE),
                   "metadata.annotations[k][b]: (none) -> \"b\"");
}
END_TEST

START_TEST(the_items_of_one_rule_are_one_change)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "p", 0,
                     AUDIT
                     "\"volumeInjections\":[{\"name\":\"v\",\"safeToEvict\":true,\"volumes\":["
                     "{\"name\":\"a\",\"emptyDir\":{}},{\"name\":\"b\",\"emptyDir\":{}}]}]");
    struct result result = heavy_run(&heavy, heavy_pod(&heavy, "", 1, 0), MOMENT_CREATE);
    struct texts warnings = outcome_warnings(&result.outcome, &heavy.arena, MOST_WARNINGS);

    ck_assert_uint_eq(warnings.count, 2);
    ck_assert(text_ends_with(warnings.items[1], text_of("volumes]: (none) -> \"a,b\"")));
}
END_TEST

/* The warnings for one note of an Audit policy, which has the difference `count` times. */
static struct texts warnings_for(struct arena *arena, struct difference difference, size_t count)
{
    struct policy policy = {.audit = true};
    struct verdict verdict = {text_of("p"), .policy = &policy};
    struct note note = {REASON_CHANGED, text_of("overlays[o]"), .detail = text_of("merge it")};
    struct outcome outcome = {.verdicts = {.items = &verdict, .count = 1}};

    while (note.differences.count < count)
        VECTOR_PUSH(arena, &note.differences, difference);
    VECTOR_PUSH(arena, &verdict.notes, note);
    return outcome_warnings(&outcome, arena, MOST_WARNINGS);
}

START_TEST(a_warning_has_no_secret)
{
    AUTO(arena) arena = {0};
    const struct difference variable = {text_of("spec.containers[a].env[K].value"),
                                        text_of("\"old\""), text_of("\"new\""),
                                        .may_be_secret = true};

    assert_text_eq(warnings_for(&arena, variable, 1).items[0],
                   WOULD_CHANGE "overlays[o]: merge it; spec.containers[a].env[K].value: "
                                "(hidden) -> (hidden)");
    const struct difference probe = {text_of("probe"), text_of("{\"exec\":{\"command\":[\"a\"]}}"),
                                     text_of("{\"grpc\":{}}"), .may_be_secret = true};
    assert_text_eq(warnings_for(&arena, probe, 1).items[0],
                   WOULD_CHANGE "overlays[o]: merge it; probe: "
                                "{\"exec\":{\"command\":\"(hidden)\"}} -> {\"grpc\":{}}");
}
END_TEST

START_TEST(long_values_are_shown_where_they_part)
{
    AUTO(arena) arena = {0};
    const struct difference image = {text_of("spec.containers[a].image"),
                                     arena_printf(&arena, "\"%0300d:old\"", 0),
                                     .after = arena_printf(&arena, "\"%0300d:new\"", 0)};
    struct text warning = warnings_for(&arena, image, 1).items[0];

    ck_assert_ptr_nonnull(strstr(warning.data, "0:old\" -> ...0"));
    ck_assert(text_ends_with(warning, text_of("0:new\"")));
}
END_TEST

START_TEST(differences_that_find_no_room_are_counted)
{
    AUTO(arena) arena = {0};
    const struct difference volume = {text_of("spec.volumes[v]"),
                                      .after = arena_printf(&arena, "\"%0*d\"", _i * 40, 0)};
    struct texts warnings = warnings_for(&arena, volume, 1000);
    size_t shown = 0;

    ck_assert_uint_eq(warnings.count, MOST_WARNINGS);
    VECTOR_EACH(warning, &warnings) {
        ck_assert_uint_le(warning->length, LONGEST_WARNING);
        ck_assert(text_starts_with(*warning, text_of(WOULD_CHANGE "overlays[o]: spec.volumes")));
        for (const char *rest = warning->data; (rest = strstr(rest, "(none) -> ")); rest++)
            shown++;
    }
    ck_assert(text_ends_with(warnings.items[MOST_WARNINGS - 1],
                             arena_printf(&arena, " (and %zu more)", 1000 - shown)));
}
END_TEST

START_TEST(audit_policies_crowd_out_no_skip)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policies(&heavy, "audited", 50, AUDIT "\"labels\":[{\"key\":\"@\",\"value\":\"a\"}]");
    heavy_add_policy(&heavy, "last", -100,
                     "\"overlays\":[{\"name\":\"o\",\"container\":{\"volumeMounts\":"
                     "[{\"name\":\"absent\",\"mountPath\":\"/a\"}]}}]");
    struct result result = heavy_run(&heavy, heavy_pod(&heavy, "", 1, 0), MOMENT_CREATE);
    struct texts warnings = outcome_warnings(&result.outcome, &heavy.arena, MOST_WARNINGS);

    ck_assert_uint_eq(warnings.count, MOST_WARNINGS);
    ck_assert(text_ends_with(warnings.items[0], text_of("]: (none) -> \"a\"")));
    ck_assert(text_starts_with(warnings.items[15], text_of("podmutator: policy last: ")));
    ck_assert(text_ends_with(warnings.items[15], text_of(" [35 more left out]")));
}
END_TEST

SUITE(warnings)
{
    tcase_add_loop_test(tests, metadata_has_its_values_only_when_explained, 0,
                        COUNT_OF(metadata_cases));
    tcase_add_test(tests, an_item_of_a_long_list_is_shown_by_itself);
    tcase_add_test(tests, the_items_of_one_rule_are_one_change);
    tcase_add_test(tests, a_warning_has_no_secret);
    tcase_add_test(tests, long_values_are_shown_where_they_part);
    tcase_add_loop_test(tests, differences_that_find_no_room_are_counted, 0, 8);
    tcase_add_test(tests, audit_policies_crowd_out_no_skip);
}
