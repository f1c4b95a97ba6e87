/*
 * What an admission leaves in the record for a later replay: the journal's edits as the traces of
 * footprints, and which rules held without an edit or have lost their match.
 */
#pragma once

#include "engine/replay/footprint.h"

/* Whether the edit is a change to the spec that a rule asked for. */
bool edit_leaves_trace(const struct run *run, const struct edit *edit);

/* Its kind and its `part`, which are all that tell it from other traces of the place. */
struct trace edit_trace(struct run *run, const struct edit *edit, struct text path);

/* The `digest` of the edit's trace: absent unless it adds a container. */
struct text edit_digest(struct run *run, const struct edit *edit);

/*
 * Ends an admission: adds what the rules did to the footprints that the pod came with. It goes last
 * and takes only the room that is left, so no rule is skipped for the sake of it.
 */
void trace_admission(struct run *run, struct footprints footprints);
