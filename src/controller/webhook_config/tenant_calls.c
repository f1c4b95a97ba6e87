#include "controller/webhook_config/tenant_calls.h"

#include "controller/webhook_config/selector.h"

static bool is_needed(const struct lineup *tenant, enum tenant_call call)
{
    VECTOR_EACH(each, &tenant->policies) {
        const struct policy *policy = *each;
        const bool needs[TENANT_CALL_COUNT] = {policy->needs.pods, policy->needs.bindings,
                                               policy->reconcile.restart_stale_pods &&
                                                   !policy->audit};

        if (needs[call])
            return true;
    }
    return false;
}

bool tenant_calls_follow(struct tenant_calls *calls, const struct ruleset *rules,
                         struct text namespace, double now)
{
    bool grows = false;

    for (enum tenant_call call = 0; call < TENANT_CALL_COUNT; call++) {
        struct map *namespaces = &calls->namespaces[call];
        struct map_entry *known = map_find(namespaces, namespace);

        if (is_needed(ruleset_tenant(rules, namespace), call)) {
            grows |= !known &&
                     namespaces->count <= (call == TENANT_CALL_RESTARTS ? 0 : SELECTOR_MOST_NAMES);
            calls->lingering -= known && known->count;
            map_insert(namespaces, namespace)->count = 0;
        } else if (known && !known->count) {
            known->count = (size_t)now + TENANT_CALLS_LINGER_SECONDS;
            calls->lingering++;
        }
    }
    return grows;
}

bool tenant_calls_expire(struct tenant_calls *calls, double now)
{
    const size_t before = calls->lingering;

    for (enum tenant_call call = 0; call < TENANT_CALL_COUNT; call++) {
        MAP_EACH(entry, &calls->namespaces[call]) {
            if (entry->count && (double)entry->count <= now) {
                map_remove(&calls->namespaces[call], entry);
                calls->lingering--;
            }
        }
    }
    return calls->lingering < before;
}

struct texts tenant_calls_names(const struct tenant_calls *calls, enum tenant_call call,
                                struct arena *arena)
{
    struct texts names = {0};

    if (calls->namespaces[call].count > SELECTOR_MOST_NAMES)
        return names;
    MAP_EACH(entry, &calls->namespaces[call])
        VECTOR_PUSH(arena, &names, map_key(entry));
    texts_sort_uniquely(&names);
    return names;
}

void tenant_calls_cleanup(struct tenant_calls *calls)
{
    for (enum tenant_call call = 0; call < TENANT_CALL_COUNT; call++)
        map_cleanup(&calls->namespaces[call]);
}
