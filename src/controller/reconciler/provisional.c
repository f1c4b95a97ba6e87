#include "controller/reconciler/provisional.h"

#include "controller/reconciler/deleted_policies.h"

static bool has_entry(const struct record *record, const struct record_entry *sought)
{
    VECTOR_EACH(entry, &record->entries)
        if (entry->type == sought->type && text_equal(entry->policy, sought->policy) &&
            text_equal(entry->key, sought->key))
            return true;
    return false;
}

static bool takes_from(const struct change *patch, const struct policy *owner)
{
    VECTOR_EACH(entry, &patch->before->entries)
        if (text_equal(entry->policy, owner->name) && !has_entry(patch->after, entry))
            return true;
    return false;
}

/*
 * A verdict may never come, and a patch can be corrected, so it waits only if it would take
 * something from a rival that isn't in force meanwhile. A rollout can't be taken back, so it waits
 * for any that would have a say in it.
 */
static bool might_contest(const struct installed_policy *rival, const struct change *change,
                          struct text namespace)
{
    const struct policy *candidate = rival->candidate;

    if (!scope_reaches(rival->latest->name, namespace) ||
        (change->policies.count && is_above(change->policies.items[0], rival->latest)))
        return false;
    if (change->before)
        return !rival->in_force && takes_from(change, rival->latest);
    if (rival->may_recall)
        return true;
    VECTOR_EACH(policy, &change->policies)
        if (text_equal(candidate->name, (*policy)->name) ||
            (!candidate->audit && policy_runs_before(candidate, *policy)))
            return true;
    return false;
}

bool provisional_holds_back(struct assessment *assessment, const struct change *change)
{
    struct reconciler *reconciler = assessment->reconciler;

    VECTOR_EACH(policy, &change->policies) {
        if (!is_above(change->policies.items[0], *policy) &&
            map_find(&reconciler->holds, (*policy)->name)) {
            placement_join(&assessment->placement, &reconciler->held, (*policy)->name);
            return true;
        }
    }
    /* Nothing need be noted for these: a verdict queues every object that has a change to make. */
    MAP_EACH(entry, policies_unsettled(cache_policies(reconciler->cache)))
        if (might_contest(entry->value, change, assessment->namespace))
            return true;
    return false;
}

/* All that waited are queued at once, so that workloads still take their turns in order. */
static void end_holds(void *context)
{
    struct reconciler *reconciler = context;

    MAP_EACH(entry, &reconciler->holds) {
        if (timer_running(entry->value))
            continue;
        group_visit(&reconciler->held, map_key(entry), requeue);
        timer_free(entry->value);
        map_remove(&reconciler->holds, entry);
    }
}

/* Any policy that has a conflict may have been losing it to the deleted one. */
static void hold_if_outranked(struct reconciler *reconciler, const struct report *report)
{
    if (!report->conflicts.groups.count)
        return;
    struct map_entry *hold = map_insert(&reconciler->holds, text_of(report->name));
    if (!hold->value)
        hold->value = timer_new(reconciler->queue.loop, end_holds, reconciler);
    timer_start(hold->value, DELETION_GRACE_SECONDS);
}

void provisional_note_deletion(struct reconciler *reconciler, struct text name)
{
    if (scope_of(name).data) {
        VECTOR_EACH(policy,
                    &ruleset_tenant(cache_rules(reconciler->cache), scope_of(name))->policies)
            hold_if_outranked(reconciler, report_of(reconciler, (*policy)->name));
    } else {
        MAP_EACH(entry, &reconciler->reports)
            hold_if_outranked(reconciler, entry->value);
    }
}

void provisional_cleanup(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->holds)
        timer_free(entry->value);
    map_cleanup(&reconciler->holds);
}
