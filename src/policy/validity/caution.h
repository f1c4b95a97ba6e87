/*
 * What only some releases or feature gates ask of a value, and what is too fine to tell exactly.
 * It is asked only where no server will judge, so that a doubt costs a rule and never a pod.
 */
#pragma once

#include "pod/walk.h"
#include "policy/validity/objection.h"

/* Takes a single value of the schema. */
void check_cautiously(struct objections *found, const struct visit *visit);
