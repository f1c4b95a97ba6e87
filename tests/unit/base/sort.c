#include "base/sort.h"
#include "base/memory.h"
#include "suite.h"

struct item {
    int key, place;
};

static int compare_keys(const void *a, const void *b)
{
    return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

static const int counts[] = {0, 1, 2, 3, 20, 257, 258, 1001};

START_TEST(equal_items_keep_their_order)
{
    int count = counts[_i], places = 0;
    AUTO_FREE struct item *items = count ? xcalloc((size_t)count, sizeof(*items)) : NULL;

    for (int i = 0; i < count; i++)
        items[i] = (struct item){(i + 1) * 5 % 7, i};
    sort_stably(items, (size_t)count, sizeof(*items), compare_keys);
    for (int i = 1; i < count; i++)
        ck_assert_int_lt(items[i - 1].key * count + items[i - 1].place,
                         items[i].key * count + items[i].place);
    for (int i = 0; i < count; i++)
        places += items[i].place;
    ck_assert_int_eq(places, count * (count - 1) / 2);
}

SUITE(sort)
{
    tcase_add_loop_test(tests, equal_items_keep_their_order, 0, COUNT_OF(counts));
}
