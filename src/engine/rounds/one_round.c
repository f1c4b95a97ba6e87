#include "engine/rounds/one_round.h"

#include "engine/checks/checks.h"
#include "engine/differences/differences.h"
#include "engine/rounds/harms.h"
#include "engine/spec/images.h"

enum {
    /* One rule's failure may be another's doing, so this long only one is withdrawn at a time. */
    CAREFUL_TRIES = 8,
    BUDGET_FOR_CARE = BUDGET_FOR_SPEC / 4,
    BUDGET_FOR_REPEATS = BUDGET_FOR_SPEC * 3 / 2,
};

/* An Audit policy's rules act only while it is on trial. */
static bool may_act(const struct seat *seat)
{
    return !is_audit(seat) || seat->turn.run->budget.auditing;
}

static bool is_rewrite(const struct seat *seat)
{
    return seat->turn.rule->role == ROLE_REWRITES;
}

static bool is_in_round(const struct seat *seat)
{
    return may_act(seat) && !is_rewrite(seat);
}

static void rewrite_images_of(struct run *run, struct seats seats, bool of_tenant)
{
    bool is_planned = false;

    VECTOR_EACH(seat, &seats) {
        if (!may_act(seat) || !is_rewrite(seat) || is_tenants(seat->turn.rule->policy) != of_tenant)
            continue;
        if (!is_planned)
            images_plan(run, of_tenant);
        is_planned = true;
        seat_take(seat);
        seat_apply(seat);
        seat_conclude(seat, false);
    }
}

/* Only here does a tenant go first, so that the cluster's rewrites apply to its results. */
static void rewrite_images(struct run *run, struct seats seats)
{
    rewrite_images_of(run, seats, true);
    rewrite_images_of(run, seats, false);
}

/* Hands the results of one policy's rules to it, while the pod is as they left it. */
static void report(struct run *run, struct seats seats, struct participant *participant)
{
    participant->spec_wants.count = 0;
    run_work_for(run, participant->verdict.policy);
    VECTOR_EACH(seat, &seats) {
        if (seat->turn.participant != participant)
            continue;
        VECTOR_EACH(note, &seat->notes)
            VECTOR_PUSH(run->arena, &participant->verdict.notes, *note);
        if (seat->changed_before)
            seat->turn.conflict = NULL;
        if (seat->turn.rule->has_wants && budget_spend(&run->budget, 1))
            seat->turn.rule->kind->want(&seat->turn);
    }
    /* Wants that were cut short would have the rest reverted. */
    participant->verdict.undecided |= budget_is_spent(&run->budget);
    run_work_for(run, NULL);
}

/* The seats of the policy that has the one at `position`, from there on. */
static struct seats seats_of_policy(struct seats all, size_t position)
{
    struct seats own = {all.items + position, 1, 0};

    while (position + own.count < all.count &&
           own.items[own.count].turn.participant == own.items->turn.participant)
        own.count++;
    return own;
}

void try_out(struct run *run, struct seats seats, struct participant *participant)
{
    const struct mark mark = run_mark(run);

    run->budget.auditing = true;
    run->on_trial = participant->verdict.policy;
    play_round(run, seats);
    rewrite_images(run, seats);
    participant->verdict.notes.count = 0;
    report(run, seats, participant);
    warn_of_harms(run, mark.journal.edits.count);
    differences_collect(run, mark.journal.edits.count);
    participant->node_name = slice_get_string(run->spec, "nodeName");
    run_rollback(run, &mark);
    run->on_trial = NULL;
    run->budget.auditing = false;
}

/* An Audit policy's trial takes place at its own turn, so the others needn't run again for it. */
static void apply_all(struct run *run, struct seats seats)
{
    for (size_t i = 0; i < seats.count;) {
        struct seat *seat = &seats.items[i];
        if (may_act(seat)) {
            if (!is_rewrite(seat))
                seat_apply(seat);
            i++;
            continue;
        }
        struct seats own = seats_of_policy(seats, i);
        VECTOR_EACH(each, &own)
            each->withdrawn = NULL;
        try_out(run, own, seat->turn.participant);
        i += own.count;
    }
}

/* Audit policies share one allowance among all that is done for them, and so do a tenant's. */
static void renew_allowance(struct run *run, ptrdiff_t steps)
{
    if (!run->budget.auditing)
        run->budget.left[ACCOUNT_ENFORCED] = steps;
}

/* False if a rule is skipped whose containers are in the pod. */
static bool stands(struct seats seats)
{
    VECTOR_EACH(seat, &seats)
        if (is_in_round(seat) && seat->has_added && seat->turn.conflict)
            return false;
    return true;
}

/* Each step has its own allowance, so that the last rules' containers starve no other rule. */
static bool try_round(struct run *run, struct seats seats)
{
    VECTOR_EACH(seat, &seats)
        if (is_in_round(seat))
            seat_take(seat);
    renew_allowance(run, BUDGET_FOR_CONTAINERS);
    VECTOR_EACH(seat, &seats)
        if (is_in_round(seat) && seat->turn.rule->has_containers)
            seat_add_containers(seat);
    renew_allowance(run, BUDGET_FOR_SPEC);
    apply_all(run, seats);
    renew_allowance(run, BUDGET_FOR_CONTAINERS);
    if (!stands(seats))
        return false;
    VECTOR_EACH(seat, &seats)
        if (is_in_round(seat) && seat->has_added)
            seat_verify(seat);
    return stands(seats);
}

/* Audit policies' trials are bounded by their one allowance. */
static bool has_spent(const struct run *run, size_t steps)
{
    return !run->budget.auditing && run->budget.spent[ACCOUNT_ENFORCED] >= run->spec_start + steps;
}

bool may_repeat(const struct run *run)
{
    return !budget_is_spent(&run->budget) && !has_spent(run, BUDGET_FOR_REPEATS);
}

/* Withdraws at least one rule, so the tries come to an end. */
static void withdraw(struct run *run, struct seats seats, size_t tries)
{
    bool wants_more = true;

    VECTOR_EACH(seat, &seats) {
        const struct note *conflict = seat->turn.conflict;
        if (!is_in_round(seat) || seat->withdrawn)
            continue;
        if (conflict == &over_budget || (seat->gives_containers && !may_repeat(run))) {
            seat->withdrawn = conflict ?: &over_budget;
        } else if (seat->has_added && conflict && wants_more) {
            seat->withdrawn = conflict;
            wants_more = tries >= CAREFUL_TRIES || has_spent(run, BUDGET_FOR_CARE);
        }
    }
}

static void try_until_it_stands(struct run *run, struct seats seats, const struct mark *start)
{
    for (size_t tries = 1; !try_round(run, seats); tries++) {
        withdraw(run, seats, tries);
        run_rollback(run, start);
    }
}

static bool breaks_limit_ranges(struct run *run, size_t first_edit)
{
    EDITS_EACH(edit, &run->journal, first_edit)
        if (edit_changes(edit) && resources_owner(run, edit))
            return slice_first(run_limit_ranges(run)) &&
                   (resources_conflict(run, whole_scope(run)) || budget_is_spent(&run->budget));
    return false;
}

/*
 * Rules may meet a LimitRange only together, as when one adds a sidecar and another gives it
 * limits. So their result is checked first, and only if that fails is each rule's, to find the one
 * to skip.
 */
static void try_within_limit_ranges(struct run *run, struct seats seats)
{
    const bool outer_defers = run->defers_limit_ranges;
    const struct mark start = run_mark(run);

    run->defers_limit_ranges = true;
    try_until_it_stands(run, seats, &start);
    run->defers_limit_ranges = false;
    if (breaks_limit_ranges(run, start.journal.edits.count)) {
        run_rollback(run, &start);
        VECTOR_EACH(seat, &seats)
            seat->withdrawn = NULL;
        try_until_it_stands(run, seats, &start);
    }
    run->defers_limit_ranges = outer_defers;
}

void play_round(struct run *run, struct seats seats)
{
    try_within_limit_ranges(run, seats);
    /* Any other rule may want more of the pod once that rule applies. */
    bool has_lifted_skip = false;
    VECTOR_EACH(seat, &seats)
        has_lifted_skip |=
            is_in_round(seat) && seat->was_skipped && seat->has_edits && !seat->turn.conflict;
    VECTOR_EACH(seat, &seats)
        if (is_in_round(seat))
            seat_conclude(seat, has_lifted_skip);
}

void conclude_rounds(struct run *run, struct seats seats)
{
    renew_allowance(run, BUDGET_FOR_CONTAINERS);
    rewrite_images(run, seats);
    images_restore(run);
    renew_allowance(run, BUDGET_FOR_SPEC);
    const struct participant *reported = NULL;
    VECTOR_EACH(seat, &seats) {
        if (is_audit(seat) || seat->turn.participant == reported)
            continue;
        report(run, seats_of_policy(seats, (size_t)(seat - seats.items)), seat->turn.participant);
        reported = seat->turn.participant;
    }
}
