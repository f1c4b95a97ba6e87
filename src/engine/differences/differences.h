/*
 * What the spec rules' edits come to. At admission each is a difference. In a running pod, those
 * that only put back what the pod has are none: see engine/replay/replay.h.
 */
#pragma once

#include "engine/run.h"

/* Call it while the edits from this one on are in place: after an Audit trial, and at the end. */
void differences_collect(struct run *run, size_t first_edit);

/* Says that the rule, since it was edited, no longer gives all that it gave the running pod. */
void differences_note_lost_traces(struct run *run, const struct rule *rule);

/* Gives the notes their differences. In a running pod, Changed becomes NeedsRecreation or goes. */
void differences_report(struct run *run);
