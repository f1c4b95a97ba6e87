#include "net/x509.h"
#include "suite.h"

START_TEST(a_certificate_may_last_beyond_2038)
{
    AUTO(arena) arena = {0};
    const struct validity wanted = {.issued = 2e9, .expires = 1e10};
    struct validity written = x509_validity(x509_issue_authority(&arena, wanted).certificate);

    ck_assert_double_eq(written.issued, wanted.issued);
    ck_assert_double_eq(written.expires, wanted.expires);
}

SUITE(x509)
{
    tcase_add_test(tests, a_certificate_may_last_beyond_2038);
}
