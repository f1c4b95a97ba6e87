#include "engine/metadata/authority.h"

#include "engine/metadata/premises.h"

/* What an earlier binding left must give way, also to a policy that has no transfer. */
static bool binding_covers(struct run *run, const struct key_ownership *key,
                           const struct policy *policy)
{
    const struct policy *owner = key->owner ? run_policy(run, key->owner->policy) : NULL;

    return binding_rule_covers(run, policy, key->type, key->key) ||
           (owner && binding_rule_covers(run, owner, key->type, key->key));
}

enum authority policy_authority(struct run *run, const struct key_ownership *key,
                                const struct policy *policy)
{
    switch (run->moment) {
    case MOMENT_BINDING:
        return binding_covers(run, key, policy) ? MAY_WRITE : MAY_NOTHING;
    case MOMENT_RECONCILE:
        return policy->reconcile.patch_pods ? MAY_WRITE : MAY_REPORT;
    case MOMENT_TEMPLATE:
        return run->template_frozen ? MAY_REPORT : MAY_WRITE;
    default:
        return MAY_WRITE;
    }
}

/* A policy that is invalid, only audits, or may yet prove to exist changes nothing that it made. */
enum authority entry_authority(struct run *run, const struct key_ownership *key,
                               const struct record_entry *entry)
{
    const struct policy *policy = run_policy(run, entry->policy);
    const struct participant *participant =
        hash_index_get(&run->participants_by_name, entry->policy);

    if (policy)
        return policy->audit == run->budget.auditing &&
                       !(participant && participant->verdict.undecided)
                   ? policy_authority(run, key, policy)
                   : MAY_NOTHING;
    if (run->moment != MOMENT_RECONCILE || entry->retain)
        return MAY_NOTHING;
    return run_policy_is_deleted(run, entry->policy) ? MAY_WRITE : MAY_NOTHING;
}

static bool still_wants(struct run *run, const struct key_ownership *key, struct text policy)
{
    const struct participant *participant = hash_index_get(&run->participants_by_name, policy);

    if (!participant || participant->verdict.undecided ||
        !budget_spend(&run->budget, participant->wants.count))
        return false;
    VECTOR_EACH(want, &participant->wants)
        if (want->type == key->type && text_equal(want->key, key->key))
            return want->rule->policy->audit == run->budget.auditing;
    return false;
}

enum authority revert_authority(struct run *run, const struct key_ownership *key,
                                const struct record_entry *entry)
{
    const struct policy *policy = run_policy(run, entry->policy);

    /* Templates are never reverted, but a policy's new item replaces its old one. */
    if (run->moment == MOMENT_TEMPLATE)
        return !run->template_frozen && still_wants(run, key, entry->policy) ? MAY_WRITE
                                                                             : MAY_NOTHING;
    /* Even Retain doesn't keep what came from a node that the pod never went to. */
    if (policy && !policy->reconcile.revert && run->moment != MOMENT_BINDING)
        return MAY_NOTHING;
    return entry_authority(run, key, entry);
}
