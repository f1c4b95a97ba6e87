/* The kernel's randomness, for hash seeds, jitter and identities. */
#pragma once

#include <stddef.h>

/* At most 256 bytes. */
void random_fill(void *memory, size_t size);

/* From 0, up to but not including 1. */
double random_fraction(void);
