#include "controller/reconciler/status/findings.h"
#include "base/file.h"
#include "suite.h"

enum {
    PODS = 300
};

static struct arena arena;
static struct memberships *pods[PODS];
static struct findings findings;

static void free_pods(void)
{
    for (size_t i = 0; i < PODS; i++)
        memberships_leave(&pods[i], &pods[i]);
    findings_cleanup(&findings);
    arena_cleanup(&arena);
}

static void find_for(size_t pod, struct finding_subject subject, unsigned finding,
                     struct text message)
{
    struct placement placement = placement_open(&pods[pod], &pods[pod], &arena);

    findings.sets[finding] = findings.sets[finding] ?: NEW(group_set);
    placement_join(&placement, findings.sets[finding],
                   finding_group_name(&arena, finding_subject_key(&arena, subject), message));
    placement_close(&placement);
}

static void find(size_t pod, unsigned finding, struct text message)
{
    struct text name = arena_printf(&arena, "%02zu", pod);

    find_for(pod, (struct finding_subject){text_of("shop"), name, text_of("Pod"), false}, finding,
             message);
}

static void find_stale(size_t pod, size_t namespace, size_t workload, struct text message)
{
    struct finding_subject subject = {arena_printf(&arena, "n%02zu", namespace),
                                      arena_printf(&arena, "w%02zu", workload),
                                      text_of("Deployment"), true};

    find_for(pod, subject, REASON_NEEDS_RECREATION, message);
}

static struct texts choose(void)
{
    return findings_choose(&findings, "tier", &arena);
}

static size_t lines_with(const char *part)
{
    struct texts lines = choose();
    size_t count = 0;

    VECTOR_EACH(line, &lines)
        count += strstr(line->data, part) != NULL;
    return count;
}

START_TEST(every_reason_and_message_gets_a_line_the_most_pressing_first)
{
    for (size_t i = 0; i < 30; i++)
        find(_i ? 29 - i : i, REASON_PENDING, text_of("common"));
    find(26, REASON_VALUE_KEPT, text_of("kept"));
    find(27, REASON_PENDING, text_of("rare"));
    find(28, REASON_NEEDS_RECREATION, text_of("old"));
    find(29, FINDING_FIGHT, text_of("undone"));
    struct texts lines = choose();

    ck_assert_uint_eq(lines.count, 20);
    assert_text_eq(lines.items[0], "Fight: Pod shop/29: undone");
    assert_text_eq(lines.items[1], "NeedsRecreation: Pod shop/28: old");
    assert_text_eq(lines.items[2], "Pending: Pod shop/00: common");
    assert_text_eq(lines.items[3], "Pending: Pod shop/27: rare");
    assert_text_eq(lines.items[18], "Pending: Pod shop/15: common");
    assert_text_eq(lines.items[19],
                   "ValueKept: Pod shop/26: kept [10 more: run podmutator status tier]");
    ck_assert_str_eq(findings_obstacle(&findings), "Fight");
}

START_TEST(a_workloads_pods_share_a_line_that_counts_them)
{
    for (size_t i = 0; i < 4; i++)
        find_stale(i, 0, i / 3, text_of("old"));
    ck_assert_uint_eq(choose().count, 2);
    assert_text_eq(choose().items[0], "NeedsRecreation: Deployment n00/w00 (3 pods): old");
    assert_text_eq(choose().items[1], "NeedsRecreation: Deployment n00/w01 (1 pod): old");
    ck_assert_ptr_null(findings_obstacle(&findings));

    find_stale(3, 0, 0, text_of("old"));
    ck_assert_uint_eq(choose().count, 1);
    assert_text_eq(choose().items[0], "NeedsRecreation: Deployment n00/w00 (4 pods): old");
}

START_TEST(namespaces_share_the_lines_evenly)
{
    for (size_t i = 0; i < PODS; i++)
        find_stale(i, i % 4, _i ? PODS - i : i, text_of("old"));
    for (size_t namespace = 0; namespace < 4; namespace ++)
        ck_assert_uint_eq(lines_with(arena_printf(&arena, " n%02zu/", namespace).data), 5);
}

START_TEST(neither_many_messages_nor_many_namespaces_hide_the_rest)
{
    for (size_t i = 0; i < 100; i++)
        find_stale(i, 0, 0, arena_printf(&arena, "variable %zu", i));
    for (size_t i = 100; i < 160; i++)
        find_stale(i, i - 99, 0, text_of("old"));
    find_stale(160, 60, 1, text_of("rare"));

    ck_assert_uint_eq(lines_with(" n00/"), 1);
    ck_assert_uint_eq(lines_with("n60/w01 (1 pod): rare"), 1);
}

START_TEST(one_workloads_messages_fill_the_lines_that_others_leave)
{
    for (size_t i = 0; i < 30; i++)
        find_stale(i, 0, 0, arena_printf(&arena, "%02zu", 29 - i));
    find_stale(30, 0, 1, text_of("29"));
    struct texts lines = choose();

    ck_assert_uint_eq(lines_with("/w00 "), 19);
    assert_text_eq(lines.items[0], "NeedsRecreation: Deployment n00/w00 (1 pod): 00");
    ck_assert_uint_eq(lines_with("/w01 "), 1);
}

START_TEST(a_users_text_becomes_one_short_line)
{
    struct text hostile = arena_printf(&arena, "a\n\x1b[2J%9000s", "b");
    find_for(0, (struct finding_subject){text_of("shop"), hostile, hostile, true},
             REASON_VALUE_KEPT, hostile);
    struct text line = choose().items[0];

    ck_assert_ptr_null(strpbrk(line.data, "\n\x1b"));
    ck_assert_uint_lt(line.length, 1400);
    ck_assert(text_ends_with(line, text_of("...")));
}

START_TEST(every_reason_is_documented)
{
    AUTO(buffer) page = {0};

    ck_assert(file_read(SOURCE_DIR "/docs/status.md", 1 << 20, &page, NULL));
    for (unsigned finding = REASON_CHANGED + 1; finding < FINDING_COUNT; finding++) {
        struct text row = arena_printf(&arena, "\n| `%s` |", finding_name(finding));
        ck_assert_msg(strstr(buffer_string(&page), row.data), "no row for %s",
                      finding_name(finding));
    }
}

SUITE(findings)
{
    tcase_add_checked_fixture(tests, NULL, free_pods);
    tcase_add_loop_test(tests, every_reason_and_message_gets_a_line_the_most_pressing_first, 0, 2);
    tcase_add_test(tests, a_workloads_pods_share_a_line_that_counts_them);
    tcase_add_loop_test(tests, namespaces_share_the_lines_evenly, 0, 2);
    tcase_add_test(tests, neither_many_messages_nor_many_namespaces_hide_the_rest);
    tcase_add_test(tests, one_workloads_messages_fill_the_lines_that_others_leave);
    tcase_add_test(tests, a_users_text_becomes_one_short_line);
    tcase_add_test(tests, every_reason_is_documented);
}
