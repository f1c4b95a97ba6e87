/*
 * What a removal can break that no other rule can: it takes away what the rest of a pod relies on.
 */
#pragma once

#include "engine/run.h"

struct flaw {
    struct text words;
    enum reason reason;
    /* For a reference to a variable that isn't there: its container, and its name. */
    const struct slice *container;
    struct text variable;
};

/* A pod may come with flaws, and only new ones are held against a rule. */
struct soundness {
    VECTOR_FIELDS(struct flaw);
};

struct soundness soundness_of(struct run *run);

struct removed {
    size_t first_edit;
    const struct soundness *before;
    /* Whether a later rule of the same policy gives the removed place a value. */
    bool (*comes_back)(struct run *run, const void *context, const struct slice *place);
    const void *context;
};

const struct note *removals_conflict(struct run *run, const struct removed *removed);

const struct note *put_back_conflict(struct run *run, const struct slice *place);
