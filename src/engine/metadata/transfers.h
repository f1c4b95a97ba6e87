/* Label transfers, which copy labels or annotations from the pod's node, namespace or workload. */
#pragma once

#include "engine/run.h"

/* Whether the rule copies the node's label of this key to the pod's label of the same key. */
bool rule_mirrors(const struct rule *rule, struct text key);

/* Whether one of the policy's rules does. */
bool policy_mirrors(struct run *run, const struct policy *policy, struct text key);

/* The same, if the pod's node can be read and passes that rule's sourceSelector. */
bool policy_mirrors_this_node(struct run *run, const struct policy *policy, struct text key);
