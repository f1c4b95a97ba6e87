/*
 * The spec as its author wrote it, for `object`. The footprints say what to take out, and the
 * record keeps the values that rules took, if an expression reads them. It has only what the
 * expressions of the rule set read. A value that is lost is a cel_unknown_json().
 */
#pragma once

#include "engine/run.h"

/* NULL if nothing is read. It must first be asked for before any rule edits the spec. */
const struct slice *authors_spec(struct run *run, enum trust trust);

/* Call it before those edits, for the sake of the expressions that follow them. */
void authors_spec_set_aside(struct run *run);

/* Ends an admission, after the footprints: records what they alone wouldn't give back. */
void authors_spec_record(struct run *run);
