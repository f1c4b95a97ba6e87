/* The rules that edit a pod's spec, for a new pod and for a running one. */
#pragma once

#include "engine/run.h"

void spec_rules_apply(struct run *run);

/* Finds out how a new pod would differ. It leaves no edits, but a rule may take over another's. */
void spec_rules_compare(struct run *run);
