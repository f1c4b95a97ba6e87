#include "engine/replay/tracing.h"

#include "engine/expressions/spec_rule.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "pod/defaults.h"

/* Of its normal form, so that spelling out a default is no change. No server has a say in it. */
static struct text container_digest(struct arena *arena, const struct slice *container,
                                    const char *position)
{
    struct draft draft = {.arena = arena};
    struct slice spec = {.type = SLICE_OBJECT};
    const struct slice *normal =
        draft_append(&draft, draft_ensure(&draft, &spec, "containers", SLICE_ARRAY), container);
    AUTO(buffer) json = {0};

    normalise_spec(&draft, &spec);
    slice_write_canonical(&json, normal);
    buffer_add(&json, position);
    return short_digest(arena, buffer_text(&json));
}

struct text edit_digest(struct run *run, const struct edit *edit)
{
    if (!edit->after.written ||
        journal_locate(&run->journal, edit->place).container != edit->place ||
        journal_original(&run->journal, edit->place))
        return NO_TEXT;
    enum on_conflict unusual =
        container_is_init(edit->place) ? ON_CONFLICT_APPEND : ON_CONFLICT_PREPEND;
    bool is_elsewhere = ((const struct overlay *)edit->rule)->on_conflict == unusual;
    return container_digest(run->arena, edit->after.written,
                            is_elsewhere ? "at the other end" : "");
}

/* Tells what a join's edit has added to the value, and how, but nothing of the value itself. */
static struct text join_digest(struct arena *arena, const struct edit *edit)
{
    const struct overlay *rule = (const struct overlay *)edit->rule;
    bool is_ordered = !text_is(edit->place->key, "nodeSelectorTerms");
    AUTO(buffer) recipe = {0};

    buffer_add_byte(&recipe, is_ordered && rule->on_conflict == ON_CONFLICT_PREPEND ? '<' : '>');
    slice_write_canonical(&recipe, edit->part);
    if (edit->part->type == SLICE_OBJECT)
        buffer_add_text(&recipe, rule->separator);
    return short_digest(arena, buffer_text(&recipe));
}

struct trace edit_trace(struct run *run, const struct edit *edit, struct text path)
{
    if (edit->part)
        return (struct trace){path, TRACE_JOINED, .part = join_digest(run->arena, edit)};
    if (edit->kind == EDIT_TRANSFORM)
        return (struct trace){path, TRACE_REWRITTEN,
                              .part = text_of(is_tenants(edit->rule->policy) ? "first" : NULL)};
    if (edit_is_removals(edit))
        return (struct trace){path, .kind = TRACE_REMOVED};
    if (journal_original(&run->journal, edit->place) && !journal_was_cleared(&run->journal, edit))
        return (struct trace){path, .kind = TRACE_REPLACED};
    return (struct trace){path, .kind = TRACE_ADDED};
}

bool edit_leaves_trace(const struct run *run, const struct edit *edit)
{
    const struct slice *holder = edit->place;

    if (!edit_changes(edit) || !edit->rule || edit->is_side_effect)
        return false;
    while (holder && holder != run->spec)
        holder = holder->parent;
    return holder;
}

/* The server copies a limit that has no request beside it. */
static bool brings_request(struct run *run, const struct slice *limit)
{
    const struct slice *limits = limit->parent;

    if (!text_is(limits->key, "limits") || !text_is(limits->parent->key, "resources"))
        return false;
    const struct slice *request = slice_find(slice_get(limits->parent, "requests"), limit->key);
    return !request || (draft_changed(request) && !journal_winner(&run->journal, request));
}

static struct text request_path(struct run *run, const struct slice *limit)
{
    AUTO(buffer) path = {0};

    buffer_add_text(&path, path_to(run->arena, run->pod, limit->parent->parent, PATH_EXACT));
    buffer_add(&path, ".requests");
    path_add_step(&path, NULL, limit, PATH_EXACT);
    return arena_copy(run->arena, buffer_text(&path));
}

/* What the edits of one admission share. */
struct tracer {
    struct run *run;
    struct path_writer *paths;
    struct text lineup; /* absent until an edit needs it */
    size_t edits_left;  /* bounds the work, whether or not the traces turn out to fit */
};

/* Under Keep, any value that is there stays anyway. */
static bool insists_on_a_computed_value(const struct edit *edit)
{
    const struct overlay *overlay = as_overlay(edit->rule);

    return overlay && overlay_has_holes(overlay) && slice_is_in_place(edit->place) &&
           (overlay->on_conflict == ON_CONFLICT_OVERWRITE || overlay_joins(overlay));
}

static void trace_edit(struct tracer *tracer, const struct edit *edit, struct traces *traces)
{
    struct run *run = tracer->run;
    struct text path =
        arena_copy(run->arena, path_writer_reach(tracer->paths, run->pod, edit->place));

    struct trace trace = edit_trace(run, edit, path);
    if (trace.kind == TRACE_REPLACED || trace.kind == TRACE_REMOVED) {
        if (!tracer->lineup.data)
            tracer->lineup = lineup_digest(run);
        trace.lineup = tracer->lineup;
    }
    trace.digest = edit_digest(run, edit);
    if (insists_on_a_computed_value(edit) && !trace.digest.data)
        trace.result = result_digest(run, edit->place);
    VECTOR_PUSH(run->arena, traces, trace);
    if (trace.kind == TRACE_ADDED && brings_request(run, edit->place))
        VECTOR_PUSH(run->arena, traces,
                    (struct trace){request_path(run, edit->place), .kind = TRACE_DERIVED});
}

static void trace_if_it_fits(struct tracer *tracer, const struct edit *edit,
                             struct footprint *footprint, size_t most_traces)
{
    if (footprint->traces.count >= most_traces || !tracer->edits_left)
        footprint->is_known = false;
    if (!footprint->is_known)
        return;
    tracer->edits_left--;
    trace_edit(tracer, edit, &footprint->traces);
}

static void record_if_it_fits(struct run *run, struct record_entry entry,
                              const struct slice *footprint)
{
    const struct mark mark = run_mark(run);

    record_put(&run->record, entry);
    if (footprint)
        record_set_footprint(&run->record, &entry, footprint);
    if (run_overflow_of_all_room(run, &mark))
        run_rollback(run, &mark);
}

/*
 * A later webhook may have changed what `match` tests, such as an image. It will do so to the next
 * pod too, so that the policy no longer matches is no sign of a leftover.
 */
static void note_lost_matches(struct run *run, const struct footprints *footprints)
{
    VECTOR_EACH(footprint, footprints) {
        const struct policy *policy = run_policy(run, (*footprint)->entry->policy);
        const struct participant *participant =
            hash_index_get(&run->participants_by_name, (*footprint)->entry->policy);
        if (!policy || policy->audit ||
            (participant && (participant->verdict.matched || participant->verdict.undecided)))
            continue;
        record_if_it_fits(
            run, record_rule_entry(policy, text_of(RECORD_LOST_MATCH), text_of("true")), NULL);
    }
}

/*
 * Expressions may come out otherwise later, or not at all. So the record says which have held,
 * though they changed nothing. Only `request`, which is never known again, is worth a record alone.
 */
static void note_idle_rules(struct run *run, const struct policy *policy)
{
    VECTOR_EACH(rule, &policy->rules)
        if (has_applied_with_expressions(run, *rule) &&
            (run->record.count || has_input((*rule)->inputs, INPUT_REQUEST)) &&
            !record_hash_of(&run->record, *rule).data)
            record_if_it_fits(run, record_rule_entry(policy, (*rule)->id, (*rule)->hash),
                              slice_constant(run->arena, "{}"));
}

static bool tests_the_spec(const struct match *match)
{
    VECTOR_EACH(condition, &match->conditions)
        if (subset_at((*condition)->reads.of[INPUT_OBJECT], "spec"))
            return true;
    return false;
}

static void note_idle_policies(struct run *run)
{
    size_t entries;

    /* One for `request` makes it worth noting the others. */
    do {
        entries = run->record.count;
        VECTOR_EACH(participant, &run->participants) {
            const struct policy *policy = (*participant)->verdict.policy;
            if (!(*participant)->verdict.matched || policy->audit || !policy->cel.expressions.count)
                continue;
            note_idle_rules(run, policy);
            if (run->record.count && tests_the_spec(&policy->match) &&
                !record_has_policy(&run->record, policy->name))
                record_if_it_fits(
                    run, record_rule_entry(policy, text_of(RECORD_MATCHED), text_of("true")), NULL);
        }
    } while (!entries && run->record.count);
}

/* A pod that nothing has changed needs none: it is judged the same next time. */
static void record_memos(struct run *run)
{
    for (size_t i = 0; run->record.count && i < run->memos.count; i++) {
        run_work_for(run, run_policy(run, run->memos.items[i].policy));
        record_if_it_fits(run, run->memos.items[i], NULL);
    }
    run_work_for(run, NULL);
}

static void trace_edits_of(struct run *run, struct footprints *footprints, bool of_tenant)
{
    const struct rule *rule = NULL;
    struct footprint *footprint = NULL;
    AUTO(path_writer) paths = {0};
    /* Twice, so that one rule with too many places leaves the others all of the room. */
    struct tracer tracer = {run, .paths = &paths, .edits_left = 2 * footprints->room.traces};

    EDITS_EACH(edit, &run->journal, 0) {
        if (!edit_leaves_trace(run, edit) || !edit->rule->hash.data ||
            is_tenants(edit->rule->policy) != of_tenant)
            continue;
        if (edit->rule != rule || !footprint)
            footprint = footprints_open(run, footprints, rule = edit->rule);
        if (footprint->is_open && !journal_is_superseded(&run->journal, edit))
            trace_if_it_fits(&tracer, edit, footprint, footprints->room.traces);
    }
}

void trace_admission(struct run *run, struct footprints footprints)
{
    note_lost_matches(run, &footprints);
    /* Footprints get their room in the order in which they are made. */
    trace_edits_of(run, &footprints, false);
    if (run->tenant->policies.count)
        trace_edits_of(run, &footprints, true);
    footprints_write(run, &footprints);
    note_idle_policies(run);
    record_memos(run);
}
