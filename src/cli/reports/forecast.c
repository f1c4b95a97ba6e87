#include "cli/reports/forecast.h"

#include "base/sort.h"

enum {
    MOST_VARIANTS = 10
};

struct forecaster {
    struct forecast *forecast;
    const struct texts *removals;
    struct engine before, after;
};

/* The facts as they will be once the removed policies are gone. */
static void find_fact_after(void *context, struct arena *arena, struct fact *fact)
{
    const struct forecaster *forecaster = context;
    const struct facts *facts = &forecaster->before.facts;

    if (fact->query.kind == FACT_POLICY && texts_contain(forecaster->removals, fact->query.name))
        fact->state = FACT_ABSENT;
    else
        facts->find(facts->context, arena, fact);
}

static bool notes_equal(const struct note *a, const struct note *b)
{
    return a->reason == b->reason && text_equal(a->rule, b->rule) &&
           text_equal(a->detail, b->detail) && a->is_correction == b->is_correction;
}

static bool is_news(const struct forecaster *forecaster, const struct outcome *before,
                    const struct verdict *verdict, const struct note *note)
{
    const struct verdict *earlier = outcome_find(before, forecaster->before.rules, verdict->name);

    if (earlier && !ruleset_find(forecaster->forecast->planned, verdict->name) &&
        !texts_contain(forecaster->removals, verdict->name))
        VECTOR_EACH(old, &earlier->notes)
            if (notes_equal(old, note))
                return false;
    return true;
}

static bool calls_for_action(const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts)
        VECTOR_EACH(note, &verdict->notes)
            if (action_for(verdict, note) != ACTION_COUNT)
                return true;
    return false;
}

static void plan_pod(void *context, struct specimen *pod)
{
    struct forecaster *forecaster = context;
    unsigned actions = 0;

    if (!calls_for_action(&pod->outcome))
        return;
    struct outcome before = specimen_explain(pod, forecaster->before);
    struct outcome after = specimen_explain(pod, forecaster->after);
    VECTOR_EACH(verdict, &after.verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            enum action action = action_for(verdict, note);
            if (action != ACTION_COUNT && is_news(forecaster, &before, verdict, note))
                actions |= specimen_report(pod, verdict, note, action)->audit ? 0 : 1U << action;
        }
    }
    for (enum action action = 0; action < ACTION_COUNT; action++)
        forecaster->forecast->pods_by_action[action] += (actions >> action) & 1;
}

/* The row for asking the webhook to change the workload's template. */
static struct row *report_rollout(struct specimen *workload, const struct verdict *verdict,
                                  const struct note *note)
{
    const struct rollout_obstacle *obstacle = rollout_obstacle(workload->object, workload->kind);
    struct row *row =
        specimen_report(workload, verdict, note, rollout_action(workload->kind, obstacle));

    row->remark = text_of(obstacle ? obstacle->cause : NULL);
    return row;
}

static void plan_template(const struct forecaster *forecaster, struct specimen *workload)
{
    struct outcome before = specimen_explain(workload, forecaster->before);
    struct outcome after = specimen_explain(workload, forecaster->after);

    VECTOR_EACH(verdict, &after.verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            if (note->reason != REASON_TEMPLATE_OUTDATED ||
                !is_news(forecaster, &before, verdict, note))
                continue;
            if (action_for(verdict, note) == ACTION_ROLL)
                report_rollout(workload, verdict, note);
            else
                specimen_report(workload, verdict, note, ACTION_REPORT);
        }
    }
}

/* The pods' row has the differences, and a restart changes none of them in the template. */
static void plan_restarts(const struct forecaster *forecaster, struct specimen *workload)
{
    struct rows *rows = &forecaster->forecast->survey.rows;
    struct subject its_pods = workload->subject;

    its_pods.itself = false;
    POLICIES_IN(policy, forecaster->after.rules, workload->namespace) {
        const struct verdict verdict = {(*policy)->name, .policy = *policy};
        const struct row *stale = policy_restarts(*policy, workload->kind)
                                      ? rows_find(rows, its_pods, verdict.name, ACTION_RECREATE)
                                      : NULL;
        if (!stale || !stale->replaces_pods)
            continue;
        struct row *rollout = report_rollout(workload, &verdict, NULL);
        VECTOR_EACH(note, &stale->notes)
            rows_add_note(rows, rollout,
                          &(struct note){note->reason, note->rule, .detail = note->detail});
    }
}

static void plan_workload(void *context, struct specimen *workload)
{
    if (calls_for_action(&workload->outcome))
        plan_template(context, workload);
    plan_restarts(context, workload);
}

static int compare_turns(const void *left, const void *right)
{
    const struct policy *a = *(const struct policy *const *)left,
                        *b = *(const struct policy *const *)right;

    return text_compare(a->namespace, b->namespace)
               ?: policy_runs_before(b, a) - policy_runs_before(a, b);
}

static void list_planned(struct forecast *forecast)
{
    MAP_EACH(entry, &forecast->planned->by_name)
        VECTOR_PUSH(&forecast->survey.rows.arena, &forecast->listed, entry->value);
    sort_stably(forecast->listed.items, forecast->listed.count, sizeof(const struct policy *),
                compare_turns);
}

bool forecast_make(struct forecast *forecast, struct cluster *cluster,
                   const struct ruleset *planned, const struct ruleset *after, struct error **error)
{
    AUTO(inventory) inventory = survey_inventory(cluster);
    struct forecaster forecaster = {
        forecast, &cluster->settings.removals,
        command_engine(&cluster->settings, &cluster->policies.rules, &inventory),
        command_engine(&cluster->settings, after, &inventory)};

    forecast->planned = planned;
    list_planned(forecast);
    forecast->survey.rows.most_variants = MOST_VARIANTS;
    forecaster.after.facts = (struct facts){find_fact_after, &forecaster};
    struct surveyor surveyor = {&forecast->survey, cluster,       &inventory, forecaster.after,
                                plan_pod,          plan_workload, &forecaster};
    if (!survey_run(&surveyor, error))
        return false;
    rows_sort(&forecast->survey.rows);
    forecast->survey.is_partial |= cluster_note_hidden_tenants(cluster);
    return true;
}
