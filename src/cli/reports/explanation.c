#include "cli/reports/explanation.h"

#include "cli/preview/admission.h"
#include "engine/differences/narrowing.h"
#include "engine/record/record.h"
#include "engine/workload.h"

static struct engine engine_on(struct inventory *inventory)
{
    const struct cluster *cluster = inventory->cluster;
    struct engine engine = command_engine(&cluster->settings, &cluster->policies.rules, inventory);

    engine.explain = true;
    return engine;
}

static void add_hidden(struct explanation *explanation, const struct slice *pod)
{
    AUTO(arena) arena = {0};
    struct record record = record_read(&arena, slice_get(pod, "metadata"));

    VECTOR_EACH(entry, &record.entries)
        if (live_policies_hide(&explanation->cluster->policies, entry->policy) &&
            scope_reaches(entry->policy, explanation->subject.namespace) &&
            !texts_contain(&explanation->hidden, entry->policy))
            VECTOR_PUSH(&explanation->arena, &explanation->hidden,
                        arena_copy(&explanation->arena, entry->policy));
}

static struct outcome evaluate_pod(struct explanation *explanation, struct slice *pod,
                                   struct arena *arena)
{
    struct engine engine = engine_on(&explanation->real);
    struct pod_request request = {MOMENT_RECONCILE, pod,
                                  .namespace = explanation->subject.namespace};

    add_hidden(explanation, pod);
    struct outcome outcome = engine_run_pod(&engine, &request, arena);
    outcome_narrow(&outcome, arena);
    return outcome;
}

static void explain_pod(struct explanation *explanation, struct slice *pod)
{
    explanation->outcome = evaluate_pod(explanation, pod, &explanation->arena);
    if (pod_is_mirror(pod))
        explanation->remark = "The operator leaves mirror pods alone.";
    else if (pod_is_finished(pod))
        explanation->remark = "The pod has finished or is being deleted, so the operator no longer "
                              "counts or patches it.";
}

struct grouping {
    struct explanation *explanation;
    struct text uid; /* the workload's */
    bool has_go_between;
    struct map numbers; /* of the groups, from 1, by their results */
};

static bool is_its_pod(const struct grouping *grouping, const struct slice *pod)
{
    struct explanation *explanation = grouping->explanation;
    struct engine engine = engine_on(&explanation->real);
    AUTO(arena) arena = {0};

    if (!grouping->has_go_between)
        return text_equal(slice_get_string(controller_of(pod), "uid"), grouping->uid);
    return text_equal(find_workload(pod, explanation->subject.namespace, &engine.facts, &arena).uid,
                      grouping->uid);
}

/* Pods that are right in different ways, as with the labels of different nodes, go together. */
static void describe_results(struct buffer *out, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts) {
        buffer_printf(out, "\n%.*s %d", TEXT_ARGS(verdict->name), verdict->matched);
        VECTOR_EACH(note, &verdict->notes) {
            buffer_printf(out, "\n%d %.*s ", note->reason, TEXT_ARGS(note->rule));
            if (note->reason != REASON_UP_TO_DATE && note->reason != REASON_NO_MATCH)
                buffer_add_text(out, note->detail);
            VECTOR_EACH(difference, &note->differences)
                difference_describe(out, difference, SIZE_MAX);
        }
    }
}

static void group_pod(void *context, UNUSED enum resource resource, struct slice *pod)
{
    struct grouping *grouping = context;
    struct explanation *explanation = grouping->explanation;
    struct pod_group group = {0};
    AUTO(buffer) results = {0};

    if (explanation->real.failure || pod_is_finished(pod) || !is_its_pod(grouping, pod))
        return;
    /* An outcome borrows from its pod, and the page that has this one is about to go. */
    group.outcome = evaluate_pod(explanation, live_keep(&group.arena, pod), &group.arena);
    describe_results(&results, &group.outcome);
    size_t *number = &map_insert(&grouping->numbers, buffer_text(&results))->count;
    if (*number) {
        arena_cleanup(&group.arena);
    } else {
        VECTOR_PUSH(&explanation->arena, &explanation->groups, group);
        *number = explanation->groups.count;
    }
    VECTOR_PUSH(&explanation->arena, &explanation->groups.items[*number - 1].names,
                arena_copy(&explanation->arena, slice_string_at(pod, "metadata.name")));
}

static bool group_pods(struct explanation *explanation, enum resource resource,
                       const struct slice *workload, struct error **error)
{
    struct grouping grouping = {
        .explanation = explanation,
        .uid = slice_string_at(workload, "metadata.uid"),
        .has_go_between = resource == RESOURCE_DEPLOYMENT || resource == RESOURCE_CRON_JOB,
    };
    bool listed = live_list(&explanation->cluster->live, RESOURCE_POD,
                            explanation->subject.namespace, group_pod, &grouping, error);

    map_cleanup(&grouping.numbers);
    return listed && (!explanation->real.failure ||
                      error_set(error, "%s", explanation->real.failure->message));
}

static bool has_pods_to_replace(const struct explanation *explanation, struct text policy)
{
    VECTOR_EACH(group, &explanation->groups) {
        const struct verdict *verdict =
            outcome_find(&group->outcome, &explanation->cluster->policies.rules, policy);
        if (verdict && verdict_replaces_pod(verdict))
            return true;
    }
    return false;
}

static void explain_rollouts(struct explanation *explanation, const struct slice *workload)
{
    const struct live_policies *policies = &explanation->cluster->policies;

    VECTOR_EACH(installed, policies) {
        if (!installed->in_force || !policy_may_roll(installed->in_force))
            continue;
        struct text name = installed->in_force->name;
        const struct rollout_question question = {
            &policies->rules,
            installed,
            explanation->subject,
            workload,
            outcome_find(&explanation->template, &policies->rules, name),
            has_pods_to_replace(explanation, name)};
        struct rollout_report state = rollout_report_of(&question, &explanation->arena);
        if (state.message.data)
            VECTOR_PUSH(&explanation->arena, &explanation->rollouts,
                        (struct policy_rollout){name, state});
    }
}

static void explain_template(struct explanation *explanation, enum workload_kind kind,
                             const struct slice *workload)
{
    struct engine engine = engine_on(&explanation->real);
    struct workload_request request = {WORKLOAD_INSPECT, kind,
                                       slice_copy(&explanation->arena, workload),
                                       .namespace = explanation->subject.namespace};

    explanation->template = engine_run_workload(&engine, &request, &explanation->arena);
    explain_rollouts(explanation, workload);
}

static bool explain_workload(struct explanation *explanation, enum resource resource,
                             const struct slice *workload, struct error **error)
{
    const struct admission admission = {.settings = &explanation->cluster->settings,
                                        .engine = engine_on(&explanation->made_up),
                                        .inventory = &explanation->made_up};

    explanation->real.lists = true;
    explanation->real.namespace = explanation->subject.namespace;
    if (!group_pods(explanation, resource, workload, error))
        return false;
    explanation->outcome = admit_next_pod(&admission, workload, &explanation->arena);
    if (followed_kind_of(resource))
        explain_template(explanation, followed_kind_of(resource), workload);
    return true;
}

/* The operator's findings on a pod go by its workload. */
static void add_reports(struct explanation *explanation, const struct slice *object)
{
    struct engine engine = engine_on(&explanation->real);
    struct subject subject = explanation->subject;

    if (explanation->is_pod)
        subject = subject_of_pod(object, subject.namespace, &engine.facts, &explanation->arena);
    VECTOR_EACH(policy, &explanation->cluster->policies) {
        struct policy_report report = {policy->latest->name,
                                       reported_lines(policy, &subject, &explanation->arena)};
        if (is_tenants(policy->latest) && report.lines.count)
            VECTOR_PUSH(&explanation->arena, &explanation->reports, report);
    }
}

static void allow_for_rights(struct explanation *explanation, const struct slice *object)
{
    const struct live_policies *policies = &explanation->cluster->policies;
    bool lacks_policies =
        cluster_note_hidden_tenants(explanation->cluster) || policies->clusters_are_hidden;

    explanation->is_partial = lacks_policies || explanation->real.is_partial;
    if (explanation->is_partial)
        add_reports(explanation, object);
    if (!policies->count)
        explanation->remark = no_policy_remark(lacks_policies);
}

bool explanation_make(struct explanation *explanation, enum resource resource, struct text name,
                      struct error **error)
{
    struct cluster *cluster = explanation->cluster;
    const char *namespace = cluster->settings.namespace;
    struct slice *object =
        live_get(&cluster->live, resource, text_of(namespace), name, &explanation->arena, error);

    if (!object)
        return error_wrap(error, "namespace %s", namespace);
    explanation->real.cluster = explanation->made_up.cluster = cluster;
    explanation->is_pod = resource == RESOURCE_POD;
    explanation->subject = (struct subject){text_of(namespace), text_of(resources[resource].kind),
                                            name, !explanation->is_pod};
    if (!cache_options_cover(&cluster->settings.operator, text_of(namespace))) {
        explanation->remark = "The operator leaves this namespace alone.";
        return true;
    }
    explanation->is_evaluated = true;
    if (explanation->is_pod)
        explain_pod(explanation, object);
    else if (!explain_workload(explanation, resource, object, error))
        return false;
    allow_for_rights(explanation, object);
    return true;
}

void explanation_cleanup(struct explanation *explanation)
{
    VECTOR_EACH(group, &explanation->groups)
        arena_cleanup(&group->arena);
    inventory_cleanup(&explanation->real);
    inventory_cleanup(&explanation->made_up);
    arena_cleanup(&explanation->arena);
}
