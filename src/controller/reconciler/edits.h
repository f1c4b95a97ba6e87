/*
 * The cluster's policies that have changed since the queue was last empty. Each edit queues every
 * object, but most are then passed over, by their sketch: see engine/match/sketch.h.
 */
#pragma once

#include "controller/reconciler/state.h"
#include "engine/match/sketch.h"

/* Queues the objects that a change of this policy may concern. */
void edits_note(struct reconciler *reconciler, struct text policy);

/* What was last found out, which serves the next replica too. It lasts for a turn of the loop. */
struct edits_memo {
    const struct map_entry *sketch;
    const struct district *district;
    bool is_concerned;
    struct sketch_memo sketches;
};

/* Whether a queued object needs no assessment. */
bool edits_pass_over(const struct reconciler *reconciler, const struct tracked *tracked,
                     struct edits_memo *memo);

/* Call it when nothing is queued. */
void edits_forget(struct reconciler *reconciler);
