/* One spec rule through the steps of one round. engine/rounds/rounds.h says when each is taken. */
#pragma once

#include "engine/run.h"

/* A rule's place in a round. */
struct seat {
    struct turn turn;
    struct notes notes;
    const struct note *withdrawn; /* why it takes no part in further tries */
    bool was_edited;       /* a running pod has an earlier form, and no replay can tell more */
    bool gives_containers; /* whether it added them, found them or failed to */
    bool has_added;        /* it has added some to the pod */
    bool has_edits;
    bool has_old_edits;  /* some of them are no corrections: see struct corrections */
    bool was_skipped;    /* by the first release, alone or with its whole policy */
    bool has_acted;      /* it has made edits, or found what it wants in place */
    bool changed_before; /* the pod, in an earlier round, whose edits stay */
    bool needs_round;    /* it has edited something that a rule watches */
    size_t first_addition, end_of_additions; /* in the journal */
};

/* Begins a try of the round. It forgets all but the rule, and whether that is withdrawn. */
void seat_take(struct seat *seat);

/* A step that fails is taken back, and leaves the reason in the turn's `conflict`. */
void seat_add_containers(struct seat *seat);
void seat_apply(struct seat *seat);
void seat_verify(struct seat *seat);

/* Notes what became of the rule. `has_lifted_skip` is about any rule of the round. */
void seat_conclude(const struct seat *seat, bool has_lifted_skip);
