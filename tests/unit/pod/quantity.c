#include "suite.h"

#include "base/names.h"
#include "pod/quantity.h"
#include "json/draft.h"

#include <math.h>

/* tests/e2e/test_schema.py puts such spellings to the API server. */
static const struct {
    const char *written, *canonical;
} examples[] = {
    {"0.5", "500m"},
    {".5", "500m"},
    {"1000m", "1"},
    {"1.5", "1500m"},
    {"2000", "2k"},
    {"0.0001", "1m"},
    {"100u", "1m"},
    {"0Gi", "0"},
    {"1.5Gi", "1536Mi"},
    {"1024Mi", "1Gi"},
    {"0.5Ki", "512"},
    {"1.1Ki", "1126400m"},
    {"1000Ki", "1000Ki"},
    {"1048576", "1048576"},
    {"12e2", "1200"},
    {"1e+6", "1e6"},
    {"5e-1", "500e-3"},
    {"1000P", "1E"},
    {"1000E", "1000E"},
    {"999999999999999Ei", "9223372036854775807"},
    {"8Ei", "9223372036854775807"},
    {"1000e18", "1e21"},
    {"", NULL},
    {"Gi", NULL},
    {"1GB", NULL},
    {"1.2.3", NULL},
    {"-1", NULL},
    {"1e", NULL},
    {"1e99", NULL},
    {"1e3Mi", NULL},
    {"1E", "1E"},
    {"1234567890123456", NULL},
};

START_TEST(spellings_are_the_servers)
{
    AUTO(arena) arena = {0};

    ck_assert_pstr_eq(quantity_canonical(&arena, DRAFT_STRING(text_of(examples[_i].written))).data,
                      examples[_i].canonical);
}
END_TEST

static const struct {
    const char *written;
    double amount;
} amounts[] = {
    {"2", 2},        {"500m", 0.5}, {" +1.k ", 1000}, {"-.5Ki", -512}, {"1E", 1e18},  {"1E3", 1000},
    {"25e-2", 0.25}, {"", NAN},     {"Gi", NAN},      {"1GB", NAN},    {"1 Gi", NAN}, {"1e", NAN},
    {"0x10", NAN},   {"inf", NAN},  {"--1", NAN},     {"1e3Mi", NAN},  {"1e3m", NAN},
};

START_TEST(an_amount_is_a_number_or_nan)
{
    double amount = quantity_amount(DRAFT_STRING(text_of(amounts[_i].written)));

    if (isnan(amounts[_i].amount))
        ck_assert_double_nan(amount);
    else
        ck_assert_double_eq(amount, amounts[_i].amount);
}
END_TEST

START_TEST(of_other_types_only_a_number_is_a_quantity)
{
    AUTO(arena) arena = {0};

    ck_assert_double_eq(quantity_amount(slice_constant(&arena, "0.5")), 0.5);
    assert_text_eq(quantity_canonical(&arena, slice_constant(&arena, "0.5")), "500m");
    ck_assert_double_nan(quantity_amount(slice_constant(&arena, "[1]")));
    ck_assert_double_nan(quantity_amount(NULL));
}
END_TEST

START_TEST(only_what_the_server_reads_as_zero_lacks_digits)
{
    for (const char *const *zero = NAMES("Mi", " Ti", "m", "e-9"); *zero; zero++)
        ck_assert_msg(quantity_lacks_digits(DRAFT_STRING(text_of(*zero))), "%s", *zero);
    for (const char *const *other = NAMES("", "0", "Pi", "e-10", "x"); *other; other++)
        ck_assert_msg(!quantity_lacks_digits(DRAFT_STRING(text_of(*other))), "%s", *other);
}
END_TEST

SUITE(quantity)
{
    tcase_add_test(tests, only_what_the_server_reads_as_zero_lacks_digits);
    tcase_add_loop_test(tests, an_amount_is_a_number_or_nan, 0, COUNT_OF(amounts));
    tcase_add_test(tests, of_other_types_only_a_number_is_a_quantity);
    tcase_add_loop_test(tests, spellings_are_the_servers, 0, COUNT_OF(examples));
}
