#include "base/hash_index.h"

#include "suite.h"

START_TEST(keys_are_compared_whole)
{
    AUTO(arena) arena = {0};
    struct hash_index index = {0};
    int values[2];

    ck_assert_ptr_null(hash_index_get(&index, text_of("a")));
    *hash_index_slot(&arena, &index, (struct text){"a\0b", 3}) = &values[0];
    *hash_index_slot(&arena, &index, text_of("")) = &values[1];
    ck_assert_ptr_eq(hash_index_get(&index, (struct text){"a\0bc", 3}), &values[0]);
    ck_assert_ptr_eq(hash_index_get(&index, NO_TEXT), &values[1]);
    ck_assert_ptr_null(hash_index_get(&index, (struct text){"a\0c", 3}));
    ck_assert_ptr_null(hash_index_get(&index, text_of("a")));
}
END_TEST

START_TEST(slots_stay_where_they_are_as_it_grows)
{
    AUTO(arena) arena = {0};
    struct hash_index index = {0};
    void **slots[1000];

    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        slots[i] = hash_index_slot(&arena, &index, arena_printf(&arena, "%zu", i));
        ck_assert_ptr_null(*slots[i]);
        *slots[i] = &slots[i];
    }
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        struct text key = arena_printf(&arena, "%zu", i);
        ck_assert_ptr_eq(hash_index_get(&index, key), &slots[i]);
        ck_assert_ptr_eq(hash_index_slot(&arena, &index, key), slots[i]);
    }
    ck_assert_ptr_null(hash_index_get(&index, text_of("1000")));
    ck_assert_uint_eq(index.count, COUNT_OF(slots));
    ck_assert_uint_ge(index.bucket_count, index.count);
}
END_TEST

SUITE(hash_index)
{
    tcase_add_test(tests, keys_are_compared_whole);
    tcase_add_test(tests, slots_stay_where_they_are_as_it_grows);
}
