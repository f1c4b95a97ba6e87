/*
 * We take it that Kubernetes copied a label if:
 *
 * - the pod's Binding has it; or
 * - the pod has one of the two with its node's value, and managedFields show no client's write; or
 * - the pod has both and no client wrote either, even if they are out of date by now.
 *
 * That covers pods that are older than the policy, or were bound while we were down. It misses a
 * copy, which then counts as the pod's own, if:
 *
 * - we saw no Binding, and the author set every label that Kubernetes then overwrote;
 * - the node was relabelled before we first saw the pod, which had only one label from Kubernetes;
 * - a policy, since deleted, had updated every label that Kubernetes gave. Editing the policy, or
 *   applying its successor before deleting it, avoids that.
 *
 * Labels that we wrote before Kubernetes did count as ours, and another webhook's may pass for
 * copies.
 */
#include "engine/metadata/topology.h"

#include "engine/metadata/authority.h"
#include "engine/metadata/grant.h"
#include "engine/metadata/transfers.h"

/* In the record's `rules`, ahead of a label's key and "]". The value is what Kubernetes gave. */
#define MEMO_PREFIX "fromKubernetes["

struct label {
    struct slot *slot;
    struct text memo_key;
    struct record_entries memos;
    bool is_unclaimed; /* neither a client nor one of our rules wrote it */
    struct text on_node;
    const struct policy *follower; /* the first that transfers it from this node, enforced if any */
};

static bool is_memo(const struct record_entry *entry)
{
    return entry->type == ENTRY_RULE && text_starts_with(entry->key, text_of(MEMO_PREFIX));
}

static bool are_same(struct text a, struct text b)
{
    return a.data && b.data && text_equal(a, b);
}

static bool has_no_manager(const struct run *run, const char *key)
{
    return run->engine->kubernetes >= FIRST_KUBERNETES_WITH_TOPOLOGY_LABELS &&
           label_has_no_manager(run->pod, key);
}

/* An earlier release ignores a Binding's labels, whoever put them there. */
static struct text on_binding(const struct run *run, struct text key)
{
    return run->engine->kubernetes >= FIRST_KUBERNETES_WITH_TOPOLOGY_LABELS
               ? slice_string(slice_find(run->binding_labels, key))
               : NO_TEXT;
}

bool topology_may_be_copied(const struct run *run)
{
    if (run->moment == MOMENT_TEMPLATE)
        return false;
    VECTOR_EACH(entry, &run->record.entries)
        if (is_memo(entry))
            return true;
    for (size_t i = 0; run->node_name.length && i < TOPOLOGY_LABEL_COUNT; i++)
        if (on_binding(run, text_of(topology_labels[i])).data ||
            has_no_manager(run, topology_labels[i]))
            return true;
    return false;
}

static void find_follower(struct run *run, struct label *label)
{
    struct text key = label->slot->came.key;

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (!verdict->matched || verdict->undecided ||
            (label->follower && (verdict->policy->audit || !label->follower->audit)))
            continue;
        run->budget.auditing = verdict->policy->audit;
        run_work_for(run, verdict->policy);
        if (policy_mirrors_this_node(run, verdict->policy, key))
            label->follower = verdict->policy;
    }
    run->budget.auditing = false;
    run_work_for(run, NULL);
}

static struct label read_label(struct run *run, struct slot *slot, const char *key)
{
    struct label label = {
        .slot = slot,
        .memo_key = arena_printf(run->arena, MEMO_PREFIX "%s]", key),
        .is_unclaimed = !slot->came.owner && has_no_manager(run, key),
    };

    VECTOR_EACH(entry, &run->record.entries)
        if (entry->type == ENTRY_RULE && text_equal(entry->key, label.memo_key))
            VECTOR_PUSH(run->arena, &label.memos, entry);
    find_follower(run, &label);
    return label;
}

static void read_node(struct run *run, struct label labels[TOPOLOGY_LABEL_COUNT])
{
    struct fact node = run_fact(run, (struct fact_query){FACT_NODE, .name = run->node_name});

    for (size_t i = 0; i < TOPOLOGY_LABEL_COUNT; i++)
        labels[i].on_node =
            slice_get_string(metadata_map(node.object, KEY_LABEL), topology_labels[i]);
}

/* One unclaimed label that isn't the node's may well be another webhook's. */
static bool was_labelled_by_kubernetes(const struct label labels[TOPOLOGY_LABEL_COUNT])
{
    bool all_unclaimed = true;

    for (const struct label *label = labels; label < labels + TOPOLOGY_LABEL_COUNT; label++) {
        if (label->memos.count ||
            (label->is_unclaimed && are_same(label->slot->came.base, label->on_node)))
            return true;
        all_unclaimed &= label->is_unclaimed;
    }
    return all_unclaimed;
}

/* What Kubernetes gave a pod that it labelled, or would have, had the node had the label then. */
static struct text value_given(const struct label *label)
{
    const struct key_ownership *came = &label->slot->came;
    struct text original = key_original(came);

    if (original.data && (label->is_unclaimed || are_same(came->base, label->on_node)))
        return original;
    if (label->memos.count)
        return label->memos.items[0]->value;
    return original.data ? NO_TEXT : label->on_node;
}

static bool is_still_followed(struct run *run, const struct label *label, struct text policy)
{
    const struct participant *participant = hash_index_get(&run->participants_by_name, policy);

    return participant && participant->verdict.matched &&
           policy_mirrors(run, participant->verdict.policy, label->slot->came.key);
}

/* Without a follower, a memo waits for a node that can't be read, or for a binding to be stored. */
static void forget(struct run *run, const struct label *label)
{
    bool may_wait =
        run->moment == MOMENT_RECONCILE || (run->moment == MOMENT_CREATE && run->node_name.length);

    VECTOR_EACH(memo, &label->memos) {
        if (may_wait && is_still_followed(run, label, (*memo)->policy))
            run->outcome.awaits_binding |= !run->node_name.length;
        else if (!budget_is_spent(&run->budget) &&
                 revert_authority(run, &label->slot->came, *memo) == MAY_WRITE)
            record_drop(&run->record, *memo);
    }
}

/* False if the follower may not write, or the pod has no room. */
static bool remember(struct run *run, const struct label *label, struct text given)
{
    struct slot *slot = label->slot;
    const struct record_entry *owner = slot->came.owner;
    const struct mark mark = run_mark(run);

    if (label->follower->audit || policy_authority(run, &slot->came, label->follower) != MAY_WRITE)
        return false;
    run_record(run, record_rule_entry(label->follower, label->memo_key, given));
    VECTOR_EACH(memo, &label->memos)
        if (!text_equal((*memo)->policy, label->follower->name))
            record_drop(&run->record, *memo);
    /* Ours came first, and Kubernetes then wrote the same. */
    if (owner && !owner->replaced.data && are_same(owner->value, label->on_node) &&
        run->moment != MOMENT_BINDING) {
        struct record_entry shared = *owner;
        shared.replaced = given;
        owner = run_record(run, shared);
    }
    if (run_overflow(run, &mark)) {
        run_rollback(run, &mark);
        return false;
    }
    slot->came.owner = slot->now.owner = owner;
    return true;
}

static void follow(struct run *run, const struct label *label, struct text given)
{
    struct slot *slot = label->slot;
    struct text original = key_original(&slot->came);

    if (!given.data || !remember(run, label, given))
        forget(run, label);
    if (run->moment == MOMENT_BINDING) {
        slot->on_binding = given;
        return;
    }
    if (!original.data || are_same(original, given))
        slot->from_kubernetes = given;
    if (are_same(original, given) && !label->on_node.data)
        revert_lost_copy(run, slot, label->follower);
}

void topology_follow(struct run *run, struct slot *const slots[TOPOLOGY_LABEL_COUNT])
{
    struct label labels[TOPOLOGY_LABEL_COUNT];
    bool is_followed = false;

    for (size_t i = 0; i < TOPOLOGY_LABEL_COUNT; i++) {
        labels[i] = read_label(run, slots[i], topology_labels[i]);
        is_followed |= labels[i].follower != NULL;
    }
    if (is_followed)
        read_node(run, labels);
    bool was_labelled = was_labelled_by_kubernetes(labels);
    for (const struct label *label = labels; label < labels + TOPOLOGY_LABEL_COUNT; label++) {
        if (!label->follower)
            forget(run, label);
        else if (run->moment == MOMENT_BINDING)
            follow(run, label, on_binding(run, label->slot->came.key));
        else
            follow(run, label, was_labelled ? value_given(label) : NO_TEXT);
    }
}
