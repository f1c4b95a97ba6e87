/* Policies for the suites of this layer, from YAML. */
#pragma once

#include "engine/kinds.h"
#include "pod/parsed.h"
#include "policy/kind.h"
#include "policy/policy.h"

/* A valid policy that matches every pod, and has these members in its spec. */
static inline struct policy *compiled(const char *members)
{
    AUTO(arena) arena = {0};
    struct text yaml = arena_printf(&arena, "metadata: {name: p}\nspec: {match: {}, %s}", members);
    struct policy *policy = policy_compile(parsed(&arena, yaml.data));

    ck_assert_msg(!policy->problems.count, "%s is invalid", members);
    return policy;
}

static inline const void *rule_in(const struct policy *policy, const char *list, size_t position)
{
    VECTOR_EACH(rule, &policy->rules)
        if (strcmp((*rule)->kind->list, list) == 0 && (*rule)->position == position)
            return *rule;
    ck_abort_msg("the policy has no %s[%zu]", list, position);
    return NULL;
}

static inline const struct overlay *overlay_in(const struct policy *policy, size_t position)
{
    return rule_in(policy, "overlays", position);
}
