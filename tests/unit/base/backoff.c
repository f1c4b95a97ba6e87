#include "base/backoff.h"
#include "suite.h"

#include <limits.h>

START_TEST(pauses_double_up_to_the_longest)
{
    static const double PAUSES[] = {0.5, 1, 2, 3, 3};
    struct backoff backoff = {.first = 0.5, .longest = 3};

    for (int earlier = 0; earlier < 5; earlier++)
        ck_assert_double_eq(backoff_pause(backoff, earlier), PAUSES[earlier]);
    ck_assert_double_eq(backoff_pause(backoff, INT_MAX), 3);
}

SUITE(backoff)
{
    tcase_add_test(tests, pauses_double_up_to_the_longest);
}
