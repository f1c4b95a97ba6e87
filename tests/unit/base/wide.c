#include "base/wide.h"
#include "base/memory.h"
#include "suite.h"

#define assert_wide_eq(a, b) ck_assert_int_eq(wide_compare(a, b), 0)

/* In ascending order. */
static const struct wide numbers[] = {
    {UINT64_MAX << 20, 12345},
    {UINT64_MAX, INT64_MAX}, /* one less than the least int64_t */
    {UINT64_MAX, (uint64_t)INT64_MIN},
    {UINT64_MAX, UINT64_MAX},
    {0, 0},
    {0, UINT32_MAX},
    {0, INT64_MAX},
    {0, (uint64_t)INT64_MAX + 1},
    {0, UINT64_MAX},
    {1, 0},
    {0x7654321, 0xFEDCBA9876543210},
};

static const uint32_t factors[] = {1, 10, 1024, 1000000000, UINT32_MAX};

START_TEST(numbers_are_ordered)
{
    for (int other = 0; other < (int)COUNT_OF(numbers); other++)
        ck_assert_int_eq(wide_compare(numbers[_i], numbers[other]), (_i > other) - (_i < other));
}

START_TEST(only_what_fits_becomes_an_integer)
{
    int64_t integer = 0;
    bool fits = wide_compare(numbers[_i], wide_of(INT64_MIN)) >= 0 &&
                wide_compare(numbers[_i], wide_of(INT64_MAX)) <= 0;

    ck_assert_int_eq(wide_to_integer(numbers[_i], &integer), fits);
    assert_wide_eq(wide_of(integer), fits ? numbers[_i] : wide_of(0));
}

START_TEST(division_undoes_multiplication)
{
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        int64_t rest = factors[i] - 1;
        struct wide number = wide_add(wide_multiply(numbers[_i], factors[i]),
                                      wide_of(wide_is_negative(numbers[_i]) ? -rest : rest));
        struct wide_division division = wide_divide(number, factors[i]);
        assert_wide_eq(division.quotient, numbers[_i]);
        ck_assert_int_eq(division.remainder, rest);
    }
}

START_TEST(ten_to_the_thirty_eighth)
{
    struct wide power = wide_of(1);

    for (int zeros = 0; zeros < 38; zeros++)
        power = wide_multiply(power, 10);
    ck_assert_uint_eq(power.high, 0x4B3B4CA85A86C47A);
    ck_assert_uint_eq(power.low, 0x098A224000000000);
    ck_assert(wide_is_zero(wide_add(power, wide_negate(power))));
}

SUITE(wide)
{
    tcase_add_loop_test(tests, numbers_are_ordered, 0, COUNT_OF(numbers));
    tcase_add_loop_test(tests, only_what_fits_becomes_an_integer, 0, COUNT_OF(numbers));
    tcase_add_loop_test(tests, division_undoes_multiplication, 0, COUNT_OF(numbers));
    tcase_add_test(tests, ten_to_the_thirty_eighth);
}
