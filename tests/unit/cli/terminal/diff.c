#include "suite.h"

#include "cli/terminal/diff.h"

static const struct {
    const char *before, *after, *expected;
} examples[] = {
    {"a\nb\n", "a\nb\n", ""},
    {"", "a\n", "@@ -0,0 +1,1 @@\n+a\n"},
    {"a\nb\nc\n", "a\nx\nc\n", "@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n"},
    {"a\nb\nc\n", "b\nc\nd\n", "@@ -1,3 +1,3 @@\n-a\n b\n c\n+d\n"},
    {"1\n2\n3\n4\n5\n6\n7\n8\n", "x\n1\n2\n3\n4\n5\n6\n7\n8\ny\n",
     "@@ -1,3 +1,4 @@\n+x\n 1\n 2\n 3\n@@ -6,3 +7,4 @@\n 6\n 7\n 8\n+y\n"},
};

START_TEST(hunks_are_unified)
{
    AUTO(buffer) out = {0};

    diff_write(&out, text_of(examples[_i].before), text_of(examples[_i].after));
    ck_assert_str_eq(buffer_string(&out), examples[_i].expected);
}
END_TEST

START_TEST(a_huge_change_is_shown_as_replaced)
{
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    AUTO(buffer) out = {0};

    /* The square of this is 0 in a size_t of 32 bits. */
    for (int i = 0; i < 65536; i++) {
        buffer_printf(&before, "%d\n", i);
        buffer_printf(&after, "%d\n", i + 1);
    }
    diff_write(&out, buffer_text(&before), buffer_text(&after));
    ck_assert(text_starts_with(buffer_text(&out), text_of("@@ -1,65536 +1,65536 @@\n-0\n-1\n")));
    ck_assert(text_ends_with(buffer_text(&out), text_of("+65535\n+65536\n")));
}
END_TEST

SUITE(diff)
{
    tcase_add_loop_test(tests, hunks_are_unified, 0, COUNT_OF(examples));
    tcase_add_test(tests, a_huge_change_is_shown_as_replaced);
}
