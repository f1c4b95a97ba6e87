/* The parts of the compiler that go by what the API server asks of a pod, for want of a dry run. */
#pragma once

#include "policy/field.h"

/* A kind's `compile`. */
void compile_removal(struct field field, struct rule *rule);

/*
 * Notes what is wrong where a dry run can't tell: in an overlay's `volume`, whatever volume it is
 * merged into, and beside the values that are computed.
 */
void check_beyond_dry_run(struct field rule, const struct overlay *overlay);
