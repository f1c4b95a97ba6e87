#include "json/written.h"

#include "json/draft.h"

static const char *const malformed[] = {
    "",  "{",   "[1,]", "{\"a\":}", "{'a':1}",   "NaN",     "01",   "1.",
    "-", "tru", "1 2",  "\"a\nb\"", "\"\\u12\"", "\"\\x\"", "\"\\", "{\"a\" 1}",
};

START_TEST(malformed_text_is_refused)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;

    ck_assert_ptr_null(slice_parse(&arena, text_of(malformed[_i]), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "bad JSON at byte"));
}
END_TEST

START_TEST(values_are_found_and_decoded)
{
    AUTO(arena) arena = {0};
    struct slice *root =
        parsed(&arena, " {\"a\":{\"b\":1,\"\\u0062\":-7},\"n\":null,\"t\":true,"
                       "\"s\":\"a long enough string \\\"\\u00e9\\ud83d\\ude00\\ud83d!\"} ");

    ck_assert_int_eq(slice_integer(slice_at(root, "a.b"), 0), -7);
    assert_text_eq(slice_get_string(root, "s"),
                   "a long enough string \"\xC3\xA9\xF0\x9F\x98\x80\xEF\xBF\xBD!");
    ck_assert(slice_is_true(slice_get(root, "t")));
    ck_assert_ptr_null(slice_get(root, "n"));
    ck_assert_ptr_null(slice_at(root, "s.x.y"));
}
END_TEST

static const char FIELD_SET[] =
    "{\"fieldsV1\":{\"f:a\":{\".\":{},\"k:{\\\"name\\\":1}\":{}}},\"b\":[1]}";

START_TEST(a_field_set_is_left_as_text)
{
    AUTO(arena) arena = {0};
    struct slice *root = slice_parse_but_field_sets(&arena, text_of(FIELD_SET), NULL);
    const struct slice *whole = slice_get(parsed(&arena, FIELD_SET), "fieldsV1");

    ck_assert_uint_eq(slice_count(slice_get(root, "fieldsV1")), 0);
    ck_assert(text_equal(slice_get(root, "fieldsV1")->raw, whole->raw));
    ck_assert_uint_eq(slice_count(slice_get(root, "b")), 1);
}
END_TEST

START_TEST(a_field_set_is_checked_like_any_other_value)
{
    for (size_t length = 1; length < sizeof(FIELD_SET); length++) {
        for (const char *byte = "{}[]\",:\\ \nx1"; *byte; byte++) {
            AUTO(arena) arena = {0};
            AUTO_FREE char *json = memcpy(xmalloc(length), FIELD_SET, length);
            json[_i % length] = *byte;
            const struct text text = {json, length};
            ck_assert_int_eq(!slice_parse_but_field_sets(&arena, text, NULL),
                             !slice_parse(&arena, text, NULL));
        }
    }
}
END_TEST

START_TEST(a_pair_is_decoded_whatever_its_low_bits)
{
    AUTO(arena) arena = {0};

    assert_text_eq(slice_string(parsed(&arena, "\"\\ud837\\udd83\"")), "\xF0\x9D\xB6\x83");
}
END_TEST

START_TEST(nesting_and_values_are_limited)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) deep = {0};
    AUTO(buffer) wide = {0};
    AUTO(error) *error = NULL;

    for (int i = 0; i < SLICE_MOST_VALUES; i++) {
        buffer_add(&deep, "[");
        buffer_add(&wide, i ? "{}," : "[");
    }
    buffer_add(&wide, "{}]");
    ck_assert_ptr_null(slice_parse(&arena, buffer_text(&deep), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "byte 201: nested more than 200 deep"));
    ck_assert_ptr_null(slice_parse(&arena, buffer_text(&wide), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "more than 500000 values"));
}
END_TEST

START_TEST(equality_ignores_order_spelling_and_nulls)
{
    AUTO(arena) arena = {0};
    struct slice *value = parsed(&arena, "{\"b\": [1, {}], \"c\": null, \"a\": \"\\u0078\"}");

    ck_assert(slice_equal(value, parsed(&arena, "{\"a\":\"x\",\"b\":[1,{}]}")));
    ck_assert(!slice_equal(value, parsed(&arena, "{\"a\":\"x\",\"b\":[1]}")));
    ck_assert(!slice_equal(value, parsed(&arena, "{\"a\":\"x\",\"d\":[1,{}]}")));
    assert_written(slice_write_canonical, value, "{\"a\":\"x\",\"b\":[1,{}]}");
}
END_TEST

/* {"k0":0,"k1":1 and so on, and then `more`. */
static struct slice *numbered_object(struct arena *arena, int count, const char *more)
{
    AUTO(buffer) json = {0};

    for (int i = 0; i < count; i++)
        buffer_printf(&json, "%s\"k%d\":%d", i ? "," : "{", i, i);
    return parsed(arena, arena_printf(arena, "%s%s}", buffer_string(&json), more).data);
}

static int64_t member_numbered(const struct slice *object, int number)
{
    AUTO_FREE char *key = xasprintf("k%d", number);

    return slice_integer(slice_get(object, key), -1);
}

static const int object_sizes[] = {SLICE_MOST_UNINDEXED - 1, SLICE_MOST_UNINDEXED,
                                   SLICE_MOST_UNINDEXED + 1, 500};

START_TEST(a_large_object_and_its_copies_read_as_a_small_one)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    int size = object_sizes[_i];
    const struct slice *object = numbered_object(&arena, size - 1, ",\"k\\u0030\":7");
    const struct slice *forms[] = {object, slice_copy(&arena, object),
                                   draft_append(&draft, parsed(&arena, "[]"), object)};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        ck_assert_int_eq(forms[i]->index != NULL, size > SLICE_MOST_UNINDEXED);
        ck_assert_ptr_eq(slice_get(forms[i], "k0"), forms[i]->last);
        for (int number = 1; number < size - 1; number++)
            ck_assert_int_eq(member_numbered(forms[i], number), number);
        ck_assert_int_eq(member_numbered(forms[i], size), -1);
    }
}
END_TEST

START_TEST(an_objects_index_follows_edits_and_their_rollback)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    int size = object_sizes[_i];
    struct slice *object = numbered_object(&arena, size, "");
    const struct slice *larger = numbered_object(&arena, size + 3, "");

    draft_remove(&draft, object, text_of("k1"));
    size_t mark = draft_mark(&draft);
    for (int round = 0; round < 2; round++) {
        SLICE_EACH(member, larger)
            draft_put(&draft, object, member->key, member);
        ck_assert_ptr_nonnull(object->index);
        ck_assert(slice_equal(object, larger));
        draft_rollback(&draft, mark);
        ck_assert_int_eq(member_numbered(object, 1), -1);
        ck_assert_int_eq(member_numbered(object, size - 1), size - 1);
        ck_assert_int_eq(member_numbered(object, size + 2), -1);
        ck_assert_uint_eq(slice_count(object), size - 1);
    }
    draft_rollback(&draft, 0);
    ck_assert_int_eq(member_numbered(object, 1), 1);
}
END_TEST

SUITE(slice)
{
    tcase_add_loop_test(tests, malformed_text_is_refused, 0, COUNT_OF(malformed));
    tcase_add_test(tests, values_are_found_and_decoded);
    tcase_add_test(tests, a_field_set_is_left_as_text);
    tcase_add_loop_test(tests, a_field_set_is_checked_like_any_other_value, 0,
                        sizeof(FIELD_SET) - 1);
    tcase_add_test(tests, a_pair_is_decoded_whatever_its_low_bits);
    tcase_add_test(tests, nesting_and_values_are_limited);
    tcase_add_test(tests, equality_ignores_order_spelling_and_nulls);
    tcase_add_loop_test(tests, a_large_object_and_its_copies_read_as_a_small_one, 0,
                        COUNT_OF(object_sizes));
    tcase_add_loop_test(tests, an_objects_index_follows_edits_and_their_rollback, 0,
                        COUNT_OF(object_sizes));
}
