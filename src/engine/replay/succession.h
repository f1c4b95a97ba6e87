/*
 * A rule takes over what another gave a running pod, if it gives the same and the other no longer
 * does. The record says so from then on, so that it is this rule's policy that can roll it back.
 */
#pragma once

#include "engine/run.h"

/* For a rule that is the same under another name, or in another policy. Call it before a replay. */
void succession_of_rules(struct run *run);

/* For single places, by what the replay has found. Call it after replay_end(). */
void succession_of_places(struct run *run);
