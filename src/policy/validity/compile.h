/* The parts of the compiler that go by what the API server asks of a pod, for want of a dry run. */
#pragma once

#include "policy/field.h"

/* A kind's `compile`. */
void compile_removal(struct field field, struct rule *rule);

/* Notes what is wrong with an overlay's `volume`, whatever volume it is merged into. */
void check_volume_part(struct field volume);
