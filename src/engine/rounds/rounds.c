/*
 * Admitting our own output again changes nothing, with these known exceptions. The first four take
 * a pod that was created with a record that doesn't fit today's policies, such as a copy of an
 * older pod:
 *
 * - A rule that was TooLarge may fit once our old annotations have been reverted.
 * - A value that we overwrote, and that no policy wants now, becomes the pod's own, for `match`
 *   too.
 * - So does what we add under a record of a later version.
 * - If two volume injections name one volume, its safeToEvict item may move between them in the
 *   record.
 * - A removal or a rewrite may apply whose condition holds only for the pod as we left it, such as
 *   !has(object.spec.initContainers) after another rule removed those. The record isn't trusted
 *   there.
 * - A removal may apply for which the first admission ran out of steps.
 * - Host ports that the server derives from a rule's hostNetwork may lift the skip of a rule that
 *   overwrites a port.
 */
#include "engine/rounds/rounds.h"

#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "engine/expressions/once.h"
#include "engine/expressions/spec_rule.h"
#include "engine/merge/derived.h"
#include "engine/differences/differences.h"
#include "engine/rounds/fill_in.h"
#include "engine/rounds/harms.h"
#include "engine/spec/images.h"
#include "engine/rounds/seat.h"

enum {
    /* A rule can clear the way for one before it, which can for another. It ends there. */
    MOST_ROUNDS = 4,
    /* One rule's failure may be another's doing, so this long only one is withdrawn at a time. */
    CAREFUL_TRIES = 8,
    BUDGET_FOR_CARE = BUDGET_FOR_SPEC / 4,
    /* Past this much work, nothing is begun that can be done without. */
    BUDGET_FOR_REPEATS = BUDGET_FOR_SPEC * 3 / 2,
    BUDGET_FOR_RETRIALS = BUDGET_FOR_SPEC / 32,
};

struct seats {
    VECTOR_FIELDS(struct seat);
};

static void play_round(struct run *run, struct seats seats);

static bool is_audit(const struct seat *seat)
{
    return seat->turn.rule->policy->audit;
}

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

/* Enforces an Audit policy along with the other seats, notes what it does, and takes all back. */
static void try_out(struct run *run, struct seats seats, struct participant *participant)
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

static bool may_repeat(const struct run *run)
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

static void play_round(struct run *run, struct seats seats)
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

/* New seats for the enforced policies' rules, and for those of `audited` if that isn't NULL. */
static struct seats enforced_seats(struct run *run, struct seats all,
                                   const struct participant *audited)
{
    struct seats seats = {0};

    VECTOR_EACH(seat, &all)
        if (!is_audit(seat) || seat->turn.participant == audited)
            VECTOR_PUSH(run->arena, &seats, (struct seat){.turn = seat->turn});
    return seats;
}

/* Nothing is known of what the policy's rules would come to. */
static void give_up_trial(struct run *run, struct participant *participant)
{
    participant->verdict.notes.count = participant->spec_wants.count = 0;
    participant->verdict.undecided = true;
    run_out(run, participant);
}

/*
 * At its own turn, an Audit policy's containers miss what the other rules would give them. So it
 * gets another trial, from the start: always if they were refused, and otherwise as long as those
 * trials are cheap. True if any policy did.
 */
static bool retry_audits(struct run *run, struct seats all, const struct mark *start)
{
    size_t round_steps = run->budget.spent[ACCOUNT_ENFORCED] - run->spec_start;
    size_t cheap_until = run->budget.spent[ACCOUNT_AUDITED] + BUDGET_FOR_RETRIALS;
    const struct participant *retried = NULL;

    VECTOR_EACH(seat, &all) {
        struct participant *participant = seat->turn.participant;
        /* A trial takes about a round, and the enforced rules then need one more. */
        bool is_cheap = run->budget.spent[ACCOUNT_AUDITED] + 2 * round_steps <= cheap_until &&
                        run->budget.left[ACCOUNT_AUDITED] >= BUDGET_FOR_SPEC / 2;
        if (!is_audit(seat) || !seat->gives_containers || participant == retried ||
            seat->turn.conflict == &over_budget || !(seat->turn.conflict || is_cheap))
            continue;
        if (run->budget.left[ACCOUNT_AUDITED] < (ptrdiff_t)round_steps) {
            give_up_trial(run, participant);
            continue;
        }
        run_rollback(run, start);
        run->budget.auditing = true;
        budget_spend(&run->budget, all.count);
        try_out(run, enforced_seats(run, all, retried = participant), participant);
    }
    return retried;
}

static bool needs_round(struct seats seats)
{
    VECTOR_EACH(seat, &seats)
        if (!is_audit(seat) && seat->needs_round)
            return true;
    return false;
}

static bool is_cut_short(struct seats seats)
{
    VECTOR_EACH(seat, &seats)
        if (!is_audit(seat) && seat->turn.conflict == &over_budget)
            return true;
    return false;
}

static bool has_applied(const struct seat *seat)
{
    return seat->has_acted && !seat->turn.conflict;
}

/*
 * True if the rounds differ in what they have for the annotations. The last one decides those, as
 * it would at a second admission.
 */
static bool carry_results(struct run *run, struct seats earlier, struct seats later)
{
    const struct seat *seat = earlier.items;
    bool wants_differ = false;

    VECTOR_EACH(heir, &later) {
        while (is_audit(seat))
            seat++;
        VECTOR_EACH(note, &seat->notes)
            if (note->reason == REASON_CHANGED)
                VECTOR_PUSH(run->arena, &heir->notes, *note);
        heir->changed_before = seat->changed_before || (seat->has_edits && !seat->turn.conflict);
        wants_differ |=
            seat->turn.rule->has_wants && (has_applied(seat) != has_applied(heir) ||
                                           !seat->turn.conflict != !heir->turn.conflict);
        seat++;
    }
    return wants_differ;
}

/* False if the round makes no difference. It is then taken back, and so is all since `start`. */
static bool play_further_round(struct run *run, struct seats *seats, const struct mark *start)
{
    struct seats next = enforced_seats(run, *seats, NULL);
    size_t changes = run->journal.changes;

    run->is_further_round = true;
    once_read_edits(run, run->journal.round_start);
    run->journal.round_start = run->journal.edits.count;
    run->watches.count = 0;
    authors_pod_read_parts_again(run);
    play_round(run, next);
    bool matters = carry_results(run, *seats, next) || run->journal.changes > changes;
    if (!matters || is_cut_short(next)) {
        run_rollback(run, start);
        return false;
    }
    *seats = next;
    return true;
}

/*
 * A second admission finds what the server has derived from our values, such as a request from a
 * limit. Keep yields to that, so a rule that was skipped may then apply. False if there is nothing.
 */
static bool fill_in_for_skipped_rules(struct run *run, struct seats seats)
{
    size_t changes = run->journal.changes;

    VECTOR_EACH(seat, &seats)
        if (!is_audit(seat) && may_be_mended_by_derived(seat->turn.conflict) && may_repeat(run) &&
            run->moment != MOMENT_DEBUG) {
            fill_in_all(run);
            break;
        }
    return run->journal.changes > changes;
}

/* Does now what admitting our own output again would do, so that it then does nothing. */
static struct seats play_further_rounds(struct run *run, struct seats seats)
{
    if (is_cut_short(seats))
        return seats;
    for (int round = 2; round <= MOST_ROUNDS && needs_round(seats) && may_repeat(run); round++) {
        const struct mark start = run_mark(run);
        if (play_further_round(run, &seats, &start))
            continue;
        if (!fill_in_for_skipped_rules(run, seats) || !play_further_round(run, &seats, &start))
            break;
    }
    return seats;
}

static void add_seat(struct run *run, struct seats *seats, struct participant *participant,
                     const struct rule *rule)
{
    bool is_for_debugging = rule->containers && (rule->containers->types & CONTAINER_DEBUG);

    if (run_bar(run, rule)) {
        struct turn turn = turn_of(run, participant, rule);
        turn_report(&turn, run_bar(run, rule));
        return;
    }
    /* What any rewrite leads to counts, so that a debug container's image is left like another. */
    run->budget.auditing = rule->policy->audit;
    run_work_for(run, rule->policy);
    if (rule->role != ROLE_GIVES && rule_is_on(run, rule))
        VECTOR_PUSH(run->arena, &run->by_role[rule->role], rule);
    run->budget.auditing = false;
    run_work_for(run, NULL);
    if (run->moment != MOMENT_DEBUG || is_for_debugging)
        VECTOR_PUSH(run->arena, seats, (struct seat){.turn = turn_of(run, participant, rule)});
}

static struct seats all_seats(struct run *run)
{
    struct seats seats = {0};

    VECTOR_EACH(participant, &run->participants) {
        if (!(*participant)->verdict.matched)
            continue;
        VECTOR_EACH(rule, &(*participant)->verdict.policy->rules)
            if ((*rule)->kind->apply)
                add_seat(run, &seats, *participant, *rule);
    }
    return seats;
}

/* Returns the enforced policies' seats, as the last round has left them. */
static struct seats play_all_rounds(struct run *run, struct seats seats, bool until_settled)
{
    const struct mark start = run_mark(run);

    run->spec_start = run->budget.spent[ACCOUNT_ENFORCED];
    play_round(run, seats);
    if (retry_audits(run, seats, &start)) {
        run->spec_start = run->budget.spent[ACCOUNT_ENFORCED];
        play_round(run, seats = enforced_seats(run, seats, NULL));
    }
    return until_settled ? play_further_rounds(run, seats) : seats;
}

void play_rounds(struct run *run, bool until_settled)
{
    const struct journal start = run->journal;

    budget_renew(&run->budget, BUDGET_FOR_SPEC);
    struct seats seats = all_seats(run);
    if (!seats.count)
        return;
    note_arrival(run);
    if (run->record.count || run->replay)
        once_read_footprints(run);
    images_undo(run);
    seats = play_all_rounds(run, seats, until_settled);
    renew_allowance(run, BUDGET_FOR_CONTAINERS);
    rewrite_images(run, seats);
    images_restore(run);
    renew_allowance(run, BUDGET_FOR_SPEC);
    for (size_t i = 0; i < seats.count;) {
        struct seats own = seats_of_policy(seats, i);
        if (!is_audit(own.items))
            report(run, own, own.items->turn.participant);
        i += own.count;
    }
    warn_of_harms(run, start.edits.count);
    if (run->moment == MOMENT_CREATE)
        fill_in_for_the_server(run);
}
