#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

enum {
    SPARE_BYTES_ON_THE_STACK = 1024
};

struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare; /* with room for half of the items */
};

static void merge_sort(const struct sorter *sorter, char *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorter->size, half = count / 2 * size;
    char *right = items + half, *right_end = items + count * size;

    merge_sort(sorter, items, count / 2);
    merge_sort(sorter, right, count - count / 2);
    if (sorter->compare(right - size, right) <= 0)
        return;
    char *left = memcpy(sorter->spare, items, half), *left_end = left + half;
    for (; left < left_end && right < right_end; items += size) {
        char **next = sorter->compare(left, right) <= 0 ? &left : &right;
        memcpy(items, *next, size);
        *next += size;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

void sort_stably(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    _Alignas(max_align_t) char small[SPARE_BYTES_ON_THE_STACK];
    AUTO_FREE char *large = count / 2 * size > sizeof(small) ? xmalloc(count / 2 * size) : NULL;

    merge_sort(&(struct sorter){size, compare, large ? large : small}, items, count);
}
