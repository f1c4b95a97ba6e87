#include "base/turnstile.h"
#include "suite.h"

START_TEST(a_namespace_has_one_pass_through_at_a_time)
{
    struct turnstile turnstile = {0};
    struct pass shop[3] = {0}, bank = {0}, of_cluster[2] = {0};

    for (size_t i = 0; i < COUNT_OF(shop); i++)
        ck_assert(turnstile_join(&turnstile, &shop[i], text_of("shop")) == !i);
    ck_assert(turnstile_join(&turnstile, &bank, text_of("bank")));
    for (size_t i = 0; i < COUNT_OF(of_cluster); i++)
        ck_assert(turnstile_join(&turnstile, &of_cluster[i], NO_TEXT));

    ck_assert_ptr_null(turnstile_leave(&turnstile, &shop[1]));
    ck_assert(pass_is_waiting(&shop[2]));
    ck_assert_ptr_eq(turnstile_leave(&turnstile, &shop[0]), &shop[2]);
    ck_assert(!pass_is_waiting(&shop[2]));
    ck_assert_ptr_null(turnstile_leave(&turnstile, &shop[2]));
    ck_assert_ptr_null(turnstile_leave(&turnstile, &bank));
    ck_assert_ptr_null(turnstile_leave(&turnstile, &of_cluster[0]));
    ck_assert_uint_eq(turnstile.lines.count, 0);
}

SUITE(turnstile)
{
    tcase_add_test(tests, a_namespace_has_one_pass_through_at_a_time);
}
