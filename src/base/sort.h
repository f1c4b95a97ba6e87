/* Sorting with the same result on every system. */
#pragma once

#include <stddef.h>

/* As qsort(), but equal items keep their order, and `items` may be NULL if there are none. */
void sort_stably(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *));
