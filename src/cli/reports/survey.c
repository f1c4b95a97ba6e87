#include "cli/reports/survey.h"

#include "cli/terminal/terminal.h"
#include "engine/differences/narrowing.h"

struct inventory survey_inventory(struct cluster *cluster)
{
    return (struct inventory){
        .cluster = cluster, .lists = true, .namespace = text_of(cluster->settings.namespace)};
}

static bool lacks_a_fact(const struct outcome *outcome)
{
    VECTOR_EACH(fact, &outcome->facts)
        if (fact->state == FACT_FAILED && !fact_is_optional(fact->query.kind))
            return true;
    return false;
}

/* The operator can read what the user can't, so it skips no rule for that. */
static void drop_failed_lookups(struct verdict *verdict)
{
    size_t kept = 0;

    VECTOR_EACH(note, &verdict->notes)
        if (note->reason != REASON_LOOKUP_FAILED)
            verdict->notes.items[kept++] = *note;
    verdict->notes.count = kept;
}

static struct outcome evaluate(const struct specimen *specimen, const struct engine *engine)
{
    struct slice *copy = slice_copy(specimen->arena, specimen->object);
    const struct pod_request pod = {MOMENT_RECONCILE, copy, .namespace = specimen->namespace};
    const struct workload_request workload = {WORKLOAD_INSPECT, specimen->kind, copy,
                                              .namespace = specimen->namespace};
    struct outcome outcome = specimen->kind
                                 ? engine_run_workload(engine, &workload, specimen->arena)
                                 : engine_run_pod(engine, &pod, specimen->arena);

    if (lacks_a_fact(&outcome))
        VECTOR_EACH(verdict, &outcome.verdicts)
            if (scope_of(verdict->name).data)
                drop_failed_lookups(verdict);
    return outcome;
}

struct outcome specimen_explain(const struct specimen *specimen, struct engine engine)
{
    engine.explain = true;
    struct outcome outcome = evaluate(specimen, &engine);
    outcome_narrow(&outcome, specimen->arena);
    return outcome;
}

struct subject specimen_subject(struct specimen *specimen)
{
    if (!specimen->subject.kind.data)
        specimen->subject = subject_of_pod(specimen->object, specimen->namespace,
                                           &specimen->surveyor->engine.facts, specimen->arena);
    return specimen->subject;
}

struct row *specimen_report(struct specimen *specimen, const struct verdict *verdict,
                            const struct note *note, unsigned topic)
{
    struct rows *rows = &specimen->surveyor->survey->rows;
    struct row *row = rows_open(rows, specimen_subject(specimen), verdict, topic);

    if (!specimen->kind)
        rows_add_pod(rows, row, slice_string_at(specimen->object, "metadata.name"));
    if (note) {
        const struct note reported = note_as_reported(verdict, note, specimen->arena);
        rows_add_note(rows, row, &reported);
        row->replaces_pods |=
            action_for(verdict, note) == ACTION_RECREATE && !awaits_edit(verdict, note);
    }
    return row;
}

/* Not if the pod was skipped only for a look-up that the user may not make. */
static bool is_coverage_known(const struct verdict *verdict)
{
    VECTOR_EACH(note, &verdict->notes)
        if (reasons[note->reason].coverage == COVERAGE_SKIPPED)
            return true;
    return verdict->coverage != COVERAGE_SKIPPED || !is_tenants(verdict->policy);
}

static void count_verdict(struct survey *survey, const struct verdict *verdict)
{
    struct map_entry *entry = map_insert(&survey->tallies, verdict->name);
    struct tally *tally = entry->value = entry->value ?: ARENA_NEW(&survey->rows.arena, tally);

    tally->leftover += verdict_has_reason(verdict, REASON_LEFTOVER);
    if (!verdict->matched)
        return;
    tally->matched++;
    tally->pods[verdict->coverage] += is_coverage_known(verdict);
    tally->changed += verdict->has_changed_pod;
    tally->kept_own += verdict->kept_own;
}

struct tally survey_tally(const struct survey *survey, struct text policy)
{
    const struct tally *counted = map_get(&survey->tallies, policy);
    struct tally tally = counted ? *counted : (struct tally){0};

    tally.policy = policy;
    return tally;
}

static bool is_in_scope(const struct surveyor *surveyor, const struct specimen *specimen)
{
    return !surveyor->inventory->failure &&
           cache_options_cover(&surveyor->cluster->settings.operator, specimen->namespace);
}

static void visit_pod(void *context, UNUSED enum resource resource, struct slice *pod)
{
    struct surveyor *surveyor = context;
    AUTO(arena) arena = {0};
    struct specimen specimen = {.object = pod,
                                .namespace = slice_string_at(pod, "metadata.namespace"),
                                .arena = &arena,
                                .surveyor = surveyor};

    if (pod_is_finished(pod) || !is_in_scope(surveyor, &specimen))
        return;
    surveyor->survey->pods++;
    specimen.outcome = evaluate(&specimen, &surveyor->engine);
    VECTOR_EACH(verdict, &specimen.outcome.verdicts)
        count_verdict(surveyor->survey, verdict);
    surveyor->on_pod(surveyor->context, &specimen);
}

static void visit_workload(void *context, enum resource resource, struct slice *workload)
{
    struct surveyor *surveyor = context;
    struct text namespace = slice_string_at(workload, "metadata.namespace");
    AUTO(arena) arena = {0};
    struct specimen specimen = {
        .object = workload,
        .kind = followed_kind_of(resource),
        .namespace = namespace,
        .arena = &arena,
        .surveyor = surveyor,
        .subject = {namespace, text_of(resources[resource].kind),
                    slice_string_at(workload, "metadata.name"), true},
    };

    if (slice_at(workload, "metadata.deletionTimestamp") || !is_in_scope(surveyor, &specimen))
        return;
    specimen.outcome = evaluate(&specimen, &surveyor->engine);
    surveyor->on_workload(surveyor->context, &specimen);
}

static bool is_followed(const struct lineup *lineup, enum resource resource)
{
    VECTOR_EACH(policy, &lineup->policies)
        if (policy_follows(*policy, resource))
            return true;
    return false;
}

static bool is_followed_by_tenants(const struct ruleset *rules, enum resource resource)
{
    MAP_EACH(tenant, &rules->tenants)
        if (is_followed(tenant->value, resource))
            return true;
    return false;
}

static bool visit_workloads(struct surveyor *surveyor, enum resource resource, struct error **error)
{
    struct live *live = &surveyor->cluster->live;
    bool is_needed = is_followed(&surveyor->engine.rules->cluster, resource);
    AUTO(error) *failure = NULL;

    if ((!is_needed && !is_followed_by_tenants(surveyor->engine.rules, resource)) ||
        live_list(live, resource, surveyor->inventory->namespace, visit_workload, surveyor,
                  &failure))
        return true;
    if (is_needed || live->status != KUBE_FORBIDDEN)
        return error_set(error, "%s", failure->message);
    print_line(stderr, STYLE_PLAIN, "Note: you may not list %s, so their rollouts don't show",
               resources[resource].plural);
    surveyor->survey->is_partial = true;
    return true;
}

bool survey_run(struct surveyor *surveyor, struct error **error)
{
    struct live *live = &surveyor->cluster->live;
    const struct inventory *inventory = surveyor->inventory;

    if (!live_list(live, RESOURCE_POD, inventory->namespace, visit_pod, surveyor, error))
        return false;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (!visit_workloads(surveyor, resource, error))
            return false;
    surveyor->survey->is_partial |=
        inventory->is_partial || surveyor->cluster->policies.clusters_are_hidden;
    return !inventory->failure || error_set(error, "%s", inventory->failure->message);
}

void survey_cleanup(struct survey *survey)
{
    map_cleanup(&survey->tallies);
    rows_cleanup(&survey->rows);
}
