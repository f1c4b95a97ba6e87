#include "suite.h"

#include "base/escape.h"

static const struct {
    void (*escape)(struct buffer *, struct text);
    const char *input, *output;
} escapes[] = {
    {escape_json, "a\"\\\n\x01\xC3\xA9\xFF", "\"a\\\"\\\\\\n\\u0001\xC3\xA9\xEF\xBF\xBD\""},
    {escape_json, "\xED\xA0", "\"\xEF\xBF\xBD\xEF\xBF\xBD\""},
    {escape_json_pointer, "a.io/b~\"", "a.io~1b~0\\\""},
    {escape_url, "a.b/c?d=\xC3\xA9", "a.b%2Fc%3Fd%3D%C3%A9"},
    {escape_url, "..", "%2E%2E"},
    {escape_line, "a\n\x1B[0m\xC2\x9B\xC3\xA9", "a\\x0a\\x1b[0m\\xc2\\x9b\xC3\xA9"},
    {escape_xml, "<a b='&\">]]>", "&lt;a b=&apos;&amp;&quot;&gt;]]&gt;"},
    {escape_xml, "\x01\n\xFF\xC3\xA9\xEF\xBF\xBF", "\\x01\\x0a\\xff\xC3\xA9\xEF\xBF\xBD"},
    {escape_metric_label, "a\"\\\n", "\"a\\\"\\\\\\n\""},
    {base64_encode, "ab", "YWI="},
};

START_TEST(escapers_leave_nothing_special)
{
    AUTO(buffer) out = {0};

    escapes[_i].escape(&out, text_of(escapes[_i].input));
    ck_assert_str_eq(buffer_string(&out), escapes[_i].output);
}

START_TEST(base64_is_decoded_strictly)
{
    AUTO(buffer) out = {0};

    ck_assert(base64_decode(&out, text_of("YWJj\nZA==\n")));
    assert_text_eq(buffer_text(&out), "abcd");
    ck_assert(!base64_decode(&out, text_of("YW=j")));
    ck_assert(!base64_decode(&out, text_of("YWJ")));
    ck_assert(!base64_decode(&out, text_of("YW!j")));
}

SUITE(escape)
{
    tcase_add_loop_test(tests, escapers_leave_nothing_special, 0, COUNT_OF(escapes));
    tcase_add_test(tests, base64_is_decoded_strictly);
}
