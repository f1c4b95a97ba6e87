/* Label transfers, which copy a node's or a namespace's labels to the pod. */
#pragma once

#include "engine/run.h"

/* Whether one of the policy's Node transfers can give this label or annotation. */
bool node_transfer_covers(struct run *run, const struct policy *policy, enum key_type type,
                          struct text key);
