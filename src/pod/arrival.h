/*
 * A pod as it arrives at a webhook, for whatever has no API server: with its defaults, and with
 * what it gets from the other objects of its cluster.
 */
#pragma once

#include "json/slice.h"

/* LimitRanger says here what it has set. */
#define LIMIT_RANGER_ANNOTATION "kubernetes.io/limit-ranger"

struct surroundings {
    int kubernetes;                    /* the minor release */
    const struct slice *limit_ranges;  /* an array of the namespace's, or NULL */
    const struct slice *runtime_class; /* the one that the pod names, or NULL */
    struct text node;                  /* for a DaemonSet's pod, if it is known */
};

/*
 * As defaulted_pod() in pod/defaults.h. A runtime class with `scheduling` also takes away the
 * tolerations that others cover, so that those which stay may lose their places.
 */
struct slice *arriving_pod(struct arena *arena, const struct slice *pod,
                           const struct surroundings *surroundings);

/*
 * The server's test of whether `wide` makes `narrow` needless, as it merges in a runtime class's
 * tolerations. An operator that is left out of `narrow` doesn't count as Equal.
 */
bool toleration_covers(const struct slice *wide, const struct slice *narrow);
