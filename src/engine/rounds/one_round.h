/* One round of the spec rules. engine/rounds/rounds.h has its steps, and says when more follow. */
#pragma once

#include "engine/rounds/seat.h"

/* In the order of the policies. */
struct seats {
    VECTOR_FIELDS(struct seat);
};

static inline bool is_audit(const struct seat *seat)
{
    return seat->turn.rule->policy->audit;
}

/* Tries it until no skipped rule has containers in the pod. Each Audit policy gets a trial. */
void play_round(struct run *run, struct seats seats);

/* Enforces an Audit policy along with the other seats, notes what it does, and takes all back. */
void try_out(struct run *run, struct seats seats, struct participant *participant);

/* False after so much work that nothing is begun which can be done without. */
bool may_repeat(const struct run *run);

/*
 * For the last round's seats: rewrites the images, and hands the enforced policies their results.
 */
void conclude_rounds(struct run *run, struct seats seats);
