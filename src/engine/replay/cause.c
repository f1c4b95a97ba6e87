/*
 * The history has a policy's last 32 changes of mode or match. For a policy from before an upgrade
 * it starts at the last edit, so an older pod gets a vaguer cause. A pod from the same second as an
 * edit counts as older than the edit, or as audited if the policy was in Audit mode on either side
 * of it.
 *
 * A pod that "got an earlier form of this rule" was created after the edit: through a replica that
 * didn't have it yet, or as a copy of an older pod. One that "lacks part of this rule" may have a
 * container that a later webhook added.
 */
#include "engine/replay/cause.h"

#include "engine/match/match.h"
#include "policy/history.h"

#define BEFORE_RULE "created before this rule"
#define BEFORE_EDIT "created before this rule was edited"

/* Times are whole seconds, so a pod may be of the periods on both sides of an edit. */
static bool may_be_of(const struct history *history, const struct period *period, int64_t created)
{
    bool is_last = period == &history->periods.items[history->periods.count - 1];

    return created >= period->onset.in_force && (is_last || created <= period[1].onset.in_force);
}

static bool was_audited(const struct history *history, int64_t created)
{
    VECTOR_EACH(period, &history->periods)
        if (period->audit && may_be_of(history, period, created))
            return true;
    return false;
}

/* NULL if the pod is younger than the onset. Otherwise `before`, unless the edit was waiting. */
static const char *cause_in_onset(const struct history *history, struct onset onset,
                                  int64_t created, const char *before)
{
    if (created <= onset.written)
        return before;
    if (created > onset.in_force)
        return NULL;
    return onset.written == history->created
               ? "created while the policy was invalid or not yet in force"
               : "created while an edit of the policy was invalid or not yet in force";
}

static bool may_be_of_other_match(const struct history *history, const struct period *period,
                                  int64_t created)
{
    struct text present = history->periods.items[history->periods.count - 1].match_digest;

    return may_be_of(history, period, created) && !text_equal(period->match_digest, present);
}

static const char *cause_in_match(const struct turn *turn, const struct history *history,
                                  int64_t created)
{
    static const char *const causes[] = {
        [HINDSIGHT_MATCHED] = NULL,
        [HINDSIGHT_LEFT_OUT] = "created before match took it in",
        [HINDSIGHT_BEYOND_PERCENT] = "created before match.percent took its workload in",
        [HINDSIGHT_UNKNOWN] = "created before match was edited",
    };
    const char *cause = NULL;

    VECTOR_EACH(period, &history->periods)
        if (!cause && may_be_of_other_match(history, period, created))
            cause = causes[period->match
                               ? match_in_hindsight(turn->run, turn->rule->policy, period->match)
                               : HINDSIGHT_UNKNOWN];
    return cause;
}

/* There is a replay if the record lists a spec rule, which shows that the webhook saw the pod. */
static const char *cause_in_record(const struct run *run)
{
    if (run->replay)
        return "the rule did not apply when the pod was created; something such as its labels, "
               "its namespace, a claim or another policy has changed since";
    return "the webhook was not reached when the pod was created, or the rule did not apply then";
}

static const char *why_it_missed_the_rule(const struct turn *turn, const struct rule_history *rule,
                                          int64_t created)
{
    const struct history *history = turn->rule->policy->history;

    if (created >= rule->added.in_force && was_audited(history, created))
        return "created while the policy was in Audit mode";
    return cause_in_onset(history, rule->added, created, BEFORE_RULE)
               ?: cause_in_onset(history, history->periods.items->onset, created,
                                 "created before an edit of the policy")
               ?: cause_in_match(turn, history, created)
               ?: cause_in_onset(history, rule->edited, created, BEFORE_EDIT)
               ?: cause_in_record(turn->run);
}

const char *staleness_cause(const struct turn *turn, bool was_edited)
{
    const struct rule_history *rule = history_of_rule(turn->rule);
    int64_t created = creation_time(turn->run->pod);

    if (turn->recorded && !was_edited)
        return "lacks part of this rule";
    if (!rule || !created)
        return was_edited ? BEFORE_EDIT : BEFORE_RULE;
    if (!was_edited)
        return why_it_missed_the_rule(turn, rule, created);
    return cause_in_onset(turn->rule->policy->history, rule->edited, created, BEFORE_EDIT)
               ?: "got an earlier form of this rule";
}

static bool has_match_of_its_creation(const struct history *history, int64_t created)
{
    VECTOR_EACH(period, &history->periods)
        if (may_be_of_other_match(history, period, created))
            return false;
    return created >= history->periods.items->onset.in_force;
}

bool has_other_match_by_now(const struct run *run, const struct policy *policy)
{
    return policy->history && !has_match_of_its_creation(policy->history, creation_time(run->pod));
}

/* Takes some tests out, and is true if there were any. */
typedef bool waiver(struct match *tests);

static bool waive_condition(struct match *tests, unsigned inputs)
{
    bool reads_them = tests->when && (tests->when->inputs & inputs);

    if (reads_them)
        tests->when = NULL;
    return reads_them;
}

static bool waive_what_the_pod_has(struct match *tests)
{
    bool has_any =
        tests->pod_selector.count || tests->annotation_selector.count || tests->images.count;

    tests->pod_selector.count = tests->annotation_selector.count = tests->images.count = 0;
    tests->allow_opt_out = false;
    return waive_condition(tests, 1U << INPUT_OBJECT) || has_any;
}

static bool waive_labels_of_others(struct match *tests)
{
    bool has_any = tests->namespace_selector.count || tests->workload_selector.count;

    tests->namespace_selector.count = tests->workload_selector.count = 0;
    return waive_condition(tests, 1U << INPUT_NAMESPACE | 1U << INPUT_WORKLOAD) || has_any;
}

/* Whether the policy would match if the waived tests all came out in its favour. */
static bool could_match(struct run *run, const struct policy *policy, waiver *waive)
{
    AUTO(arena) scratch = {0};
    struct match lenient = policy->match;

    waive(&lenient);
    lenient.any_of = lenient.exclude = (struct matches){0};
    VECTOR_EACH(entry, &policy->match.any_of)
        waive(VECTOR_PUSH(&scratch, &lenient.any_of, *entry));
    VECTOR_EACH(entry, &policy->match.exclude) {
        struct match rest = *entry;
        if (!waive(&rest))
            VECTOR_PUSH(&scratch, &lenient.exclude, rest);
    }
    return match_in_hindsight(run, policy, &lenient) == HINDSIGHT_MATCHED;
}

bool has_drifted_out_of_match(struct run *run, const struct policy *policy)
{
    if (!run->controller || !policy->history ||
        !has_match_of_its_creation(policy->history, creation_time(run->pod)))
        return false;
    /* With `anyOf` or `exclude` either may be the cause, and relabelling a namespace must count. */
    return could_match(run, policy, waive_what_the_pod_has) &&
           !could_match(run, policy, waive_labels_of_others);
}
