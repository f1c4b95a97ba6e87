/* The rules in `labels` and `annotations`, each of which gives one value. */
#pragma once

#include "policy/kind.h"

/* The rule as one that annotates the templates of this kind of workload, or NULL if it doesn't. */
const struct metadata_rule *as_template_rule(const struct rule *rule, enum workload_kind kind);
