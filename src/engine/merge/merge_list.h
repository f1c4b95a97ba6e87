/* Merges a rule's list into the pod's, entry by entry. */
#pragma once

#include "engine/merge/merge_value.h"

/* `strategy` is one of those for lists. */
void merge_list(struct merge *merge, struct target list, struct fragment wanted,
                enum merge_strategy strategy);
