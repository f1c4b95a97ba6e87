#include "suite.h"

#include "base/stencil.h"

#define UID "369e07df-6352-427a-ad86-daf40d8626b5"

static const char *const TEXTS[] = {
    "", "0", UID " 2027-01-01T08:23:49Z 958", "No ABC, é or \xff", UID UID UID "0 1 0 f",
};

START_TEST(any_text_comes_back)
{
    struct map stencils = {0};
    struct stenciled kept = {0};
    AUTO(buffer) out = {0};

    ck_assert(stenciled_set(&kept, &stencils, text_of(TEXTS[_i])));
    buffer_add(&out, "10");
    stenciled_write(&out, &kept);
    ck_assert_str_eq(buffer_string(&out) + 2, TEXTS[_i]);
    stenciled_release(&kept, &stencils);
    ck_assert_uint_eq(stencils.count, 0);
    map_cleanup(&stencils);
}

START_TEST(like_texts_share_a_stencil_and_are_told_apart)
{
    struct map stencils = {0};
    struct stenciled first = {0}, second = {0};

    stenciled_set(&first, &stencils, text_of("ab-12"));
    stenciled_set(&second, &stencils, text_of("ab-12"));
    ck_assert(!stenciled_set(&second, &stencils, text_of("ab-12")));
    ck_assert(stenciled_set(&second, &stencils, text_of("ab-13")));
    ck_assert_uint_eq(stencils.count, 1);
    ck_assert(stenciled_set(&second, &stencils, text_of("ab-130")));
    stenciled_release(&first, &stencils);
    stenciled_release(&second, &stencils);
    map_cleanup(&stencils);
}

SUITE(stencil)
{
    tcase_add_loop_test(tests, any_text_comes_back, 0, COUNT_OF(TEXTS));
    tcase_add_test(tests, like_texts_share_a_stencil_and_are_told_apart);
}
