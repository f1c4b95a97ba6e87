#include "cli/reports/overview.h"

#include "base/clock.h"
#include "cli/reports/rollout_report.h"
#include "cli/terminal/terminal.h"
#include "controller/reconciler/status/conditions.h"
#include "controller/reconciler/troubles/refusal.h"
#include "controller/reconciler/troubles/scheduling.h"

struct inspector {
    struct overview *overview;
    struct cluster *cluster;
    const struct texts *names; /* none for all */
    struct engine engine;
    struct map stops; /* from a policy to a row that keeps it from starting other rollouts */
};

static void inspector_cleanup(struct inspector *inspector)
{
    map_cleanup(&inspector->stops);
}

enum state state_of(unsigned finding)
{
    if (finding == FINDING_PODS_REFUSED || finding == FINDING_NOT_SCHEDULED)
        return STATE_TROUBLE;
    if (finding >= REASON_COUNT)
        return STATE_ROLLOUT;
    if (finding == REASON_LEFTOVER)
        return STATE_LEFTOVER;
    if (finding == REASON_TEMPLATE_OUTDATED)
        return STATE_TEMPLATE_OUTDATED;
    return (const enum state[]){
        [COVERAGE_NEEDS_RECREATION] = STATE_NEEDS_RECREATION,
        [COVERAGE_PENDING] = STATE_PENDING,
        [COVERAGE_SKIPPED] = STATE_SKIPPED,
        [COVERAGE_UP_TO_DATE] = STATE_COUNT,
    }[reasons[finding].coverage];
}

static bool is_asked_for(const struct inspector *inspector, struct text policy)
{
    return !inspector->names->count || texts_contain(inspector->names, policy);
}

static bool is_listed(const struct inspector *inspector, const struct verdict *verdict,
                      const struct note *note)
{
    return state_of(note->reason) != STATE_COUNT && is_asked_for(inspector, verdict->name);
}

static bool has_listed_note(const struct inspector *inspector, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts)
        VECTOR_EACH(note, &verdict->notes)
            if (is_listed(inspector, verdict, note))
                return true;
    return false;
}

/* The output covers whole clusters, and is apt to be passed on. */
static struct note without_secrets(const struct note *note, struct arena *arena)
{
    struct note shown = *note;

    shown.differences = (struct differences){0};
    VECTOR_EACH(difference, &note->differences)
        VECTOR_PUSH(arena, &shown.differences, difference_without_secrets(difference, arena));
    return shown;
}

/* Without the cluster's policies, we can't always tell that a tenant's rule gives way. */
static bool operator_knows_better(const struct inspector *inspector, struct specimen *specimen,
                                  const struct verdict *verdict, const struct note *note)
{
    const struct live_policies *policies = &inspector->cluster->policies;

    if (!policies->clusters_are_hidden || !verdict->policy)
        return false;
    struct subject subject = specimen_subject(specimen);
    return is_overruled(live_policies_find(policies, verdict->name), note->reason, &subject);
}

/* Returns the set of states that it has listed. */
static unsigned list_notes(const struct inspector *inspector, struct specimen *specimen)
{
    unsigned states = 0;

    if (!has_listed_note(inspector, &specimen->outcome))
        return 0;
    struct outcome outcome = specimen_explain(specimen, inspector->engine);
    VECTOR_EACH(verdict, &outcome.verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            if (!is_listed(inspector, verdict, note) ||
                operator_knows_better(inspector, specimen, verdict, note))
                continue;
            const struct note shown = without_secrets(note, specimen->arena);
            specimen_report(specimen, verdict, &shown, note->reason);
            states |= 1U << state_of(note->reason);
        }
    }
    return states;
}

static struct rows *rows_of(const struct inspector *inspector)
{
    return &inspector->overview->survey.rows;
}

static struct row *list_finding(const struct inspector *inspector, struct subject subject,
                                const struct policy *policy, unsigned finding, struct text message)
{
    struct rows *rows = rows_of(inspector);
    struct row *row =
        rows_open(rows, subject, &(struct verdict){policy->name, .policy = policy}, finding);

    if (!row->remark.data)
        row->remark = arena_copy(&rows->arena, message);
    return row;
}

static bool is_reported(const struct inspector *inspector, const struct policy *policy,
                        unsigned finding, struct subject subject)
{
    return reported_finding(live_policies_find(&inspector->cluster->policies, policy->name),
                            finding, &subject)
        .data;
}

/* Only the operator has seen when a pod's scheduling gates went. */
static void list_scheduler_wait(const struct inspector *inspector, struct specimen *pod)
{
    struct scheduler_wait wait = scheduler_wait_of(pod->object, &pod->outcome, pod->arena);

    if (!wait.policy || !is_asked_for(inspector, wait.policy->name) ||
        clock_wall() - wait.created < SCHEDULER_PATIENCE_SECONDS ||
        (wait.was_gated &&
         !is_reported(inspector, wait.policy, FINDING_NOT_SCHEDULED, specimen_subject(pod))))
        return;
    rows_add_pod(rows_of(inspector),
                 list_finding(inspector, specimen_subject(pod), wait.policy, FINDING_NOT_SCHEDULED,
                              wait.message),
                 slice_string_at(pod->object, "metadata.name"));
}

static void inspect_pod(void *context, struct specimen *pod)
{
    const struct inspector *inspector = context;
    unsigned states = list_notes(inspector, pod);

    for (enum state state = 0; state < STATE_COUNT; state++)
        inspector->overview->pods_by_state[state] += (states >> state) & 1;
    list_scheduler_wait(inspector, pod);
}

static bool has_pods_to_replace(const struct inspector *inspector, struct subject workload,
                                struct text policy)
{
    workload.itself = false;
    const struct row *stale =
        rows_find(rows_of(inspector), workload, policy, REASON_NEEDS_RECREATION);
    const struct row *leftover = rows_find(rows_of(inspector), workload, policy, REASON_LEFTOVER);

    return (stale && stale->replaces_pods) || (leftover && leftover->replaces_pods);
}

static void list_rollout(struct inspector *inspector, struct subject workload,
                         const struct policy *policy, struct rollout_report report)
{
    struct row *stop = list_finding(inspector, workload, policy, report.finding, report.message);

    if (report.finding == FINDING_ROLLING)
        stop = rows_find(rows_of(inspector), workload, policy->name, FINDING_PODS_REFUSED);
    else if (report.finding != FINDING_ROLLOUT_STALLED)
        stop = NULL;
    if (stop && report.is_present)
        map_insert(&inspector->stops, policy->name)->value = stop;
}

static void inspect_workload(void *context, struct specimen *workload)
{
    struct inspector *inspector = context;

    list_notes(inspector, workload);
    POLICIES_IN(each, inspector->engine.rules, workload->namespace) {
        const struct policy *policy = *each;
        if (!is_asked_for(inspector, policy->name) || !policy_may_roll(policy))
            continue;
        const struct rollout_question question = {
            .rules = inspector->engine.rules,
            .policy = live_policies_find(&inspector->cluster->policies, policy->name),
            .subject = workload->subject,
            .workload = workload->object,
            .template = outcome_find(&workload->outcome, inspector->engine.rules, policy->name),
            .has_pods_to_replace = has_pods_to_replace(inspector, workload->subject, policy->name),
        };
        struct rollout_report state = rollout_report_of(&question, workload->arena);
        if (state.message.data)
            list_rollout(inspector, workload->subject, policy, state);
    }
}

static void inspect_controller(void *context, enum resource resource, struct slice *controller)
{
    const struct inspector *inspector = context;
    const struct slice *owner = controller_of(controller);
    struct subject subject = {
        slice_string_at(controller, "metadata.namespace"),
        owner ? slice_get_string(owner, "kind") : text_of(resources[resource].kind),
        slice_get_string(owner ?: slice_get(controller, "metadata"), "name"), true};
    AUTO(arena) arena = {0};

    if (!cache_options_cover(&inspector->cluster->settings.operator, subject.namespace))
        return;
    struct refusal refusal = refusal_of(&inspector->engine, resource, controller, &arena);
    VECTOR_EACH(policy, &refusal.policies)
        if (is_asked_for(inspector, (*policy)->name))
            list_finding(inspector, subject, *policy, FINDING_PODS_REFUSED, refusal.message);
}

static bool list_refusals(struct inspector *inspector, enum resource resource, struct error **error)
{
    struct cluster *cluster = inspector->cluster;
    AUTO(error) *failure = NULL;

    if (!cluster->policies.rules.by_name.count ||
        live_list(&cluster->live, resource, text_of(cluster->settings.namespace),
                  inspect_controller, inspector, &failure))
        return true;
    if (cluster->live.status != KUBE_FORBIDDEN)
        return error_set(error, "%s", failure->message);
    print_line(stderr, STYLE_PLAIN, "Note: you may not list %s, so their refused pods don't show",
               resources[resource].plural);
    inspector->overview->survey.is_partial = true;
    return true;
}

static void name_what_is_waited_for(const struct inspector *inspector)
{
    struct rows *rows = rows_of(inspector);

    VECTOR_EACH(row, rows) {
        const struct row *stop = map_get(&inspector->stops, (*row)->policy);
        if (stop && (*row)->topic == FINDING_ROLLOUT_WAITING && !(*row)->audit)
            (*row)->remark = arena_printf(&rows->arena, "it waits for %s %s/%s, which has %s",
                                          stop->subject.kind.data, stop->subject.namespace.data,
                                          stop->subject.name.data, finding_name(stop->topic));
    }
}

/* A stall in another namespace holds this one's rollouts up too. */
static bool is_only_reported(struct text line, const char *namespace)
{
    AUTO_FREE char *place = xasprintf(" %s/", namespace ?: "");
    bool is_in_view = !namespace || memmem(line.data, line.length, place, strlen(place));

    if (!is_in_view)
        return finding_line_is(line, FINDING_ROLLOUT_STALLED);
    return finding_line_is(line, FINDING_WRITE_FAILED) || finding_line_is(line, FINDING_FIGHT);
}

static size_t count_in(const struct slice *counts, const char *field)
{
    return (size_t)slice_integer(slice_get(counts, field), 0);
}

/* The operator has seen all that bears on the policy. */
static void take_operators_word(struct policy_overview *policy, struct arena *arena)
{
    const struct slice *counts = slice_at(policy->installed->resource, "status.pods");
    struct tally *tally = &policy->tally;

    policy->reported = reported_lines(policy->installed, NULL, arena);
    if (!counts || !live_policy_ready(policy->installed))
        return;
    policy->is_counted = true;
    tally->matched = count_in(counts, "matched");
    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        tally->pods[coverage] = count_in(counts, coverage_fields[coverage]);
    tally->changed = count_in(counts, "changed");
    tally->kept_own = count_in(counts, "keptOwn");
    tally->leftover = count_in(counts, "leftover");
}

static void add_policy(const struct inspector *inspector, struct text name)
{
    struct overview *overview = inspector->overview;
    struct arena *arena = &overview->survey.rows.arena;
    const struct live_policy *installed = live_policies_find(&inspector->cluster->policies, name);
    struct policy_overview policy = {survey_tally(&overview->survey, name), installed,
                                     .is_counted = !installed || installed->in_force};

    if (installed && is_tenants(installed->latest) && overview->survey.is_partial)
        take_operators_word(&policy, arena);
    else
        SLICE_EACH(line, slice_at(installed ? installed->resource : NULL, "status.findings"))
            if (slice_string(line).length &&
                is_only_reported(line->string, inspector->cluster->settings.namespace))
                VECTOR_PUSH(arena, &policy.reported, line->string);
    VECTOR_PUSH(arena, &overview->policies, policy);
}

static void add_policies(const struct inspector *inspector)
{
    const struct live_policies *installed = &inspector->cluster->policies;
    AUTO(map) deleted = {0};

    VECTOR_EACH(policy, installed)
        if (is_asked_for(inspector, policy->latest->name))
            add_policy(inspector, policy->latest->name);
    VECTOR_EACH(row, rows_of(inspector))
        if (!live_policies_find(installed, (*row)->policy) &&
            !map_insert(&deleted, (*row)->policy)->count++)
            add_policy(inspector, (*row)->policy);
}

/* Tenants' policies make no difference to one of the cluster's. */
static bool is_about_tenants(const struct texts *names)
{
    VECTOR_EACH(name, names)
        if (scope_of(*name).data)
            return true;
    return !names->count;
}

bool overview_make(struct overview *overview, struct cluster *cluster, const struct texts *names,
                   struct error **error)
{
    AUTO(inventory) inventory = survey_inventory(cluster);
    AUTO(inspector)
    inspector = {overview, cluster, names,
                 .engine =
                     command_engine(&cluster->settings, &cluster->policies.rules, &inventory)};
    struct surveyor surveyor = {&overview->survey, cluster,          &inventory, inspector.engine,
                                inspect_pod,       inspect_workload, &inspector};

    if (!list_refusals(&inspector, RESOURCE_REPLICA_SET, error) ||
        !list_refusals(&inspector, RESOURCE_REPLICATION_CONTROLLER, error) ||
        !survey_run(&surveyor, error))
        return false;
    rows_sort(&overview->survey.rows);
    name_what_is_waited_for(&inspector);
    add_policies(&inspector);
    overview->lacks_policies = is_about_tenants(names) && cluster_note_hidden_tenants(cluster);
    overview->lacks_policies |= cluster->policies.clusters_are_hidden;
    overview->survey.is_partial |= overview->lacks_policies;
    return true;
}

bool overview_is_well(const struct overview *overview)
{
    VECTOR_EACH(policy, &overview->policies)
        if (!policy->installed || policy->installed->remark.data || policy->reported.count ||
            !text_is(slice_get_string(live_policy_ready(policy->installed), "status"), "True"))
            return false;
    return !overview->survey.rows.count && !overview->survey.is_partial;
}
