#include "engine/replay/succession.h"

#include "engine/authors_pod.h"
#include "engine/replay/replay.h"

/* From the names of policies that have handed something over, to the last that took it. */
struct heirs {
    struct hash_index of_policies;
    struct mark start;
};

static void note_heir(struct run *run, struct heirs *heirs, const struct record_entry *entry,
                      const struct rule *heir)
{
    *hash_index_slot(run->arena, &heirs->of_policies, entry->policy) = (void *)heir->policy;
}

/* A policy with no rule left in the record hands over what it says of the author's pod too. */
static void conclude(struct run *run, struct heirs *heirs)
{
    if (!heirs->of_policies.count)
        return;
    authors_pod_read_parts_again(run);
    VECTOR_EACH(entry, &run->record.entries)
        if (entry_is_hash(entry) && hash_index_get(&heirs->of_policies, entry->policy))
            *hash_index_slot(run->arena, &heirs->of_policies, entry->policy) = NULL;
    VECTOR_EACH(entry, &run->record.entries) {
        const struct policy *heir = hash_index_get(&heirs->of_policies, entry->policy);
        if (heir)
            authors_pod_hand_over(run, entry, heir);
    }
    if (run_overflow(run, &heirs->start))
        run_rollback(run, &heirs->start);
    authors_pod_read_parts_again(run);
}

static bool is_enforced_here(const struct participant *participant)
{
    return participant && participant->verdict.matched && !participant->verdict.policy->audit;
}

/* By their hashes, the rules that a new pod would get, and that the record lacks. */
static struct hash_index *newcomers(struct run *run)
{
    struct hash_index *rules = ARENA_NEW(run->arena, hash_index);

    VECTOR_EACH(participant, &run->participants) {
        if (!is_enforced_here(*participant))
            continue;
        VECTOR_EACH(rule, &(*participant)->verdict.policy->rules) {
            if (!(*rule)->hash.data || record_hash_of(&run->record, *rule).data)
                continue;
            void **slot = hash_index_slot(run->arena, rules, (*rule)->hash);
            *slot = *slot ?: *rule;
        }
    }
    return rules;
}

static bool has_left(struct run *run, const struct record_entry *entry)
{
    const struct participant *giver = hash_index_get(&run->participants_by_name, entry->policy);

    return !(giver && giver->verdict.undecided) &&
           !(is_enforced_here(giver) && present_rule(run, entry));
}

void succession_of_rules(struct run *run)
{
    struct heirs heirs = {.start = run_mark(run)};
    const struct hash_index *candidates = NULL;

    VECTOR_EACH(entry, &run->record.entries) {
        if (!entry_is_hash(entry) || !has_left(run, entry))
            continue;
        const struct rule *heir =
            hash_index_get(candidates = candidates ?: newcomers(run), entry->value);
        if (!heir || record_hash_of(&run->record, heir).data)
            continue;
        record_set_footprint(
            &run->record,
            record_put(&run->record, record_rule_entry(heir->policy, heir->id, heir->hash)),
            record_find_footprint(&run->record, entry));
        record_drop(&run->record, entry);
        note_heir(run, &heirs, entry, heir);
    }
    conclude(run, &heirs);
}

/* The rule of another policy that gives the place just what it has; or NULL. */
static const struct rule *heir_of(struct run *run, const struct footprint *footprint,
                                  const struct trace *trace)
{
    const struct spot *spot = replay_spot(run, trace);

    return spot && spot->giver == footprint && spot->is_same &&
                   !text_equal(spot->heir->policy->name, footprint->entry->policy)
               ? spot->heir
               : NULL;
}

/* False if the heir's own footprint isn't known, and so can't be added to. */
static bool bequeath(struct run *run, const struct trace *trace, const struct rule *heir)
{
    struct replay *replay = run->replay;

    if (!heir->hash.data) {
        struct text scheduler = slice_get_string(run->spec, RECORD_SCHEDULER);
        return trace->kind != TRACE_DERIVED &&
               record_put(&run->record,
                          record_rule_entry(heir->policy, text_of(RECORD_SCHEDULER), scheduler));
    }
    struct footprint *footprint = footprints_open(run, &replay->footprints, heir);
    if (!footprint->is_open)
        return false;
    if (!record_hash_of(&run->record, heir).data)
        record_put(&run->record, *footprint->entry);
    VECTOR_PUSH(run->arena, &footprint->traces, *trace);
    return true;
}

static bool has_own_trace(struct traces traces)
{
    VECTOR_EACH(trace, &traces)
        if (trace->kind != TRACE_DERIVED)
            return true;
    return false;
}

static void hand_over_places(struct run *run, struct footprint *footprint, struct heirs *heirs)
{
    const struct rule *last_heir = NULL;
    struct traces kept = {0};

    VECTOR_EACH(trace, &footprint->traces) {
        const struct rule *heir = heir_of(run, footprint, trace);
        if (heir && bequeath(run, trace, heir))
            last_heir = heir;
        else
            VECTOR_PUSH(run->arena, &kept, *trace);
    }
    if (!last_heir)
        return;
    note_heir(run, heirs, footprint->entry, last_heir);
    footprint_open(&run->replay->footprints, footprint);
    footprint->traces = kept;
    if (has_own_trace(kept))
        return;
    VECTOR_EACH(derived, &kept)
        bequeath(run, derived, last_heir);
    footprint->is_open = false;
    record_drop(&run->record, footprint->entry);
}

void succession_of_places(struct run *run)
{
    struct footprints *footprints = &run->replay->footprints;
    struct heirs heirs = {.start = run_mark(run)};

    /* Heirs' footprints join the end. */
    for (size_t i = 0, count = footprints->count; i < count; i++) {
        const struct record_entry *entry = footprints->items[i]->entry;
        if (has_left(run, entry) || !rule_is_unedited(run, entry))
            hand_over_places(run, footprints->items[i], &heirs);
    }
    footprints_write(run, footprints);
    conclude(run, &heirs);
}
