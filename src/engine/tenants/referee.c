/*
 * With the rehearsals a pod is evaluated about four times.
 *
 * A rule that lost may still apply at a second admission, if the cluster's rule had changed nothing
 * there. Say the cluster gives a default image to containers without a CPU limit, and a container
 * has its own image, which the tenant thus may not rewrite. If the tenant also adds a limit, the
 * cluster's rule no longer selects the container at the second call, and the rewrite applies.
 */
#include "engine/tenants/referee.h"

#include "engine/evaluate.h"
#include "engine/forgery.h"
#include "engine/tenants/claims.h"
#include "engine/tenants/fouls.h"
#include "engine/tenants/rehearsal.h"

/* Past this, the rules that are yet to be cleared stay barred. */
enum {
    BUDGET_FOR_REHEARSALS = 4 * 1000 * 1000
};

struct referee {
    struct run *run;
    struct stage stage;
    struct arena arena;
    struct hash_index *bars;
    const struct slice *pod; /* as it comes to admission */
    /* The cluster's policies by themselves: on that pod, and if need be on their own result. */
    struct run *alone, *alone_again;
    struct claims claims;
};

static void referee_cleanup(struct referee *referee)
{
    referee->run->outcome.steps += referee->stage.steps;
    arena_cleanup(&referee->arena);
}

static bool is_skip(const struct note *note)
{
    return reasons[note->reason].coverage == COVERAGE_SKIPPED;
}

static bool is_skip_or_change(const struct note *note)
{
    return is_skip(note) || note->reason == REASON_CHANGED;
}

static bool is_clusters(const struct verdict *verdict, bool audit)
{
    return verdict->policy && !is_tenants(verdict->policy) && verdict->policy->audit == audit;
}

static const struct verdict *verdict_in(const struct run *run, struct text policy)
{
    static const struct verdict silent;

    return outcome_find(&run->outcome, run->engine->rules, policy) ?: &silent;
}

static bool has_like(const struct verdict *verdict, const struct note *wanted)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == wanted->reason && text_equal(note->rule, wanted->rule) &&
            text_equal(note->winner, wanted->winner))
            return true;
    return false;
}

static bool has_new_note(const struct verdict *verdict, const struct verdict *usual,
                         bool (*counts)(const struct note *))
{
    VECTOR_EACH(note, &verdict->notes)
        if (counts(note) && !has_like(usual, note))
            return true;
    return false;
}

/* The first of the cluster's enforced policies that fares otherwise than in `usual`, or absent. */
static struct text disturbed_policy(const struct run *run, const struct run *usual,
                                    bool (*counts)(const struct note *))
{
    VECTOR_EACH(verdict, &run->outcome.verdicts) {
        const struct verdict *other = verdict_in(usual, verdict->name);

        if (is_clusters(verdict, false) &&
            (verdict->matched != other->matched || has_new_note(verdict, other, counts)))
            return verdict->policy->name;
    }
    VECTOR_EACH(verdict, &usual->outcome.verdicts)
        if (is_clusters(verdict, false) && verdict->matched &&
            !verdict_in(run, verdict->name)->matched)
            return verdict->policy->name;
    return NO_TEXT;
}

static struct run *admit_without_tenant(struct referee *referee, struct arena *arena,
                                        const struct slice *pod)
{
    return rehearse_run(&referee->stage, arena,
                        (struct rehearsal){MOMENT_CREATE, pod, .without_tenant = true});
}

/* What the cluster's policies would do to their own result too isn't the tenant's fault. */
static struct text unsatisfied_policy(struct referee *referee, const struct run *trial)
{
    if (slice_equal(trial->spec, referee->alone->spec))
        return NO_TEXT;
    const struct run *again = admit_without_tenant(referee, trial->arena, trial->pod);

    if (!again->outcome.changed && !disturbed_policy(again, referee->alone, is_skip).data)
        return NO_TEXT;
    if (!referee->alone_again)
        referee->alone_again = admit_without_tenant(referee, &referee->arena, referee->alone->pod);
    return disturbed_policy(again, referee->alone_again, is_skip_or_change);
}

/* Under the bars as they stand. */
static struct foul find_foul(struct referee *referee)
{
    AUTO(arena) arena = {0};
    const struct run *trial =
        rehearse_run(&referee->stage, &arena,
                     (struct rehearsal){MOMENT_CREATE, referee->pod, .bars = referee->bars});
    struct text disturbed = disturbed_policy(trial, referee->alone, is_skip);
    const struct claim *claim = disturbed.data ? NULL : broken_claim(&referee->claims, trial);

    if (claim)
        return (struct foul){claim->policy, claim->path};
    if (disturbed.data)
        return (struct foul){disturbed, text_of(FOUL_OF_RULES)};
    return (struct foul){unsatisfied_policy(referee, trial), text_of(FOUL_OF_RESULT)};
}

static void bar(struct referee *referee, struct rules rules, const struct note *why)
{
    VECTOR_EACH(rule, &rules)
        *hash_index_slot_at(referee->run->arena, referee->bars, *rule) = (void *)why;
}

/* Lifts the bars of as many of these rules as do no harm, the earlier ones first. */
static void clear(struct referee *referee, struct rules rules)
{
    const size_t half = rules.count / 2;

    if (!rules.count)
        return;
    bar(referee, rules, NULL);
    const struct foul foul = find_foul(referee);
    if (!foul.policy.data)
        return;
    bar(referee, rules, half ? &over_budget : foul_note(referee->run, rules.items[0], foul));
    if (!half)
        foul_remember(referee->run, rules.items[0], foul);
    if (half && referee->stage.steps < BUDGET_FOR_REHEARSALS)
        clear(referee, (struct rules){rules.items, .count = half});
    if (half && referee->stage.steps < BUDGET_FOR_REHEARSALS)
        clear(referee, (struct rules){rules.items + half, .count = rules.count - half});
}

/* Bars the rules that the record says were barred before, and returns the others. */
static struct rules bar_as_before(struct referee *referee, struct rules rules)
{
    struct run *run = referee->run;
    struct rules open = {0};

    VECTOR_EACH(rule, &rules) {
        const struct foul foul =
            run->record.stored.data ? foul_recall(run, *rule) : (struct foul){0};

        if (foul.policy.data)
            bar(referee, (struct rules){rule, .count = 1}, foul_note(run, *rule, foul));
        else
            VECTOR_PUSH(run->arena, &open, *rule);
    }
    return open;
}

/* The tenant's enforced spec rules. A policy's first scheduler rule takes the turn of them all. */
static struct rules contenders(struct run *run)
{
    struct rules rules = {0};

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;

        if (!verdict->matched || !is_tenants(verdict->policy) || verdict->policy->audit)
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules)
            if ((*rule)->kind->apply && ((*rule)->hash.data || !(*rule)->position))
                VECTOR_PUSH(run->arena, &rules, *rule);
    }
    return rules;
}

static bool may_concern_cluster(const struct run *run)
{
    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;

        if (!is_tenants(verdict->policy) && (verdict->matched || verdict->undecided))
            return true;
    }
    VECTOR_EACH(entry, &run->record.entries)
        if (entry->type == ENTRY_RULE && !scope_of(entry->policy).data)
            return true;
    /* Only these look past what the record says of the author's pod. */
    VECTOR_EACH(policy, &run->engine->rules->cluster.policies)
        if (((*policy)->match.wants_proof || (*policy)->match.conditions.count) &&
            match_admits_namespace(&(*policy)->match, run->namespace))
            return true;
    return false;
}

static bool cluster_audits(const struct run *run)
{
    VECTOR_EACH(participant, &run->participants)
        if (is_clusters(&(*participant)->verdict, true) && (*participant)->verdict.matched)
            return true;
    return false;
}

/* An Audit policy bars nothing. Enforced it would, so it reports no loss to a tenant. */
static void spare_audits(struct referee *referee, struct rules rules, const struct slice *pod)
{
    struct run *run = referee->run;

    bar(referee, rules, &over_budget);
    referee->stage.engine.explain = run->engine->explain;
    const struct run *undisturbed = rehearse_run(
        &referee->stage, run->arena, (struct rehearsal){run->moment, pod, .bars = referee->bars});
    VECTOR_EACH(verdict, &run->outcome.verdicts) {
        const struct verdict *usual = verdict_in(undisturbed, verdict->name);

        if (is_clusters(verdict, true) && has_new_note(verdict, usual, is_skip))
            *verdict = usual->policy
                           ? *usual
                           : (struct verdict){.name = verdict->name, .policy = verdict->policy};
    }
}

/* For that. A second admission finds the tenant's changes in the pod, where no bar reaches them. */
static const struct slice *pod_for_audits(struct referee *referee)
{
    struct run *run = referee->run;

    if (!cluster_audits(run))
        return NULL;
    return record_may_be_forged(run) ? pod_without_changes(&referee->stage, run->arena)
                                     : slice_copy(run->arena, run->pod);
}

static void judge(struct run *run, const struct mark *start, struct rules rules)
{
    AUTO(referee) referee = {run, stage_for(run), .bars = ARENA_NEW(run->arena, hash_index)};
    const struct slice *unedited = pod_for_audits(&referee);

    referee.pod = run->moment == MOMENT_CREATE
                      ? run->pod
                      : pod_without_changes(&referee.stage, &referee.arena);
    referee.alone = admit_without_tenant(&referee, &referee.arena, referee.pod);
    referee.claims = claims_of(referee.alone);
    /* The cluster's look-ups come first, since a review gets only so many. This run is void. */
    if (run->outcome.incomplete)
        bar(&referee, rules, &over_budget);
    else
        clear(&referee, bar_as_before(&referee, rules));
    run->bars = referee.bars;
    evaluate(run, start);
    if (unedited)
        spare_audits(&referee, rules, unedited);
}

struct outcome evaluate_with_referee(struct run *run, const struct mark *start)
{
    bool runs_spec_rules = run->moment == MOMENT_CREATE || run->moment == MOMENT_RECONCILE;
    struct rules rules =
        runs_spec_rules && run->tenant->policies.count ? contenders(run) : (struct rules){0};

    if (!rules.count || !may_concern_cluster(run) || run_refusal(run))
        return evaluate(run, start);
    judge(run, start, rules);
    return run->outcome;
}
