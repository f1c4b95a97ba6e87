#include "operator/heap.h"

#include "base/system.h"

#include <sys/resource.h>

#define LOOK_SECONDS 1.0

enum {
    /* More than the costliest review takes. */
    MOST_KEPT_BYTES = 96 * 1024 * 1024,
    /* Larger blocks are mapped and unmapped one by one. */
    LARGEST_KEPT_BLOCK = 4 * 1024 * 1024,
    /* A page fault is the cheapest sign that the heap has grown. */
    FAULTS_WORTH_RETURNING = 256,
};

struct heap {
    struct timer *timer;
    long faults_at_look, faults_at_return;
};

static long page_faults(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Returning memory walks the heap, so it waits until that has stopped growing. */
static void look(void *context)
{
    struct heap *heap = context;
    long faults = page_faults();

    if (faults - heap->faults_at_return >= FAULTS_WORTH_RETURNING &&
        faults - heap->faults_at_look < FAULTS_WORTH_RETURNING) {
        system_trim_heap();
        heap->faults_at_return = faults;
    }
    heap->faults_at_look = faults;
    timer_start(heap->timer, LOOK_SECONDS);
}

struct heap *heap_new(struct event_base *loop)
{
    struct heap *heap = NEW(heap);

    system_keep_heap(MOST_KEPT_BYTES, LARGEST_KEPT_BLOCK);
    heap->timer = timer_new(loop, look, heap);
    timer_start(heap->timer, LOOK_SECONDS);
    return heap;
}

void heap_free(struct heap *heap)
{
    if (!heap)
        return;
    timer_free(heap->timer);
    free(heap);
}
