#include "policy/ruleset.h"

bool policy_runs_before(const struct policy *a, const struct policy *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return text_compare(a->name, b->name) < 0;
}

void ruleset_put(struct ruleset *rules, const struct policy *policy)
{
    ruleset_remove(rules, policy->name);
    if (!rules->index)
        rules->index = NEW(match_index);
    match_index_cleanup(rules->index);
    map_insert(&rules->by_name, policy->name)->value = (void *)policy;
    const struct policy **place = VECTOR_PUSH(NULL, &rules->policies, policy);
    for (; place > rules->policies.items && policy_runs_before(policy, place[-1]); place--)
        place[0] = place[-1];
    *place = policy;
    reads_merge(&rules->arena, &rules->reads, &policy->needs.reads);
}

void ruleset_remove(struct ruleset *rules, struct text name)
{
    struct map_entry *entry = map_find(&rules->by_name, name);
    size_t kept = 0;

    if (!entry)
        return;
    VECTOR_EACH(policy, &rules->policies)
        if (*policy != entry->value)
            rules->policies.items[kept++] = *policy;
    rules->policies.count = kept;
    map_remove(&rules->by_name, entry);
    match_index_cleanup(rules->index);
    arena_cleanup(&rules->arena);
    rules->reads = (struct reads){0};
    VECTOR_EACH(policy, &rules->policies)
        reads_merge(&rules->arena, &rules->reads, &(*policy)->needs.reads);
}

const struct policy *ruleset_find(const struct ruleset *rules, struct text name)
{
    return map_get(&rules->by_name, name);
}

void ruleset_cleanup(struct ruleset *rules)
{
    free(rules->policies.items);
    map_cleanup(&rules->by_name);
    if (rules->index)
        match_index_cleanup(rules->index);
    free(rules->index);
    arena_cleanup(&rules->arena);
    *rules = (struct ruleset){0};
}

const struct match_index *ruleset_index(const struct ruleset *rules)
{
    static const struct match_index empty;

    if (!rules->index)
        return &empty;
    for (size_t i = rules->index->gates.count; i < rules->policies.count; i++)
        match_index_add(rules->index, &rules->policies.items[i]->match);
    return rules->index;
}
