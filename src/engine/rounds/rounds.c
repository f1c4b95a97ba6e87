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
#include "engine/expressions/once.h"
#include "engine/expressions/spec_rule.h"
#include "engine/merge/derived.h"
#include "engine/rounds/fill_in.h"
#include "engine/rounds/harms.h"
#include "engine/rounds/one_round.h"
#include "engine/spec/images.h"

enum {
    /* A rule can clear the way for one before it, which can for another. It ends there. */
    MOST_ROUNDS = 4,
    BUDGET_FOR_RETRIALS = BUDGET_FOR_SPEC / 32,
};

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
    conclude_rounds(run, play_all_rounds(run, seats, until_settled));
    warn_of_harms(run, start.edits.count);
    if (run->moment == MOMENT_CREATE)
        fill_in_for_the_server(run);
}
