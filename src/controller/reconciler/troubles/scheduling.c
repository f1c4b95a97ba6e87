#include "controller/reconciler/troubles/scheduling.h"

#include "base/clock.h"
#include "engine/record/record.h"
#include "policy/kind.h"

#define FIELD "schedulerName"

static const struct slice *scheduled_condition(const struct slice *pod)
{
    return slice_find_by(slice_at(pod, "status.conditions"), "type", text_of("PodScheduled"));
}

/* The API server sets this one itself, and it stays after the gates until a scheduler speaks. */
static bool is_about_gates(const struct slice *condition)
{
    return text_is(slice_get_string(condition, "reason"), "SchedulingGated");
}

static bool has_had_no_word(const struct slice *pod)
{
    const struct slice *condition = scheduled_condition(pod);

    return !slice_string_at(pod, "spec.nodeName").length &&
           !slice_first(slice_at(pod, "spec.schedulingGates")) &&
           (!condition || is_about_gates(condition));
}

/* Whether the rule is of the sort that the entry records, and sends pods to this scheduler. */
static bool is_recorded_by(const struct rule *rule, const struct record_entry *entry,
                           struct text scheduler)
{
    if (strcmp(rule->kind->list, "schedulerRules") == 0)
        return entry_is_scheduler(entry) && text_equal(entry->value, scheduler);
    const struct slice *given =
        as_overlay(rule) ? slice_get(as_overlay(rule)->pod.written, FIELD) : NULL;
    return (is_hole(given) || text_equal(slice_string(given), scheduler)) &&
           (text_equal(entry->key, rule->id) || text_equal(entry->value, rule->hash));
}

static bool is_living(const struct outcome *outcome, struct text policy)
{
    VECTOR_EACH(verdict, &outcome->verdicts)
        if (verdict->policy && text_equal(verdict->name, policy))
            return true;
    return false;
}

/* A renamed policy has taken over the entries of its predecessor. */
static bool has_sent(const struct verdict *verdict, const struct outcome *outcome,
                     const struct record *record, struct text scheduler)
{
    if (text_equal(record_find_rule(record, verdict->name, text_of(RECORD_SCHEDULER)), scheduler))
        return true;
    VECTOR_EACH(entry, &record->entries) {
        if (entry->type != ENTRY_RULE ||
            !(text_equal(entry->policy, verdict->name) ||
              (verdict->has_changed_pod && !is_living(outcome, entry->policy))))
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules)
            if (is_recorded_by(*rule, entry, scheduler))
                return true;
    }
    return false;
}

struct scheduler_wait scheduler_wait_of(const struct slice *pod, const struct outcome *outcome,
                                        struct arena *arena)
{
    struct text scheduler = slice_string_at(pod, "spec." FIELD);
    struct scheduler_wait wait = {.was_gated = is_about_gates(scheduled_condition(pod))};

    if (!scheduler.length || !has_had_no_word(pod) ||
        !timestamp_parse(slice_string_at(pod, "metadata.creationTimestamp"), &wait.created))
        return wait;
    struct record record = record_read(arena, slice_get(pod, "metadata"));
    VECTOR_EACH(verdict, &outcome->verdicts)
        if (!wait.policy && verdict->policy && has_sent(verdict, outcome, &record, scheduler))
            wait.policy = verdict->policy;
    wait.message = arena_printf(
        arena, "no word from the scheduler %.*s for over a minute; check that it is running",
        NAME_ARGS(scheduler));
    return wait;
}
