#include "suite.h"

#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *glob, *text;
    bool matches;
} globs[] = {
    {"team-*", "team-a", true},
    {"team-*", "team-", true},
    {"team-*", "team", false},
    {"*", "", true},
    {"r.io/*:1", "r.io/a/b:1", true},
    {"a*b*c", "abbbcbc", true},
    {"a*b", "ab-", false},
    {"a?", "ab", false},
    {"", "a", false},
    {"*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
};

START_TEST(globs_know_only_the_star)
{
    ck_assert_int_eq(text_matches_glob(text_of(globs[_i].text), text_of(globs[_i].glob)),
                     globs[_i].matches);
}

START_TEST(lists_are_compared_by_whole_item)
{
    ck_assert(text_list_contains(text_of("a, b ,c"), text_of("b")));
    ck_assert(!text_list_contains(text_of("ab,bc"), text_of("b")));
    ck_assert(!text_list_contains(NO_TEXT, text_of("")));
}

START_TEST(integers_do_not_overflow)
{
    int64_t value = 0;

    ck_assert(text_to_integer(text_of("-9223372036854775808"), &value));
    ck_assert(value == INT64_MIN);
    ck_assert(!text_to_integer(text_of("9223372036854775808"), &value));
    ck_assert(!text_to_integer(text_of("-"), &value));
    ck_assert(!text_to_integer(text_of("1.0"), &value));
}

START_TEST(the_fingerprint_is_fnv_1a)
{
    ck_assert_uint_eq(text_fingerprint(text_of("foobar")), 0x85944171f73967e8);
}

START_TEST(truncation_keeps_characters_whole)
{
    assert_text_eq(text_truncate(text_of("a\xC3\xA9z"), 2), "a");
}

START_TEST(splitting_keeps_empty_fields)
{
    struct text rest = text_of(":a:"), field;

    for (int i = 0; i < 3; i++) {
        ck_assert(text_split(&rest, ':', &field));
        assert_text_eq(field, i == 1 ? "a" : "");
    }
    ck_assert(!text_split(&rest, ':', &field));
}

START_TEST(a_set_of_bytes_never_has_the_terminator)
{
    struct text rest = text_of("abba-c");

    ck_assert(text_is(take_any_of(&rest, "ab"), "abba") && text_is(rest, "-c"));
    ck_assert(!take_any_of(&rest, "ab").length && text_is(rest, "-c"));
    ck_assert(text_is_made_of(rest, "c-") && !text_is_made_of(rest, "-"));
    ck_assert(!text_is_made_of((struct text){"a\0a", 3}, "a"));
    ck_assert(!text_is_made_of(NO_TEXT, "a"));
}

START_TEST(order_is_by_unsigned_bytes_and_then_length)
{
    ck_assert_int_lt(text_compare(text_of("z"), text_of("\xC3\xA9")), 0);
    ck_assert_int_gt(text_compare(text_of("ab"), text_of("a")), 0);
    ck_assert_int_eq(text_compare(NO_TEXT, text_of("")), 0);
}

SUITE(text)
{
    tcase_add_loop_test(tests, globs_know_only_the_star, 0, COUNT_OF(globs));
    tcase_add_test(tests, lists_are_compared_by_whole_item);
    tcase_add_test(tests, integers_do_not_overflow);
    tcase_add_test(tests, the_fingerprint_is_fnv_1a);
    tcase_add_test(tests, truncation_keeps_characters_whole);
    tcase_add_test(tests, splitting_keeps_empty_fields);
    tcase_add_test(tests, a_set_of_bytes_never_has_the_terminator);
    tcase_add_test(tests, order_is_by_unsigned_bytes_and_then_length);
}
