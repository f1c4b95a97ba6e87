#include "controller/reconciler/edits.h"

/* Each object is tested against all of them, and with more an assessment is soon cheaper. */
enum {
    MOST_EDITS = 32
};

void edits_note(struct reconciler *reconciler, struct text policy)
{
    map_insert(&reconciler->edited, policy);
    if (reconciler->edited.count <= MOST_EDITS) {
        queue_everything(&reconciler->queue, SWEEP_IF_CONCERNED);
        return;
    }
    queue_everything(&reconciler->queue, SWEEP_ALL);
    edits_forget(reconciler);
}

static bool may_match(const struct reconciler *reconciler, const struct tracked *tracked,
                      const struct policy *policy, struct sketch_memo *memo)
{
    const struct store *store = cache_store(reconciler->cache, RESOURCE_NAMESPACE);
    struct sketched_namespace namespace = {map_key(tracked->district->entry), NULL};
    const struct text sketch = map_key(tracked->sketch);
    AUTO(arena) arena = {0};

    if (!sketch_may_match(sketch, &policy->match, &namespace, memo))
        return false;
    /* A later change of the namespace queues all its objects. */
    const struct stored_object *stored =
        store_synced(store) ? store_find(store, NO_TEXT, namespace.name) : NULL;
    namespace.object = stored ? store_read(store, stored, &arena) : NULL;
    return sketch_may_match(sketch, &policy->match, &namespace, memo);
}

static bool is_concerned(const struct reconciler *reconciler, const struct tracked *tracked,
                         struct sketch_memo *memo)
{
    MAP_EACH(edited, &reconciler->edited) {
        const struct policy *policy = ruleset_find(cache_rules(reconciler->cache), map_key(edited));

        if (sketch_involves(map_key(tracked->sketch), map_key(edited)) ||
            (policy && may_match(reconciler, tracked, policy, memo)))
            return true;
    }
    return false;
}

bool edits_pass_over(const struct reconciler *reconciler, const struct tracked *tracked,
                     struct edits_memo *memo)
{
    if (!tracked->sketch || !tracked_is_queued_if_concerned(tracked))
        return false;
    if (memo->sketch != tracked->sketch || memo->district != tracked->district) {
        memo->sketch = tracked->sketch;
        memo->district = tracked->district;
        memo->is_concerned = is_concerned(reconciler, tracked, &memo->sketches);
    }
    return !memo->is_concerned;
}

void edits_forget(struct reconciler *reconciler)
{
    map_cleanup(&reconciler->edited);
}
