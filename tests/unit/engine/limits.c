/* At a size limit, the rule that no longer fits is skipped, and no other. */
#include "engine/heavy.h"
#include "engine/record/record.h"
#include "suite.h"

enum {
    ROOM = 3000, /* for one large value and a small one, with their records */
    LARGE = 1000,
};

/* Whether a policy's change is in the pod, and whether the record names the policy, must agree. */
static bool has_applied(struct heavy *heavy, const struct result *result, const char *policy)
{
    AUTO(buffer) json = {0};
    struct record record = record_read(&heavy->arena, slice_get(result->pod, "metadata"));
    bool is_recorded = record_has_policy(&record, text_of(policy));

    slice_write(&json, result->pod);
    struct text string = arena_printf(&heavy->arena, "\"%s-0\"", policy);
    ck_assert_int_eq(strstr(buffer_string(&json), string.data) != NULL, is_recorded);
    ck_assert_int_eq(verdict_has(result_verdict(result, text_of(policy)), REASON_TOO_LARGE),
                     !is_recorded);
    return is_recorded;
}

/* The policies are "early", "unfit" and "small", in that order. */
static struct slice *assert_only_unfit_is_skipped(struct heavy *heavy, const struct slice *pod,
                                                  const char *refusal)
{
    struct result result = heavy_run(heavy, pod, MOMENT_CREATE);

    ck_assert(has_applied(heavy, &result, "early"));
    ck_assert(!has_applied(heavy, &result, "unfit"));
    ck_assert(has_applied(heavy, &result, "small"));
    assert_text_eq(heavy_refusal(heavy, result_verdict(&result, text_of("unfit"))), refusal);
    ck_assert(!heavy_run(heavy, result.pod, MOMENT_CREATE).outcome.changed);
    return result.pod;
}

/* The record gets an entry for the rule, and one for its volumes. */
static const char volume[] =
    "\"overlays\":[{\"name\":\"o\",\"pod\":{\"volumes\":[{\"name\":\"@-0\",\"emptyDir\":{}}]}}]";

static const char *variable_of(struct heavy *heavy, int length)
{
    return arena_printf(&heavy->arena,
                        "\"overlays\":[{\"name\":\"o\",\"container\":"
                        "{\"env\":[{\"name\":\"@-0\",\"value\":\"%0*d\"}]}}]",
                        length, 0)
        .data;
}

static const char *annotation_of(struct heavy *heavy, int length)
{
    return arena_printf(&heavy->arena, "\"annotations\":[{\"key\":\"@-0\",\"value\":\"%0*d\"}]",
                        length, 0)
        .data;
}

START_TEST(the_record_takes_1024_entries)
{
    AUTO(heavy) heavy = {0};
    const struct slice *pod =
        heavy_pod(&heavy, heavy_recorded_labels(&heavy, RECORD_MOST_ENTRIES - 3), 1, 0);

    heavy_add_policy(&heavy, "early", 3, volume);
    heavy_add_policy(&heavy, "unfit", 2, volume);
    heavy_add_policy(&heavy, "small", 1, variable_of(&heavy, 1));
    pod = assert_only_unfit_is_skipped(&heavy, pod, "overlays[o]: " FULL_RECORD);
    ck_assert_uint_eq(record_read(&heavy.arena, slice_get(pod, "metadata")).count,
                      RECORD_MOST_ENTRIES);
}
END_TEST

static size_t annotation_bytes(const struct slice *pod)
{
    size_t bytes = 0;

    SLICE_EACH(annotation, slice_at(pod, "metadata.annotations"))
        bytes += annotation->key.length + annotation->string.length;
    return bytes;
}

START_TEST(the_annotations_take_256_kib)
{
    AUTO(heavy) heavy = {0};
    const struct slice *pod = heavy_pod(&heavy, heavy_annotations(&heavy, ROOM), 1, 0);

    heavy_add_policy(&heavy, "early", 3, annotation_of(&heavy, LARGE));
    heavy_add_policy(&heavy, "unfit", 2, annotation_of(&heavy, LARGE));
    heavy_add_policy(&heavy, "small", 1, annotation_of(&heavy, 1));
    pod = assert_only_unfit_is_skipped(&heavy, pod, "annotations[unfit-0]: " FULL_ANNOTATIONS);
    ck_assert_uint_le(annotation_bytes(pod), MOST_ANNOTATION_BYTES);
}
END_TEST

START_TEST(the_annotations_are_measured_to_the_byte)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "p", 0, "\"annotations\":[{\"key\":\"@-0\",\"value\":\"\\\"\\n\"}]");
    int needed =
        (int)annotation_bytes(heavy_run(&heavy, heavy_pod(&heavy, "", 1, 0), MOMENT_CREATE).pod);
    for (int room = needed - 1; room <= needed; room++) {
        const struct slice *pod = heavy_pod(&heavy, heavy_annotations(&heavy, room), 1, 0);
        struct result result = heavy_run(&heavy, pod, MOMENT_CREATE);
        ck_assert_int_eq(has_applied(&heavy, &result, "p"), room == needed);
    }
}
END_TEST

START_TEST(the_object_takes_one_and_a_half_mib)
{
    AUTO(heavy) heavy = {0};
    AUTO(buffer) json = {0};
    int padding =
        MOST_OBJECT_BYTES - ROOM - (int)heavy_pod(&heavy, "\"uid\":\"\"", 1, 0)->raw.length;
    const struct slice *pod =
        heavy_pod(&heavy, arena_printf(&heavy.arena, "\"uid\":\"%*s\"", padding, "").data, 1, 0);

    heavy_add_policy(&heavy, "early", 3, variable_of(&heavy, 2 * LARGE));
    heavy_add_policy(&heavy, "unfit", 2, variable_of(&heavy, LARGE));
    heavy_add_policy(&heavy, "small", 1, variable_of(&heavy, 1));
    slice_write(&json, assert_only_unfit_is_skipped(&heavy, pod, "overlays[o]: " FULL_OBJECT));
    ck_assert_uint_le(json.length, MOST_OBJECT_BYTES);
}
END_TEST

/* A label that goes first would take whatever room the volume had left for its annotation. */
static bool gets_evictable_volume(const char *(*metadata)(struct heavy *, int), int size)
{
    AUTO(heavy) heavy = {0};
    const struct slice *pod = heavy_pod(&heavy, metadata(&heavy, size), 1, 0);

    heavy_add_policy(&heavy, "label", 1, "\"labels\":[{\"key\":\"@-0\",\"value\":\"set\"}]");
    heavy_add_policy(&heavy, "volume", 0,
                     "\"volumeInjections\":[{\"name\":\"v\",\"safeToEvict\":true,"
                     "\"volumes\":[{\"name\":\"@-0\",\"emptyDir\":{}}]}]");
    struct result result = heavy_run(&heavy, pod, MOMENT_CREATE);
    bool applied = has_applied(&heavy, &result, "volume");

    ck_assert_int_eq(
        slice_get(slice_at(result.pod, "metadata.annotations"), SAFE_TO_EVICT_ANNOTATION) != NULL,
        applied);
    ck_assert_uint_le(annotation_bytes(result.pod), MOST_ANNOTATION_BYTES);
    ck_assert(!heavy_run(&heavy, result.pod, MOMENT_CREATE).outcome.changed);
    return applied;
}

START_TEST(a_volume_is_made_safe_to_evict_or_is_left_out)
{
    bool applied = false;

    for (int room = 0; room < 700; room += 13)
        applied = gets_evictable_volume(heavy_annotations, room);
    ck_assert(applied);
    /* The rule, its volumes and the annotation's item are an entry each. */
    for (int room = 0; room < 6; room++)
        ck_assert_int_eq(gets_evictable_volume(heavy_recorded_labels, RECORD_MOST_ENTRIES - room),
                         room >= 3);
}
END_TEST

static const char *limits_for(struct heavy *heavy, const char *container, int count)
{
    return arena_printf(&heavy->arena,
                        "\"overlays\":[{\"name\":\"o\",\"containerSelector\":{\"names\":[\"%s\"]},"
                        "\"container\":{\"resources\":{\"limits\":{%s}}}}]",
                        container, heavy_list(heavy, count, "\"@-#\":\"1\""))
        .data;
}

START_TEST(the_resources_of_every_container_count)
{
    AUTO(heavy) heavy = {0};
    struct text pod = arena_printf(&heavy.arena,
                                   "{\"spec\":{\"containers\":[{\"name\":\"small\"},"
                                   "{\"name\":\"large\",\"resources\":{\"limits\":{%s}}}]}}",
                                   heavy_list(&heavy, 4096 - 100, "\"example.com/#\":\"1\""));

    heavy_add_policy(&heavy, "early", 3, limits_for(&heavy, "small", 60));
    heavy_add_policy(&heavy, "unfit", 2, limits_for(&heavy, "small", 41));
    heavy_add_policy(&heavy, "small", 1, limits_for(&heavy, "small", 40));
    assert_only_unfit_is_skipped(
        &heavy, slice_constant(&heavy.arena, pod.data),
        "overlays[o]: the pod has more than 4096 requests, limits, resource claims and devices");
}
END_TEST

static const char *variables_for_all(struct heavy *heavy, int count)
{
    return arena_printf(&heavy->arena,
                        "\"overlays\":[{\"name\":\"o\",\"container\":{\"env\":[%s]}}]",
                        heavy_list(heavy, count, "{\"name\":\"@-#\",\"value\":\"1\"}"))
        .data;
}

static const struct slice *footprint_of(struct heavy *heavy, const struct result *result,
                                        const char *policy)
{
    struct record record = record_read(&heavy->arena, slice_get(result->pod, "metadata"));

    ck_assert(has_applied(heavy, result, policy));
    return slice_get(slice_get(slice_get(record.root, "policies"), policy), "gave");
}

/* Two rules with too many places use up the work that may go into listing them. */
START_TEST(a_rules_places_are_listed_whole_or_not_at_all)
{
    AUTO(heavy) heavy = {0};
    const struct slice *pod = heavy_pod(&heavy, "", 100, 0);

    heavy_add_policy(&heavy, "wide", 2, variables_for_all(&heavy, 41));
    heavy_add_policy(&heavy, "small", 0, variables_for_all(&heavy, 1));
    struct result result = heavy_run(&heavy, pod, MOMENT_CREATE);
    ck_assert_ptr_null(footprint_of(&heavy, &result, "wide"));
    const struct slice *groups = slice_first(footprint_of(&heavy, &result, "small"));
    ck_assert_uint_eq(slice_count(groups), 1);
    ck_assert(text_ends_with(slice_first(groups)->key, text_of(",app-99]")));

    heavy_add_policy(&heavy, "second", 1, variables_for_all(&heavy, 41));
    result = heavy_run(&heavy, pod, MOMENT_CREATE);
    ck_assert_ptr_null(footprint_of(&heavy, &result, "second"));
    ck_assert_ptr_null(footprint_of(&heavy, &result, "small"));
    ck_assert(!heavy_run(&heavy, result.pod, MOMENT_CREATE).outcome.changed);
}
END_TEST

SUITE(engine_limits)
{
    tcase_add_test(tests, a_rules_places_are_listed_whole_or_not_at_all);
    tcase_add_test(tests, the_record_takes_1024_entries);
    tcase_add_test(tests, the_annotations_take_256_kib);
    tcase_add_test(tests, the_annotations_are_measured_to_the_byte);
    tcase_add_test(tests, the_object_takes_one_and_a_half_mib);
    tcase_add_test(tests, a_volume_is_made_safe_to_evict_or_is_left_out);
    tcase_add_test(tests, the_resources_of_every_container_count);
}
