#include "pod/pod.h"

#include "base/names.h"
#include "pod/containers.h"
#include "pod/parsed.h"
#include "pod/workloads.h"

START_TEST(a_sidecar_is_an_init_container_that_lasts)
{
    AUTO(arena) arena = {0};
    const struct slice *spec =
        parsed(&arena, "{initContainers: [{}, {restartPolicy: Always}], containers: [{}]}");
    const struct slice *init = slice_first(slice_get(spec, container_lists[0]));
    const struct slice *regular = slice_first(slice_get(spec, container_lists[1]));

    ck_assert(container_is_init(init) && runs_to_completion(init));
    ck_assert(container_is_init(init->next) && !runs_to_completion(init->next));
    ck_assert(!container_is_init(regular) && !runs_to_completion(regular));
}
END_TEST

START_TEST(each_kind_of_workload_has_its_template_and_controller)
{
    AUTO(arena) arena = {0};
    const struct slice *both =
        parsed(&arena, "spec: {template: near, jobTemplate: {spec: {template: far}}}");

    ck_assert_uint_eq(workload_kind_named(text_of("CronJob")), WORKLOAD_CRON_JOB);
    ck_assert_uint_eq(workload_kind_named(text_of("ReplicaSet")), 0);
    assert_text_eq(slice_string(workload_template(both, WORKLOAD_CRON_JOB)), "far");
    assert_text_eq(slice_string(workload_template(both, WORKLOAD_JOB)), "near");
    ck_assert_str_eq(workload_pods_controller(WORKLOAD_DEPLOYMENT), "ReplicaSet");
    ck_assert_str_eq(workload_pods_controller(WORKLOAD_CRON_JOB), "Job");
}
END_TEST

/* match.volumeTypes is read as the bits of an unsigned, which a newer schema could outgrow. */
START_TEST(volume_types_are_the_sources_and_fit_in_a_set)
{
    AUTO(arena) arena = {0};
    const char *const *types = volume_types(&arena);
    size_t count = 0;

    while (types[count])
        count++;
    ck_assert_uint_le(count, 32);
    ck_assert_int_ge(name_index(types, text_of("hostPath")), 0);
    ck_assert_int_lt(name_index(types, text_of("name")), 0);
}
END_TEST

SUITE(pod)
{
    tcase_add_test(tests, a_sidecar_is_an_init_container_that_lasts);
    tcase_add_test(tests, each_kind_of_workload_has_its_template_and_controller);
    tcase_add_test(tests, volume_types_are_the_sources_and_fit_in_a_set);
}
