/*
 * Runs the rules that edit the spec. In a round, each of these steps is taken by every rule, in the
 * order of the policies, before the next step begins:
 *
 *   add_containers  so that the other rules see every container that the pod will have
 *   apply           the rest of the rule's edits
 *   verify          by a rule that added containers, since any rule may have changed them since
 *
 * Image rewrites take no part in the rounds, and follow the last: see engine/spec/images.h.
 *
 * A rule is all or nothing. If it is skipped after others have seen its containers, the round is
 * tried again without it. If a rule clears the way for an earlier one, there is another round.
 */
#pragma once

#include "engine/run.h"

/* One round is enough to tell whether a pod lacks anything. */
void play_rounds(struct run *run, bool until_settled);
