/* Decides what becomes of one want, and of what is ours and no longer wanted. */
#pragma once

#include "engine/metadata/slot.h"

/* Wants come in the order of their policies, so the first for a slot wins it. */
void grant_want(const struct turn *turn, struct slot *slot, const struct want *want);

/* Whether the want, should it win, will set a value that has this item of ours in it. */
bool takes_in_item(struct run *run, const struct slot *slot, const struct want *winner,
                   struct text item);

/* Reverts these entries of the slot as far as their policies allow. Its owner must come first. */
void revert_entries(struct run *run, struct slot *slot, const struct record_entries *unwanted);

/* Removes Kubernetes' copy of a label that the node has lost, as `follower` would one of ours. */
void revert_lost_copy(struct run *run, struct slot *slot, const struct policy *follower);
