#include "policy/ruleset.h"

#include "policy/inputs.h"
#include "policy/scope.h"

bool policy_runs_before(const struct policy *a, const struct policy *b)
{
    if (is_tenants(a) != is_tenants(b))
        return is_tenants(b);
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return text_compare(a->name, b->name) < 0;
}

static void lineup_add(struct lineup *lineup, const struct policy *policy)
{
    const struct policy **place = VECTOR_PUSH(NULL, &lineup->policies, policy);

    for (; place > lineup->policies.items && policy_runs_before(policy, place[-1]); place--)
        place[0] = place[-1];
    *place = policy;
    reads_merge(&lineup->arena, &lineup->reads, &policy->needs.reads);
}

/* `gone` may have been freed. */
static void lineup_remove(struct lineup *lineup, const struct policy *gone)
{
    size_t kept = 0;

    VECTOR_EACH(policy, &lineup->policies)
        if (*policy != gone)
            lineup->policies.items[kept++] = *policy;
    lineup->policies.count = kept;
    arena_cleanup(&lineup->arena);
    lineup->reads = (struct reads){0};
    VECTOR_EACH(policy, &lineup->policies)
        reads_merge(&lineup->arena, &lineup->reads, &(*policy)->needs.reads);
}

static void lineup_cleanup(struct lineup *lineup)
{
    free(lineup->policies.items);
    arena_cleanup(&lineup->arena);
}

static void remove_tenant(struct ruleset *rules, struct map_entry *tenant)
{
    lineup_cleanup(tenant->value);
    free(tenant->value);
    map_remove(&rules->tenants, tenant);
}

/* True if it wasn't so before. */
static bool raise_flag(bool *flag, bool is_wanted)
{
    bool rises = is_wanted && !*flag;

    *flag |= is_wanted;
    return rises;
}

static void add_tenants_needs(struct ruleset *rules, const struct needs *own)
{
    struct tenants_needs *all = &rules->tenants_needs;
    const struct reads *reads = &own->reads;
    bool grows = (own->facts & ~all->facts) || (own->workloads & ~all->workloads);

    all->facts |= own->facts;
    all->workloads |= own->workloads;
    grows |= raise_flag(&all->any, true);
    grows |= raise_flag(&all->whole_pods,
                        own->whole_spec || own->service_account || reads->of[INPUT_OBJECT] ||
                            reads->of[INPUT_CONTAINER] || reads->of[INPUT_VOLUME]);
    grows |= raise_flag(&all->volume_names, own->volume_names);
    grows |= raise_flag(&all->workload_labels, own->workload_labels);
    grows |= raise_flag(&all->workload_annotations,
                        own->source_annotations ||
                            metadata_reads(reads, INPUT_WORKLOAD, KEY_ANNOTATION));
    grows |= raise_flag(&all->namespace_annotations,
                        own->source_annotations ||
                            metadata_reads(reads, INPUT_NAMESPACE, KEY_ANNOTATION));
    rules->tenants_needs_grown += grows;
}

void ruleset_put(struct ruleset *rules, const struct policy *policy)
{
    ruleset_remove(rules, policy->name);
    map_insert(&rules->by_name, policy->name)->value = (void *)policy;
    if (is_tenants(policy)) {
        struct map_entry *tenant = map_insert(&rules->tenants, policy->namespace);

        lineup_add(tenant->value = tenant->value ?: NEW(lineup), policy);
        add_tenants_needs(rules, &policy->needs);
    } else {
        match_index_cleanup(rules->index = rules->index ?: NEW(match_index));
        lineup_add(&rules->cluster, policy);
    }
}

void ruleset_remove(struct ruleset *rules, struct text name)
{
    struct map_entry *entry = map_find(&rules->by_name, name);

    if (!entry)
        return;
    struct map_entry *tenant = map_find(&rules->tenants, scope_of(name));
    struct lineup *lineup = tenant ? tenant->value : &rules->cluster;

    lineup_remove(lineup, entry->value);
    map_remove(&rules->by_name, entry);
    if (!tenant)
        match_index_cleanup(rules->index);
    else if (!lineup->policies.count)
        remove_tenant(rules, tenant);
}

/* In ruleset_of_cluster(), `by_name` still has the tenants' policies. */
const struct policy *ruleset_find(const struct ruleset *rules, struct text name)
{
    return scope_of(name).data && !rules->tenants.count ? NULL : map_get(&rules->by_name, name);
}

struct ruleset ruleset_of_cluster(const struct ruleset *rules)
{
    return (struct ruleset){rules->cluster, .by_name = rules->by_name, .index = rules->index};
}

const struct lineup *ruleset_tenant(const struct ruleset *rules, struct text namespace)
{
    static const struct lineup none;

    return map_get(&rules->tenants, namespace) ?: &none;
}

void ruleset_cleanup(struct ruleset *rules)
{
    lineup_cleanup(&rules->cluster);
    MAP_EACH(tenant, &rules->tenants)
        remove_tenant(rules, tenant);
    map_cleanup(&rules->tenants);
    map_cleanup(&rules->by_name);
    if (rules->index)
        match_index_cleanup(rules->index);
    free(rules->index);
    *rules = (struct ruleset){0};
}

const struct match_index *ruleset_index(const struct ruleset *rules)
{
    static const struct match_index empty;

    if (!rules->index)
        return &empty;
    for (size_t i = rules->index->gates.count; i < rules->cluster.policies.count; i++)
        match_index_add(rules->index, &rules->cluster.policies.items[i]->match);
    return rules->index;
}
