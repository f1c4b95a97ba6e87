/* The valid policies, in the order in which they run. It borrows them. Zeroed is empty. */
#pragma once

#include "base/map.h"
#include "policy/match_index.h"

struct ruleset {
    VECTOR(const struct policy *) policies; /* by falling priority, then by name */
    struct map by_name;
    struct match_index *index; /* emptied by each change, and filled when it is next needed */
    struct reads reads;        /* of all the policies' expressions together */
    struct arena arena;        /* holds those */
};

/* Replaces any policy of the same name. */
void ruleset_put(struct ruleset *rules, const struct policy *policy);
void ruleset_remove(struct ruleset *rules, struct text name);
const struct policy *ruleset_find(const struct ruleset *rules, struct text name);
void ruleset_cleanup(struct ruleset *rules);

/* Numbers the policies by their place in `policies`. Valid until the rule set changes. */
const struct match_index *ruleset_index(const struct ruleset *rules);

bool policy_runs_before(const struct policy *a, const struct policy *b);
