/* A pod's texts may be of any length until the API server has validated it, which comes later. */
#include "base/escape.h"
#include "engine/budget.h"
#include "engine/heavy.h"
#include "engine/record/record.h"
#include "suite.h"

enum {
    LONG_TEXT = 200 * 1000,
    POLICIES_IN_A_MODE = 60,
    /* A copy for each policy of one mode would be 12 MB. */
    MOST_BYTES = 9 * 1000 * 1000,
};

#define APP "\"containers\":[{\"name\":\"app\",\"image\":\"app:1\"}]"
#define OVERWRITING "\"overlays\":[{\"name\":\"o\",\"onConflict\":\"Overwrite\",\"container\":"
#define CHECKED                                                                            \
    OVERWRITING "{\"securityContext\":{\"seccompProfile\":{\"type\":\"RuntimeDefault\"}}," \
                "\"ports\":[{\"containerPort\":1}],\"resources\":{\"limits\":{\"@.com/r\":1}}}}]"
#define BY_DRIVER \
    "\"schedulerRules\":[{\"name\":\"s\",\"schedulerName\":\"s\",\"storageDrivers\":[\"a.com\"]}]"

/* In a pod's members, `~` stands for the long text. It ends in a quote, which needs escaping. */
static const struct {
    const char *metadata, *spec, *policy;
} cases[] = {
    {"", "\"containers\":[{\"name\":\"~\"}]", CHECKED},
    {"", "\"containers\":[{\"name\":\"~\"}]",
     OVERWRITING "{\"env\":[{\"name\":\"V\",\"value\":\"@\"}]}}]"},
    {"", "\"containers\":[{\"name\":\"~\",\"image\":\"app:1\"}]",
     OVERWRITING "{\"image\":\"@\"}}]"},
    {"", "\"containers\":[{\"name\":\"app\",\"image\":\"~\"}]", OVERWRITING "{\"image\":\"@\"}}]"},
    {"",
     "\"containers\":[{\"name\":\"~\",\"volumeMounts\":[{\"name\":\"v\",\"mountPath\":\"/m\"}]}]",
     "\"volumeInjections\":[{\"name\":\"v\",\"volumes\":[{\"name\":\"@\"}],"
     "\"volumeMounts\":[{\"name\":\"@\",\"mountPath\":\"/m\"}]}]"},
    {"", APP ",\"volumes\":[{\"name\":\"v\",\"persistentVolumeClaim\":{\"claimName\":\"~\"}}]",
     BY_DRIVER},
    {"", APP ",\"volumes\":[{\"name\":\"~\",\"ephemeral\":{}}]", BY_DRIVER},
    {"", APP ",\"volumes\":[{\"name\":\"v\",\"csi\":{\"driver\":\"~\"}}]", BY_DRIVER},
    {"", APP ",\"schedulerName\":\"~\"",
     "\"schedulerRules\":[{\"name\":\"s\",\"schedulerName\":\"s\"}]"},
    {"\"annotations\":{\"k\":\"~\"}", APP,
     "\"annotations\":[{\"key\":\"k\",\"value\":\"@\",\"onConflict\":\"Overwrite\"}]"},
    {"\"annotations\":{\"k\":\"~\"}", APP,
     "\"match\":{\"annotationSelector\":{\"matchLabels\":{\"k\":\"@\"}}}"},
    {"\"name\":\"~\"", APP, "\"match\":{\"podNames\":[\"@\"]}"},
};

static struct slice *pod_with_long_text(struct heavy *heavy, const char *metadata, const char *spec)
{
    struct text rest =
        arena_printf(&heavy->arena, "{\"metadata\":{%s},\"spec\":{%s}}", metadata, spec);
    struct text before;

    text_split(&rest, '~', &before);
    return slice_parse(&heavy->arena,
                       arena_printf(&heavy->arena, "%.*s%0*d\\\"%.*s", TEXT_ARGS(before), LONG_TEXT,
                                    1, TEXT_ARGS(rest)),
                       NULL);
}

static void add_in_both_modes(struct heavy *heavy, const char *members)
{
    heavy_add_policies(heavy, "audited", POLICIES_IN_A_MODE,
                       arena_printf(&heavy->arena, "\"mode\":\"Audit\",%s", members).data);
    heavy_add_policies(heavy, "heavy", POLICIES_IN_A_MODE, members);
}

START_TEST(a_long_text_is_not_copied_for_each_policy)
{
    AUTO(heavy) heavy = {.explain = true};
    const struct slice *pod = pod_with_long_text(&heavy, cases[_i].metadata, cases[_i].spec);

    add_in_both_modes(&heavy, cases[_i].policy);
    size_t before = arena_size(&heavy.arena);
    struct result result = heavy_run(&heavy, pod, MOMENT_CREATE);

    ck_assert_uint_eq(result.outcome.verdicts.count, 2 * (size_t)POLICIES_IN_A_MODE);
    ck_assert_uint_le(arena_size(&heavy.arena) - before, MOST_BYTES);
}
END_TEST

START_TEST(a_long_quantity_is_charged_each_time_that_it_is_read)
{
    AUTO(heavy) heavy = {0};
    struct text spec =
        arena_printf(&heavy.arena, "\"resources\":{\"limits\":{\"cpu\":\"~\"}},\"containers\":[%s]",
                     heavy_list(&heavy, 100, "{\"name\":\"app-#\"}"));

    heavy_add_policy(&heavy, "p", 0, CHECKED);
    struct result result =
        heavy_run(&heavy, pod_with_long_text(&heavy, "", spec.data), MOMENT_CREATE);

    assert_text_eq(heavy_refusal(&heavy, result_verdict(&result, text_of("p"))),
                   "overlays[o]: " OVER_BUDGET);
}
END_TEST

START_TEST(a_long_list_of_opt_outs_costs_no_policy_its_turn)
{
    AUTO(heavy) heavy = {0};
    struct text opt_outs = arena_printf(&heavy.arena, "\"annotations\":{\"%s\":\"~, %s\"}",
                                        SKIP_ANNOTATION, heavy_name(&heavy, "heavy", 0).data);

    heavy_add_policies(&heavy, "heavy", POLICIES_IN_A_MODE,
                       "\"match\":{\"allowOptOut\":true},"
                       "\"labels\":[{\"key\":\"@\",\"value\":\"set\"}]");
    struct result result =
        heavy_run(&heavy, pod_with_long_text(&heavy, opt_outs.data, APP), MOMENT_CREATE);

    ck_assert_uint_eq(slice_count(slice_at(result.pod, "metadata.labels")), POLICIES_IN_A_MODE - 1);
}
END_TEST

START_TEST(a_forged_path_costs_nothing_for_its_depth)
{
    AUTO(heavy) heavy = {0};
    struct text record =
        arena_printf(&heavy.arena,
                     "{\"v\":1,\"policies\":{\"p\":{\"rules\":{\"overlays[o]\":\"0\"},\"gave\":"
                     "{\"overlays[o]\":{\"containers[%s]\":{\"%s\":\"added\"}}}}}}",
                     heavy_list(&heavy, 3000, "#"), heavy_list(&heavy, 120, "..."));
    AUTO(buffer) metadata = {0};

    buffer_add(&metadata, "\"annotations\":{\"" RECORD_ANNOTATION "\":");
    escape_json(&metadata, record);
    buffer_add_byte(&metadata, '}');
    struct result result =
        heavy_run(&heavy, heavy_pod(&heavy, buffer_string(&metadata), 1, 0), MOMENT_RECONCILE);

    ck_assert(verdict_has(result_verdict(&result, text_of("p")), REASON_LEFTOVER));
    ck_assert_uint_le(arena_size(&heavy.arena), MOST_BYTES);
}
END_TEST

SUITE(long_texts)
{
    tcase_add_test(tests, a_forged_path_costs_nothing_for_its_depth);
    tcase_add_loop_test(tests, a_long_text_is_not_copied_for_each_policy, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_long_quantity_is_charged_each_time_that_it_is_read);
    tcase_add_test(tests, a_long_list_of_opt_outs_costs_no_policy_its_turn);
}
