#include "engine/metadata/wants.h"

#include "engine/metadata/authority.h"
#include "engine/metadata/grant.h"
#include "engine/metadata/topology.h"

enum {
    RULE_STEPS = 4,
    /* The least for a want. It covers an edit, so admitting our output again gets no further. */
    GRANT_STEPS = 100,
};

struct saved_state {
    struct slot *slot;
    struct slot_state state;
};

struct slot_list {
    VECTOR_FIELDS(struct slot *);
};

/* Every label and annotation that is wanted, or that the record names. */
struct slots {
    struct run *run;
    struct hash_index by_key[2]; /* by enum key_type */
    struct slot_list all, recorded;
    VECTOR(struct saved_state) saved;
};

static struct slot *add_slot(struct slots *slots, void **place, struct key_ownership came)
{
    struct slot *slot = *place = ARENA_NEW(slots->run->arena, slot);

    slot->came = came;
    /* With no spare capacity, pushing to the items copies them. */
    slot->now =
        (struct slot_state){.base = came.base,
                            .owner = came.owner,
                            .items = {came.items.items, came.items.count, came.items.count}};
    VECTOR_PUSH(slots->run->arena, &slots->all, slot);
    return slot;
}

/* Ask for each before the first edit, since a new slot reads the pod. */
static struct slot *slot_for(struct slots *slots, enum key_type type, struct text key)
{
    struct run *run = slots->run;
    void **place = hash_index_slot(run->arena, &slots->by_key[type], key);

    if (*place)
        return *place;
    struct text value = metadata_value(run->pod, type, key);
    return add_slot(slots, place, (struct key_ownership){type, key, value, .base = value});
}

static void save(struct slots *slots, struct slot *slot)
{
    VECTOR_PUSH(slots->run->arena, &slots->saved, (struct saved_state){slot, slot->now});
}

static void take_back(struct slots *slots, const struct mark *mark, size_t saved)
{
    run_rollback(slots->run, mark);
    while (slots->saved.count > saved) {
        const struct saved_state *last = &slots->saved.items[--slots->saved.count];
        slot_restore(slots->run, last->slot, &last->state);
    }
}

static void collect(struct run *run, struct participant *participant)
{
    size_t notes = participant->verdict.notes.count;
    bool has_rules = participant->spec_wants.count;

    VECTOR_EACH(rule, &participant->verdict.policy->rules) {
        struct turn turn = turn_of(run, participant, *rule);
        if ((*rule)->kind->apply)
            continue;
        has_rules = true;
        if (!budget_spend(&run->budget, RULE_STEPS))
            break;
        (*rule)->kind->want(&turn);
    }
    VECTOR_EACH(want, &participant->spec_wants)
        VECTOR_PUSH(run->arena, &participant->wants, *want);
    if (has_rules && budget_is_spent(&run->budget)) {
        participant->verdict.undecided = true;
        participant->verdict.notes.count = notes;
        participant->wants.count = 0;
        run_out(run, participant);
    }
}

static void announce(struct slots *slots, const struct participant *participant)
{
    VECTOR_EACH(want, &participant->wants) {
        struct slot *slot = slot_for(slots, want->type, want->key);
        if (participant->verdict.policy->audit)
            continue;
        slot->first_want = slot->first_want ?: want;
        if (want->on_conflict == ON_CONFLICT_APPEND &&
            !is_above(slot->first_want->rule->policy, want->rule->policy)) {
            void **first = hash_index_slot(slots->run->arena, &slot->item_wants, want->value);
            *first = *first ?: want;
        }
    }
}

static bool is_wanted_by(struct run *run, const struct slot *slot, const struct want *want,
                         const struct record_entry *entry)
{
    if (want->on_conflict == ON_CONFLICT_APPEND)
        return entry->type == ENTRY_ITEM && text_equal(want->value, entry->value);
    return entry->type != ENTRY_ITEM || takes_in_item(run, slot, want, entry->value);
}

static bool is_wanted(struct run *run, const struct slot *slot, const struct record_entry *entry)
{
    return (slot->first_want && is_wanted_by(run, slot, slot->first_want, entry)) ||
           (entry->type == ENTRY_ITEM && hash_index_get(&slot->item_wants, entry->value));
}

/* Whether the entry is that Audit policy's, and one that it would no longer want if enforced. */
static bool is_given_up(struct run *run, const struct participant *audited, const struct slot *slot,
                        const struct record_entry *entry)
{
    if (!budget_spend(&run->budget, 1) || !text_equal(entry->policy, audited->verdict.name) ||
        !budget_spend(&run->budget, audited->wants.count))
        return false;
    VECTOR_EACH(want, &audited->wants)
        if (want->type == slot->came.type && text_equal(want->key, entry->key) &&
            (want->on_conflict == ON_CONFLICT_APPEND || !slot->now.winner) &&
            is_wanted_by(run, slot, want, entry))
            return false;
    return true;
}

/* With `audited`, only that policy's entries. */
static void revert_unwanted(struct slots *slots, struct slot *slot,
                            const struct participant *audited)
{
    struct run *run = slots->run;
    struct record_entries unwanted = {0};

    for (size_t i = 0; i <= slot->now.items.count; i++) {
        const struct record_entry *entry = i ? slot->now.items.items[i - 1] : slot->now.owner;
        if (entry && (!audited || is_given_up(run, audited, slot, entry)) &&
            !is_wanted(run, slot, entry))
            VECTOR_PUSH(run->arena, &unwanted, entry);
    }
    if (unwanted.count) {
        save(slots, slot);
        revert_entries(run, slot, &unwanted);
    }
}

/* Entries that the pod no longer bears out go, unless that would be a write we may not make. */
static void drop_outdated(struct run *run, struct key_ownership *came)
{
    struct record_entries kept = {0};

    VECTOR_EACH(entry, &came->repeats)
        record_drop(&run->record, *entry);
    VECTOR_EACH(entry, &came->outdated)
        if (entry_authority(run, came, *entry) == MAY_WRITE)
            record_drop(&run->record, *entry);
        else
            VECTOR_PUSH(run->arena, &kept, *entry);
    came->outdated = kept;
}

static void grant_each(struct slots *slots, const struct turn *turn, struct wants wants)
{
    struct budget *budget = &slots->run->budget;

    VECTOR_EACH(want, &wants) {
        if (budget_is_spent(budget))
            return;
        size_t due = budget->spent[budget_account(budget)] + GRANT_STEPS + want->value.length / 8;
        struct slot *slot = slot_for(slots, want->type, want->key);
        if (want->on_conflict == ON_CONFLICT_APPEND)
            slot_prepare_list(slots->run, slot, want->value);
        save(slots, slot);
        grant_want(turn, slot, want);
        if (budget->spent[budget_account(budget)] < due)
            budget_spend(budget, due - budget->spent[budget_account(budget)]);
    }
}

/* A rule that doesn't fit still wins its slots, and keeps what it already has in them. */
static bool take_turn(struct slots *slots, struct participant *participant, struct wants wants)
{
    struct run *run = slots->run;
    struct turn turn = turn_of(run, participant, wants.items->rule);
    const struct mark mark = run_mark(run);
    size_t saved = slots->saved.count, notes = turn.notes->count;

    grant_each(slots, &turn, wants);
    const struct note *overflow =
        turn.rule->kind->apply ? run_overflow_of_all_room(run, &mark) : run_overflow(run, &mark);
    if (!overflow && !budget_is_spent(&run->budget))
        return true;
    take_back(slots, &mark, saved);
    turn.notes->count = notes;
    if (budget_is_spent(&run->budget))
        return false;
    VECTOR_EACH(want, &wants)
        want->conflict = overflow;
    grant_each(slots, &turn, wants);
    return !budget_is_spent(&run->budget);
}

static void take_turns(struct slots *slots, struct participant *participant)
{
    struct wants rest = participant->wants;

    while (rest.items && rest.count) {
        struct wants of_rule = {rest.items, 1, 0};
        while (of_rule.count < rest.count && rest.items[of_rule.count].rule == rest.items->rule)
            of_rule.count++;
        if (!take_turn(slots, participant, of_rule)) {
            run_out(slots->run, participant);
            return;
        }
        rest.items += of_rule.count;
        rest.count -= of_rule.count;
    }
}

/* Enforces an Audit policy at its own turn, keeps its notes, and takes the rest back. */
static void try_out(struct slots *slots, struct participant *audited)
{
    struct run *run = slots->run;
    const struct mark mark = run_mark(run);
    size_t saved = slots->saved.count;

    if (record_has_policy(&run->record, audited->verdict.name))
        for (size_t i = 0; i < slots->recorded.count && !budget_is_spent(&run->budget); i++)
            revert_unwanted(slots, slots->recorded.items[i], audited);
    take_turns(slots, audited);
    take_back(slots, &mark, saved);
}

/* An Audit policy that no longer matches has no turn, but would revert what it once gave. */
static void try_out_unmatched(struct slots *slots)
{
    struct run *run = slots->run;
    struct text previous = NO_TEXT;

    run->budget.auditing = true;
    VECTOR_EACH(entry, &run->record.entries) {
        if (entry->policy.data == previous.data)
            continue;
        const struct policy *policy = run_policy(run, previous = entry->policy);
        struct participant *audited =
            policy && policy->audit ? run_participant(run, policy->name) : NULL;
        run_work_for(run, policy);
        if (audited && !audited->verdict.matched)
            try_out(slots, audited);
    }
    run->budget.auditing = false;
    run_work_for(run, NULL);
}

static void list_forced_keys(struct run *run, const struct slots *slots)
{
    VECTOR_EACH(slot, &slots->all) {
        const struct slot_state *now = &(*slot)->now;
        if (now->winner && now->winner->on_conflict == ON_CONFLICT_OVERWRITE && now->base.data &&
            text_equal(now->base, now->winner->value))
            VECTOR_PUSH(run->arena, &run->outcome.forced_keys[now->winner->type], now->winner->key);
    }
}

/* Each call is a phase, with an allowance of its own. */
static void each_matching(struct slots *slots, void (*act)(struct slots *, struct participant *))
{
    struct run *run = slots->run;

    budget_renew(&run->budget, BUDGET_FOR_METADATA);
    for (size_t i = 0; i < run->participants.count; i++) {
        struct participant *participant = run->participants.items[i];
        run->budget.auditing = participant->verdict.matched && participant->verdict.policy->audit;
        run_work_for(run, participant->verdict.policy);
        if (participant->verdict.matched)
            act(slots, participant);
    }
    run->budget.auditing = false;
    run_work_for(run, NULL);
}

static void ask(struct slots *slots, struct participant *participant)
{
    collect(slots->run, participant);
    announce(slots, participant);
}

static void answer(struct slots *slots, struct participant *participant)
{
    slots->saved.count = 0;
    if (participant->verdict.policy->audit)
        try_out(slots, participant);
    else
        take_turns(slots, participant);
}

static void follow_topology(struct slots *slots)
{
    struct slot *labels[TOPOLOGY_LABEL_COUNT];

    for (size_t i = 0; i < TOPOLOGY_LABEL_COUNT; i++)
        labels[i] = slot_for(slots, KEY_LABEL, text_of(topology_labels[i]));
    topology_follow(slots->run, labels);
}

void wants_grant(struct run *run)
{
    struct slots slots = {.run = run};

    VECTOR_EACH(came, &run->ownerships) {
        void **place = hash_index_slot(run->arena, &slots.by_key[came->type], came->key);
        add_slot(&slots, place, *came)->is_recorded = true;
    }
    slots.recorded = slots.all;
    each_matching(&slots, ask);
    budget_renew(&run->budget, BUDGET_FOR_METADATA);
    if (topology_may_be_copied(run))
        follow_topology(&slots);
    VECTOR_EACH(slot, &slots.recorded) {
        drop_outdated(run, &(*slot)->came);
        revert_unwanted(&slots, *slot, NULL);
    }
    if (run->moment != MOMENT_BINDING)
        try_out_unmatched(&slots);
    each_matching(&slots, answer);
    list_forced_keys(run, &slots);
}
