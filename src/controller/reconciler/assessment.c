#include "controller/reconciler/assessment.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/metrics.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/deleted_policies.h"
#include "engine/workload.h"

static struct metric evaluations = {
    .name = "podmutator_reconciler_evaluations_total",
    .help = "Times that the reconciler has evaluated a pod or a workload. At rest it stands still.",
    .type = METRIC_COUNTER,
    .labels = {"resource"},
};

/* With no namespace and no name, it stands for the whole store. */
static struct text dependency_name(struct arena *arena, enum resource resource,
                                   struct text namespace, struct text name)
{
    return arena_printf(arena, "%d/%.*s/%.*s", resource,
                        TEXT_ARGS(resources[resource].namespaced ? namespace : NO_TEXT),
                        TEXT_ARGS(name));
}

static struct text store_name(struct arena *arena, enum resource resource)
{
    return dependency_name(arena, resource, NO_TEXT, NO_TEXT);
}

/* Most pods read these, so it isn't worth the memory to note which do. */
static bool is_read_by_whole_namespace(enum resource resource)
{
    return resource == RESOURCE_NAMESPACE || resource == RESOURCE_LIMIT_RANGE;
}

/* A tenant may edit what lies in its namespace, but not the Namespace itself. */
static void requeue_namespace_of(struct queue *queue, const struct stored_object *object)
{
    if (stored_object_namespace(object).data)
        queue_tenant(queue, stored_object_namespace(object));
    else
        queue_namespace(queue, stored_object_name(object));
}

void dependents_requeue(struct reconciler *reconciler, enum resource resource,
                        const struct stored_object *object)
{
    AUTO(arena) arena = {0};

    if (is_read_by_whole_namespace(resource)) {
        requeue_namespace_of(&reconciler->queue, object);
        return;
    }
    group_visit(&reconciler->dependents,
                dependency_name(&arena, resource, stored_object_namespace(object),
                                stored_object_name(object)),
                requeue_for_input);
    /* Any class may be, or have been, the default one. */
    if (resource == RESOURCE_STORAGE_CLASS)
        group_visit(&reconciler->dependents, store_name(&arena, resource), requeue_for_input);
}

void dependents_requeue_store(struct reconciler *reconciler, enum resource resource)
{
    AUTO(arena) arena = {0};
    struct text name = store_name(&arena, resource);

    group_visit(&reconciler->dependents, name, requeue);
    group_visit(&reconciler->unanswered, name, requeue);
}

/* A store that fails may do so for ever, so nothing waits for its dependents. */
static void depend_on_store(struct assessment *assessment, enum resource resource, bool failing)
{
    struct reconciler *reconciler = assessment->reconciler;

    placement_join(&assessment->placement,
                   failing ? &reconciler->dependents : &reconciler->unanswered,
                   store_name(assessment->arena, resource));
    assessment->incomplete |= !failing;
}

static void find_fact(void *context, struct arena *arena, struct fact *fact)
{
    struct assessment *assessment = context;
    struct reconciler *reconciler = assessment->reconciler;
    const struct fact_query *query = &fact->query;

    if (query->kind == FACT_POLICY) {
        bool gone = deleted_policies_confirm(reconciler->deleted_policies, &assessment->placement,
                                             query->name);
        fact->state = gone ? FACT_ABSENT : FACT_FOUND;
        return;
    }
    enum resource resource = fact_resource(query->kind);
    cache_find_fact(reconciler->cache, arena, fact);
    if (fact->state == FACT_PENDING || fact->state == FACT_FAILED)
        depend_on_store(assessment, resource, fact->state == FACT_FAILED);
    else if (!is_read_by_whole_namespace(resource))
        placement_join(&assessment->placement, &reconciler->dependents,
                       dependency_name(assessment->arena, resource, query->namespace, query->name));
}

/* A finding can do without the name of its workload, so nothing waits for that store. */
static void find_controller(void *context, struct arena *arena, struct fact *fact)
{
    struct assessment *assessment = context;
    enum resource resource = fact_resource(fact->query.kind);

    if (store_synced(cache_store(assessment->reconciler->cache, resource))) {
        find_fact(assessment, arena, fact);
    } else {
        fact->state = FACT_PENDING;
        depend_on_store(assessment, resource, true);
    }
}

static struct text own_subject(const struct assessment *assessment)
{
    const struct tracked *tracked = assessment->tracked;

    return finding_subject_key(
        assessment->arena,
        (struct finding_subject){assessment->namespace, stored_object_name(tracked->object),
                                 text_of(resources[tracked->resource].kind), false});
}

static struct text workload_subject(struct assessment *assessment)
{
    /* A ReplicaSet's controller is found in the same way as a pod's. */
    struct workload_name workload =
        find_workload(assessment->object, assessment->namespace,
                      &(struct facts){find_controller, assessment}, assessment->arena);

    return finding_subject_key(
        assessment->arena,
        (struct finding_subject){assessment->namespace, workload.name, workload.kind,
                                 assessment->tracked->resource == RESOURCE_POD});
}

static struct text subject_of(struct assessment *assessment)
{
    enum resource resource = assessment->tracked->resource;

    if (assessment->subject.data)
        return assessment->subject;
    assessment->names_workload = (resource == RESOURCE_POD || resource == RESOURCE_REPLICA_SET) &&
                                 controller_of(assessment->object);
    assessment->subject =
        assessment->names_workload ? workload_subject(assessment) : own_subject(assessment);
    return assessment->subject;
}

static void remember(struct map *pool, struct map_entry **kept, struct text text)
{
    struct map_entry *before = *kept;

    *kept = text.data ? intern(pool, text) : NULL;
    intern_release(pool, before);
}

struct slice *assessment_read(const struct assessment *assessment)
{
    const struct tracked *tracked = assessment->tracked;

    return store_read(cache_store(assessment->reconciler->cache, tracked->resource),
                      tracked->object, assessment->arena);
}

static void keep_results(struct assessment *assessment)
{
    struct reconciler *reconciler = assessment->reconciler;
    struct tracked *tracked = assessment->tracked;

    remember(&reconciler->sketches, &tracked->sketch,
             assessment->incomplete ? NO_TEXT : assessment->sketch);
    if (assessment->incomplete) {
        placement_keep(&assessment->placement);
        return;
    }
    reports_count(reconciler, tracked, assessment->counts);
    remember(&reconciler->subjects, &tracked->subject,
             assessment->names_workload ? assessment->subject : NO_TEXT);
}

void assess(struct reconciler *reconciler, struct tracked *tracked,
            void (*look)(struct assessment *assessment))
{
    const struct store *store = cache_store(reconciler->cache, tracked->resource);
    AUTO(arena) arena = {0};
    struct assessment assessment = {
        .reconciler = reconciler,
        .tracked = tracked,
        .arena = &arena,
        .now = clock_monotonic(),
        .engine = cache_engine(reconciler->cache, (struct facts){find_fact, &assessment}),
        .object = store_read(store, tracked->object, &arena),
        .namespace = stored_object_namespace(tracked->object),
        .placement = placement_open(tracked, &tracked->memberships, &arena),
    };

    assessment.engine.sketches = true;
    if (store_synced(store)) {
        metric_add(&evaluations, 1, LABELS(resources[tracked->resource].plural));
        look(&assessment);
    } else {
        depend_on_store(&assessment, tracked->resource, store_failure(store) != NULL);
        assessment.incomplete = true;
    }
    keep_results(&assessment);
    tracked->has_turn_to_write = false;
    queue_charge(tracked, clock_monotonic() - assessment.now,
                 ruleset_tenant(assessment.engine.rules, assessment.namespace)->policies.count);
    if (!assessment.incomplete)
        queue_note_known(tracked);
    queue_move(tracked, assessment.awaits_write ? STAGE_WRITABLE : STAGE_RESTING);
    requeue_at(tracked, assessment.next_look);
    placement_close(&assessment.placement);
}

void assessment_retract(struct reconciler *reconciler, struct tracked *tracked)
{
    memberships_leave(tracked, &tracked->memberships);
    reports_count(reconciler, tracked, (struct counts){0});
    remember(&reconciler->subjects, &tracked->subject, NO_TEXT);
    remember(&reconciler->sketches, &tracked->sketch, NO_TEXT);
}

void assessment_look_again(struct assessment *assessment, double time)
{
    if (assessment->next_look == 0 || time < assessment->next_look)
        assessment->next_look = time;
}

bool assessment_reached(struct assessment *assessment, double time)
{
    if (assessment->now >= time)
        return true;
    assessment_look_again(assessment, time);
    return false;
}

/* A pod's subject changes when its ReplicaSet comes late or goes first, and that is no news. */
static bool was_found_under_other_subject(const struct assessment *assessment,
                                          const struct group_set *set, struct text message)
{
    const struct map_entry *workload = assessment->tracked->subject;
    struct text before = workload ? map_key(workload) : own_subject(assessment);

    return !text_equal(before, assessment->subject) &&
           placement_knows(set, finding_group_name(assessment->arena, before, message));
}

static struct text group_for(struct assessment *assessment, struct text message)
{
    return finding_group_name(assessment->arena, subject_of(assessment), message);
}

bool assessment_find(struct assessment *assessment, struct report *report, unsigned finding,
                     struct text message)
{
    struct group_set *set = report_findings(report, finding);

    return placement_join(&assessment->placement, set, group_for(assessment, message)) &&
           !report->inherited && !was_found_under_other_subject(assessment, set, message);
}

void assessment_alert(struct assessment *assessment, struct report *report, enum finding finding,
                      struct text message)
{
    if (!assessment_find(assessment, report, finding, message) ||
        group_size(report_findings(report, finding), group_for(assessment, message)))
        return;
    struct text line = arena_printf(assessment->arena, "%s: %.*s",
                                    tracked_describe(assessment->tracked, assessment->arena).data,
                                    TEXT_ARGS(message));
    log_warn("a change is held up", "policy", report->name, "reason", finding_name(finding),
             "detail", line.data);
    report_event(report, EVENT_WARNING, finding_name(finding), line);
}

/* A pod is often seen a moment before its owner or namespace, whose watch is another one. */
static bool may_be_lag(const struct outcome *outcome, const struct note *note)
{
    VECTOR_EACH(fact, &outcome->facts)
        if (fact->state == FACT_FAILED && !fact_is_optional(fact->query.kind))
            return false;
    return note->reason == REASON_LOOKUP_FAILED;
}

static bool is_unasked_skip(const struct note *note)
{
    return reasons[note->reason].warns && reasons[note->reason].coverage == COVERAGE_SKIPPED;
}

static void tell_pod(struct assessment *assessment, const struct report *report, enum reason reason,
                     struct text message)
{
    struct event_subject subject = {
        .resource = RESOURCE_POD,
        .namespace = assessment->namespace,
        .name = stored_object_name(assessment->tracked->object),
        .uid = slice_string_at(assessment->object, "metadata.uid"),
    };
    struct text line =
        arena_printf(assessment->arena, "policy %s: %.*s", report->name, TEXT_ARGS(message));

    event_record(report_recorder(report), &subject, EVENT_WARNING, reasons[reason].name,
                 finding_printable(assessment->arena, line));
}

static void report_note(struct assessment *assessment, const struct outcome *outcome,
                        const struct verdict *verdict, const struct note *note)
{
    const struct policy *policy = verdict->policy;
    const struct note reported = note_as_reported(verdict, note, assessment->arena);
    struct report *report = report_of(assessment->reconciler, policy->name);
    AUTO(buffer) message = {0};

    note_describe(&message, &reported);
    if (assessment_find(assessment, report, note->reason, buffer_text(&message)) &&
        assessment->tracked->resource == RESOURCE_POD && is_unasked_skip(note) && !policy->audit &&
        !may_be_lag(outcome, note))
        tell_pod(assessment, report, note->reason, buffer_text(&message));
    if (note->reason == REASON_OUTRANKED && !text_equal(note->winner, policy->name))
        placement_join(&assessment->placement, &report->conflicts,
                       arena_printf(assessment->arena, "policy %.*s wins %.*s",
                                    TEXT_ARGS(note->winner), TEXT_ARGS(note->contested)));
}

/*
 * A rule can have a note for each variable of each container, and each would be kept for the pod's
 * life. No status shows more than a shortlist.
 */
static void report_notes(struct assessment *assessment, const struct outcome *outcome,
                         const struct verdict *verdict)
{
    size_t of_this_rule[REASON_COUNT] = {0};

    VECTOR_EACH(note, &verdict->notes) {
        if (note > verdict->notes.items && !text_equal(note->rule, note[-1].rule))
            memset(of_this_rule, 0, sizeof(of_this_rule));
        if (note->reason > REASON_CHANGED && of_this_rule[note->reason]++ < SHORTLIST_LENGTH)
            report_note(assessment, outcome, verdict, note);
    }
}

static void count_pod(struct assessment *assessment, const struct verdict *verdict)
{
    struct reconciler *reconciler = assessment->reconciler;

    if (verdict_has_reason(verdict, REASON_LEFTOVER)) {
        placement_join(&assessment->placement, &reconciler->leftovers, verdict->name);
        if (scope_of(verdict->name).data)
            placement_join(&assessment->placement, &reconciler->leftovers, text_of(ALL_TENANTS));
    }
    if (verdict->policy && verdict->matched)
        VECTOR_PUSH(assessment->arena, &assessment->counts,
                    (struct count){report_of(reconciler, verdict->name), verdict->coverage,
                                   verdict->has_changed_pod, verdict->kept_own});
}

void assessment_report(struct assessment *assessment, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts) {
        if (assessment->tracked->resource == RESOURCE_POD)
            count_pod(assessment, verdict);
        if (verdict->policy)
            report_notes(assessment, outcome, verdict);
    }
}
