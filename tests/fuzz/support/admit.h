/* What must hold of the answer to any review, under any policies. */
#pragma once

#include "webhook/review.h"

/* A record that contradicts itself, as only a forged one can, may take longer to come to rest. */
enum {
    PASSES_TO_TIDY_A_FORGERY = 2
};

/* `object` was sliced from the `result` of one pass, and the next must not have edited it. */
void assert_idempotent(struct text result, const struct slice *object);

/* The reply is JSON, its patch applies, and the patched object would get no further patch. */
void assert_admitted_soundly(struct review *review, const struct engine *engine,
                             struct arena *arena);
