#include "engine/metadata/grant.h"

#include "engine/checks/checks.h"
#include "engine/metadata/authority.h"
#include "engine/metadata/before_after.h"
#include "engine/metadata/label_guard.h"
#include "engine/metadata/premises.h"
#include "engine/metadata/transfers.h"

/* By enum key_type. */
static const char *const NOUNS[] = {"label", "annotation"};

/* Annotations can be long, and notes are for one line. */
enum {
    LONGEST_QUOTE = 80
};

#define QUOTE_ARGS(text) TEXT_ARGS(text_truncate(text, LONGEST_QUOTE))

static struct record_entry entry_for(const struct want *want, struct text replaced)
{
    const struct policy *policy = want->rule->policy;

    return (struct record_entry){
        .policy = policy->name,
        .type = want->on_conflict == ON_CONFLICT_APPEND ? ENTRY_ITEM : (enum entry_type)want->type,
        .key = want->key,
        .value = want->value,
        .replaced = replaced,
        .retain = !policy->reconcile.revert,
    };
}

/* What is ours and still wanted passes to the policy that wants it now. */
static void take_over(struct run *run, const struct slot *slot, const struct record_entry *entry,
                      const struct want *want)
{
    bool has_room = !want->conflict || want->conflict->reason != REASON_TOO_LARGE;

    if (!entry || !has_room || text_equal(entry->policy, want->rule->policy->name) ||
        policy_authority(run, &slot->came, want->rule->policy) != MAY_WRITE)
        return;
    record_drop(&run->record, entry);
    run_record(run, entry_for(want, entry->replaced));
}

static bool passes_guard(const struct turn *turn, const struct slot *slot)
{
    const struct key_ownership *key = &slot->came;
    const struct note *conflict =
        key->type == KEY_LABEL ? label_conflict(turn->run, key->key, !key->value.data) : NULL;

    if (conflict)
        turn_report(turn, conflict);
    return !conflict;
}

static void note_change(const struct turn *turn, const struct slot *slot, const struct want *want)
{
    enum reason reason = REASON_CHANGED;

    if (turn->run->moment == MOMENT_RECONCILE)
        reason = REASON_PENDING;
    else if (turn->run->template_frozen)
        reason = REASON_TEMPLATE_OUTDATED;
    if (want->on_conflict == ON_CONFLICT_APPEND)
        turn_note(turn, reason, "add \"%.*s\" to annotation %.*s", QUOTE_ARGS(want->value),
                  TEXT_ARGS(want->key));
    else
        turn_note(turn, reason, "set %s %.*s to \"%.*s\"", NOUNS[want->type], TEXT_ARGS(want->key),
                  QUOTE_ARGS(want->value));
    show_grant(turn, slot, want);
}

static void note_satisfied(const struct turn *turn, const struct want *want)
{
    turn_note(turn, REASON_UP_TO_DATE, "%s %.*s %s \"%.*s\"", NOUNS[want->type],
              TEXT_ARGS(want->key), want->on_conflict == ON_CONFLICT_APPEND ? "has" : "is",
              QUOTE_ARGS(want->value));
}

/* Says what a want that the pod doesn't satisfy comes to, and is true if it is to be written. */
static bool may_write(const struct turn *turn, const struct slot *slot, const struct want *want,
                      const struct note *conflict)
{
    enum authority authority = policy_authority(turn->run, &slot->came, want->rule->policy);

    if (authority == MAY_NOTHING || !passes_guard(turn, slot))
        return false;
    conflict = conflict ?: want_conflict(turn->run, want);
    if (conflict)
        turn_report(turn, conflict);
    else
        note_change(turn, slot, want);
    return !conflict && authority == MAY_WRITE;
}

static bool is_set_to(struct text current, struct text wanted)
{
    return current.data && text_equal(current, wanted);
}

static bool updates_copy(const struct slot *slot, const struct want *want)
{
    return slot->from_kubernetes.data && rule_mirrors(want->rule, want->key);
}

/* Keep yields to a value that somebody else set, even after one of our rules overwrote it. */
static bool yields(const struct slot *slot, const struct want *want)
{
    return want->on_conflict == ON_CONFLICT_KEEP && key_original(&slot->came).data &&
           !updates_copy(slot, want);
}

static bool is_kept(const struct turn *turn, const struct slot *slot, const struct want *want)
{
    if (!yields(slot, want))
        return false;
    turn_note(turn, REASON_VALUE_KEPT, "%s %.*s is already \"%.*s\"", NOUNS[want->type],
              TEXT_ARGS(want->key), QUOTE_ARGS(slot->came.base));
    return true;
}

static void win_value(const struct turn *turn, struct slot *slot, const struct want *want)
{
    if (is_set_to(slot->came.base, want->value)) {
        note_satisfied(turn, want);
        take_over(turn->run, slot, slot->now.owner, want);
    } else if (!is_kept(turn, slot, want) && may_write(turn, slot, want, want->conflict)) {
        struct text replaced =
            updates_copy(slot, want) ? slot->from_kubernetes : key_original(&slot->came);
        slot_set(turn->run, slot, want->rule, entry_for(want, replaced));
    }
}

static struct text contested(struct run *run, const struct want *want)
{
    return arena_printf(run->arena, "%s %.*s", NOUNS[want->type], TEXT_ARGS(want->key));
}

static void lose_value(const struct turn *turn, const struct slot *slot, const struct want *loser)
{
    const struct want *winner = slot->now.winner;
    bool agree =
        loser->on_conflict == winner->on_conflict && text_equal(loser->value, winner->value);
    bool is_set = is_set_to(slot->now.base, loser->value);

    if (loser->rule->policy == winner->rule->policy) {
        turn_note(turn, REASON_NO_MATCH, "%s gives the key first", winner->rule->id.data);
    } else if (!agree && !is_set) {
        turn_report(turn, run_outranked(turn->run, winner->rule, contested(turn->run, loser)));
    } else if (is_set && is_set_to(slot->came.base, loser->value) && (agree || !slot->came.owner)) {
        note_satisfied(turn, loser);
    } else if (!is_kept(turn, slot, loser)) {
        /* No conflict: it fares as the winner does. */
        may_write(turn, slot, loser, loser->conflict ?: winner->conflict);
    }
}

static void want_item(const struct turn *turn, struct slot *slot, const struct want *want)
{
    struct text original = key_original(&slot->came);
    const struct record_entry *entry;

    if (slot_lists(slot, want->value, &entry)) {
        note_satisfied(turn, want);
        if (hash_index_get(&slot->item_wants, want->value) == want)
            take_over(turn->run, slot, entry, want);
    } else if (may_write(turn, slot, want, want->conflict)) {
        slot_append(turn->run, slot, want->rule,
                    entry_for(want, original.length ? NO_TEXT : original));
    }
}

/* One that is invalid, can't be tested or retains its work wants nothing, but gives nothing up. */
static bool is_held_by_cluster(struct run *run, const struct slot *slot,
                               const struct record_entry *entry)
{
    return entry && !scope_of(entry->policy).data &&
           revert_authority(run, &slot->came, entry) != MAY_WRITE;
}

/*
 * A rule that found its key in the pod left no entry. So if it can't tell what it wants now, it may
 * have won the key before, and the pod's own value stays.
 */
static struct text presumed_holder(struct run *run, const struct slot *slot,
                                   const struct want *want)
{
    if (slot->is_recorded || !slot->came.value.data || yields(slot, want))
        return NO_TEXT;
    const struct rule *rule = doubtful_rule_for(run, want->type, want->key);

    return rule ? rule->policy->name : NO_TEXT;
}

/* The policy of the cluster's that keeps a tenant's want from the slot; otherwise absent. */
static struct text superior_of(struct run *run, const struct slot *slot, const struct want *want)
{
    const struct want *winner = slot->now.winner;

    if (!is_tenants(want->rule->policy))
        return NO_TEXT;
    if (winner && !is_tenants(winner->rule->policy))
        return winner->rule->policy->name;
    if (is_held_by_cluster(run, slot, slot->now.owner))
        return slot->now.owner->policy;
    VECTOR_EACH(item, &slot->now.items)
        if (budget_spend(&run->budget, 2) && is_held_by_cluster(run, slot, *item))
            return (*item)->policy;
    return presumed_holder(run, slot, want);
}

static void yield_to(const struct turn *turn, const struct slot *slot, const struct want *want,
                     struct text superior)
{
    const struct record_entry *entry;
    bool has_it = want->on_conflict == ON_CONFLICT_APPEND ? slot_lists(slot, want->value, &entry)
                                                          : is_set_to(slot->now.base, want->value);

    if (has_it)
        note_satisfied(turn, want);
    else
        turn_report(turn, run_yielded(turn->run, superior, contested(turn->run, want)));
}

void grant_want(const struct turn *turn, struct slot *slot, const struct want *want)
{
    struct text superior = superior_of(turn->run, slot, want);

    if (superior.data) {
        yield_to(turn, slot, want, superior);
        return;
    }
    slot->now.winner = slot->now.winner ?: want;
    if (want->on_conflict == ON_CONFLICT_APPEND)
        want_item(turn, slot, want);
    else if (is_set_to(slot->on_binding, want->value) &&
             text_equal(want->value, slot->now.winner->value))
        note_satisfied(turn, want);
    else if (slot->now.winner == want)
        win_value(turn, slot, want);
    else
        lose_value(turn, slot, want);
}

bool takes_in_item(struct run *run, const struct slot *slot, const struct want *winner,
                   struct text item)
{
    return !is_set_to(slot->came.base, winner->value) && !yields(slot, winner) &&
           policy_authority(run, &slot->came, winner->rule->policy) == MAY_WRITE &&
           budget_spend(&run->budget, winner->value.length) &&
           text_list_contains(winner->value, item);
}

/* Reports the removal, or why the label must stay. */
static bool may_remove(struct run *run, const struct slot *slot, const struct record_entry *entry)
{
    struct turn turn = turn_of(run, run_participant(run, entry->policy), NULL);
    struct text item = entry->type == ENTRY_ITEM ? entry->value : NO_TEXT;

    if (!passes_guard(&turn, slot))
        return false;
    turn_note(&turn, REASON_REVERT, "remove %.*s%s%s %.*s", NAME_ARGS(item),
              item.data ? " from " : "", NOUNS[slot->came.type], NAME_ARGS(entry->key));
    show_revert(&turn, slot, entry);
    return true;
}

/* Says what reverting the entry comes to, and is true if its value or item is to go. */
static bool may_revert(struct run *run, struct slot *slot, const struct record_entry *entry)
{
    enum authority authority = revert_authority(run, &slot->came, entry);

    if (authority == MAY_NOTHING)
        return false;
    /*
     * An overwritten value stays, as the record is no proof of what was there before. Not so one
     * from a node that the pod isn't going to.
     */
    if (entry->type != ENTRY_ITEM && entry->replaced.data && run->moment != MOMENT_BINDING) {
        if (authority == MAY_WRITE)
            record_drop(&run->record, MOVE(slot->now.owner));
        return false;
    }
    return may_remove(run, slot, entry) && authority == MAY_WRITE;
}

void revert_entries(struct run *run, struct slot *slot, const struct record_entries *unwanted)
{
    struct record_entries going = {0};

    VECTOR_EACH(entry, unwanted)
        if (may_revert(run, slot, *entry))
            VECTOR_PUSH(run->arena, &going, *entry);
    if (going.count)
        slot_remove(run, slot, &going);
}

void revert_lost_copy(struct run *run, struct slot *slot, const struct policy *follower)
{
    const struct record_entry as_if_ours = {follower->name, ENTRY_LABEL, .key = slot->came.key};
    const struct record_entry *entry = slot->came.owner ?: &as_if_ours;

    if (slot->first_want && slot->first_want->on_conflict == ON_CONFLICT_OVERWRITE)
        return;
    run->budget.auditing = follower->audit;
    enum authority authority = revert_authority(run, &slot->came, entry);
    if (authority != MAY_NOTHING && may_remove(run, slot, entry) && authority == MAY_WRITE &&
        !follower->audit)
        slot_clear(run, slot);
    run->budget.auditing = false;
}
