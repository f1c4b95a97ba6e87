#include "kube/version.h"
#include "script.h"
#include "suite.h"

static const struct {
    const char *reply;
    int minor;
} replies[] = {
    {"{\"major\":\"1\",\"minor\":\"34\"}", 34},
    {"{\"minor\":\"34+\",\"gitVersion\":\"v1.34.1-eks-1\"}", 34},
    {"{\"minor\":\"35\",\"emulationMinor\":\"33\"}", 33},
    {"{\"minor\":\"35\",\"emulationMinor\":\"\"}", 35},
    {"{\"minor\":\"\",\"gitVersion\":\"v1.31.2+k3s1\"}", 31},
    {"{\"minor\":\"\",\"gitVersion\":\"v0.0.0-master\"}", 0},
    {"{\"minor\":\"99999999999\"}", 0},
    {"{\"minor\":\"-3\"}", 0},
    {"{\"minor\":34}", 0},
    {"[]", 0},
    {"not JSON", 0},
};

START_TEST(reads_the_minor_release)
{
    AUTO(arena) arena = {0};

    ck_assert_int_eq(version_minor(slice_parse(&arena, text_of(replies[_i].reply), NULL)),
                     replies[_i].minor);
}
END_TEST

static void count(void *changes, bool is_new)
{
    *(int *)changes += is_new;
}

START_TEST(follows_an_upgrade_and_keeps_its_answer_through_a_failure)
{
    int changes = 0;

    SCRIPT_REPLY(403);
    SCRIPT_REPLY(200, .body = "{\"minor\":\"34\"}");
    SCRIPT_REPLY(403);
    SCRIPT_REPLY(200, .body = "{\"minor\":\"35\"}");
    struct version_tracker *tracker = version_tracker_start(script.client, count, &changes);
    ck_assert(version_tracker_awaited(tracker));
    script_expect(0, "GET /version ");
    RUN_UNTIL(!version_tracker_awaited(tracker));
    ck_assert_int_eq(version_tracker_minor(tracker), 0);
    ck_assert(!version_tracker_settled(tracker));
    RUN_UNTIL(changes == 1);
    version_tracker_refresh(tracker);
    script_expect(3, "GET /version ");
    ck_assert_int_eq(version_tracker_minor(tracker), 34);
    ck_assert(version_tracker_settled(tracker));
    RUN_UNTIL(changes == 2);
    ck_assert_int_eq(version_tracker_minor(tracker), 35);
    version_tracker_free(tracker);
}
END_TEST

SUITE(version)
{
    tcase_add_checked_fixture(tests, script_set_up, script_tear_down);
    tcase_add_loop_test(tests, reads_the_minor_release, 0, COUNT_OF(replies));
    tcase_add_test(tests, follows_an_upgrade_and_keeps_its_answer_through_a_failure);
}
