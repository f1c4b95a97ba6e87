/*
 * Kubernetes may have copied the zone and the region from the node itself. Such a copy is nobody's
 * own value, so a transfer of the same label keeps it up to date, even with Keep. But the pod would
 * have it without us, so it stays when the policy goes.
 *
 * The API server doesn't say whether it makes these copies. The Binding or the pod shows it, and
 * the record remembers it, since our first update of a label covers the traces.
 */
#pragma once

#include "engine/metadata/slot.h"
#include "pod/topology_labels.h"

/* False for a pod of which topology_follow() would have nothing to say. */
bool topology_may_be_copied(const struct run *run);

/*
 * Notes Kubernetes' copies in the slots of `topology_labels` and in the record, and removes those
 * that the node has lost. Call it when the wants are known, and before anything is reverted.
 */
void topology_follow(struct run *run, struct slot *const slots[TOPOLOGY_LABEL_COUNT]);
