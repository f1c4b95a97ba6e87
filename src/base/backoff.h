/* How long to pause before something that keeps failing, or being undone, is tried again. */
#pragma once

#include <math.h>

/* In seconds. Each pause is twice as long as the one before. */
struct backoff {
    double first, longest;
};

/* `earlier` counts the pauses in a row before this one. */
static inline double backoff_pause(struct backoff backoff, int earlier)
{
    return fmin(ldexp(backoff.first, earlier), backoff.longest);
}
