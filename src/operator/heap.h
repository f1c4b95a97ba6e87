/*
 * When the heap's free memory goes back to the kernel. Left to itself, glibc returns it at the end
 * of each review, and faulting it in again is half the cost of one under hundreds of policies.
 */
#pragma once

#include "net/loop.h"

struct heap;

/* From now on, what a review frees is kept for the next, and returned within a few seconds. */
struct heap *heap_new(struct event_base *loop);
void heap_free(struct heap *heap);
