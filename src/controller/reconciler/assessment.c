#include "controller/reconciler/assessment.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/deleted_policies.h"

static struct metric evaluations = {
    .name = "podmutator_reconciler_evaluations_total",
    .help = "Times that the reconciler has evaluated a pod or a workload. At rest it stands still.",
    .type = METRIC_COUNTER,
    .labels = {"resource"},
};

/* With no name, it stands for all objects of the namespace; with neither, for the whole store. */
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

void dependents_requeue(struct reconciler *reconciler, enum resource resource,
                        const struct stored_object *object)
{
    AUTO(arena) arena = {0};

    group_visit(&reconciler->dependents,
                dependency_name(&arena, resource, stored_object_namespace(object),
                                stored_object_name(object)),
                requeue);
    /* Any class may be, or have been, the default one. */
    if (resource == RESOURCE_STORAGE_CLASS)
        group_visit(&reconciler->dependents, store_name(&arena, resource), requeue);
    if (resource == RESOURCE_LIMIT_RANGE)
        group_visit(&reconciler->dependents,
                    dependency_name(&arena, resource, stored_object_namespace(object), NO_TEXT),
                    requeue);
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
    else
        placement_join(&assessment->placement, &reconciler->dependents,
                       dependency_name(assessment->arena, resource, query->namespace, query->name));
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
        .object = stored_object_read(tracked->object, &arena),
        .namespace = stored_object_namespace(tracked->object),
        .placement = placement_open(tracked, &tracked->memberships, &arena),
    };

    if (store_synced(store)) {
        metric_add(&evaluations, 1, LABELS(resources[tracked->resource].plural));
        look(&assessment);
    } else {
        depend_on_store(&assessment, tracked->resource, store_failure(store) != NULL);
        assessment.incomplete = true;
    }
    if (assessment.incomplete)
        placement_keep(&assessment.placement);
    else
        reports_count(reconciler, tracked, assessment.counts);
    queue_move(tracked, assessment.awaits_write ? STAGE_WRITABLE : STAGE_RESTING);
    requeue_at(tracked, assessment.next_look);
    placement_close(&assessment.placement);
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

bool assessment_find(struct assessment *assessment, struct report *report, unsigned finding,
                     struct text message)
{
    return placement_join(&assessment->placement, &report->findings[finding], message) &&
           !report->inherited;
}

void assessment_alert(struct assessment *assessment, struct report *report, enum finding finding,
                      struct text message)
{
    if (!assessment_find(assessment, report, finding, message))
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

    event_record(assessment->reconciler->events, &subject, EVENT_WARNING, reasons[reason].name,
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

void assessment_report(struct assessment *assessment, const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts) {
        if (!verdict->policy)
            continue;
        if (verdict->matched && assessment->tracked->resource == RESOURCE_POD)
            VECTOR_PUSH(assessment->arena, &assessment->counts,
                        (struct count){report_of(assessment->reconciler, verdict->name),
                                       verdict->coverage});
        report_notes(assessment, outcome, verdict);
    }
}
