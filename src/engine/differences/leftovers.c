#include "engine/differences/leftovers.h"

#include "engine/differences/before_after.h"
#include "engine/differences/differences.h"
#include "engine/path.h"
#include "engine/replay/replay.h"

/* The first note of the policy with this reason, about the entry's rule if that has an id. */
static struct note *find_note(struct participant *giver, const struct record_entry *entry,
                              bool (*test)(enum reason))
{
    VECTOR_EACH(note, &giver->verdict.notes)
        if (test(note->reason) && (entry_is_scheduler(entry) || text_equal(note->rule, entry->key)))
            return note;
    return NULL;
}

static bool leaves_doubt(enum reason reason)
{
    return reason == REASON_TOO_LARGE || reason == REASON_LOOKUP_FAILED ||
           reason == REASON_DRIVER_UNKNOWN;
}

static bool is_outranked(enum reason reason)
{
    return reason == REASON_OUTRANKED;
}

static bool is_skip(enum reason reason)
{
    return reasons[reason].coverage == COVERAGE_SKIPPED && !is_outranked(reason);
}

/*
 * A rule that is as it was, and has lost nothing to another, gives less only because the pod or the
 * cluster has changed since, as by a later webhook. The pod keeps what it got.
 */
static bool still_stands(struct run *run, const struct footprint *footprint)
{
    const struct record_entry *entry = footprint->entry;
    struct participant *giver = run_participant(run, entry->policy);

    if (find_note(giver, entry, leaves_doubt))
        return true;
    /* A winner that changes nothing was there at admission too, and came in a later round. */
    if (!rule_is_unedited(run, entry) ||
        (find_note(giver, entry, is_outranked) && run->replay->differs))
        return false;
    VECTOR_EACH(trace, &footprint->traces) {
        const struct spot *spot = replay_spot(run, trace);
        /* A rewrite isn't said to be outranked by one that gives the same image. */
        bool has_gone_to_another = trace->kind == TRACE_REWRITTEN && spot->heir &&
                                   !text_equal(spot->heir->hash, entry->value);
        if (has_gone_to_another || (spot->is_outranked && !spot->heir))
            return false;
    }
    struct note *skip = find_note(giver, entry, is_skip);
    if (skip)
        *skip = (struct note){REASON_CHANGED, skip->rule, .is_correction = true};
    return true;
}

/*
 * A value that another policy would now replace is still left over, unless the giver is gone. The
 * other may have had its one rollout, or start none, so the giver must roll its own edit back.
 */
static bool is_given(const struct run *run, const struct spot *spot)
{
    const struct policy *giver = run_policy(run, spot->giver->entry->policy);

    return spot->is_audited ||
           (spot->heir && (spot->is_same || !giver || spot->heir->policy == giver));
}

/* The added container that the spot lies in, or NULL. */
static const struct spot *container_around(const struct run *run, const struct spot *spot)
{
    struct text rest = spot->trace->path, start;

    text_split(&rest, ']', &start);
    const struct spot *outer =
        rest.length ? replay_spot(run, &(struct trace){.path = {start.data, start.length + 1}})
                    : NULL;
    return outer && outer->trace->digest.data ? outer : NULL;
}

/* The server copies a container's limit that has no request beside it. */
static bool would_be_derived(struct run *run, const struct slice *request)
{
    const struct slice *resources = request ? request->parent->parent : NULL;

    if (!resources || !text_is(request->parent->key, "requests") ||
        resources->parent == run->replay->running_spec)
        return false;
    const struct slice *limit = slice_find(slice_get(resources, "limits"), request->key);
    const struct spot *spot = slice_equal(limit, request) ? replay_spot_at(run, limit) : NULL;
    return spot && spot->is_same;
}

static bool is_left_over(struct run *run, const struct footprint *footprint,
                         const struct spot *spot)
{
    if (!spot || spot->giver != footprint || spot->trace->kind == TRACE_DERIVED ||
        is_given(run, spot))
        return false;
    if (spot->trace->kind == TRACE_ADDED && would_be_derived(run, spot->running))
        return false;
    /* It goes with the container, which is the leftover, if anything is. */
    const struct spot *container = container_around(run, spot);
    if (container && !is_given(run, container))
        return false;
    if (entry_is_scheduler(footprint->entry))
        return text_equal(slice_string(spot->running), footprint->entry->value);
    return spot->running || !text_starts_with(spot->trace->path, text_of("spec.schedulingGates["));
}

/* A place that is missing may be one that the cache doesn't keep. */
static struct difference difference_of(struct run *run, const struct spot *spot)
{
    struct text path = spot->running ? path_to(run->arena, run->pod, spot->running, PATH_SHORT)
                                     : spot->trace->path;
    struct difference difference = difference_at(
        run->arena, path, spot->trace->kind == TRACE_REMOVED ? NULL : spot_value(spot), NULL);

    difference.after_is_unknown = spot->trace->kind != TRACE_ADDED;
    return difference;
}

static const char *cause_of(struct run *run, const struct record_entry *entry,
                            enum giver_state state)
{
    if (state == GIVER_DELETED)
        return "the policy was deleted";
    if (entry_is_hash(entry) && !present_rule(run, entry))
        return "the rule was removed";
    if (state == GIVER_PASSES_BY)
        return "the policy no longer matches the pod";
    if (entry_is_scheduler(entry))
        return "no rule chooses that scheduler any more";
    return rule_is_unedited(run, entry) ? "the rule has been outranked" : "the rule was edited";
}

/* Follows "the pod still". */
static struct text describe(struct run *run, const struct spot *first, size_t count)
{
    static const char *const verbs[] = {
        [TRACE_ADDED] = "has",
        [TRACE_REPLACED] = "has",
        [TRACE_REMOVED] = "lacks",
        [TRACE_JOINED] = "has its part of",
        [TRACE_REWRITTEN] = "has the rewritten",
    };

    if (!first)
        return text_of("has what it gave");
    struct text one =
        arena_printf(run->arena, "%s %s", verbs[first->trace->kind], first->trace->path.data);
    return count == 1 ? one : arena_printf(run->arena, "%s and %zu more", one.data, count - 1);
}

static void add_note(struct run *run, const struct footprint *footprint, enum giver_state state,
                     struct text what, struct differences differences)
{
    const struct record_entry *entry = footprint->entry;
    struct note note = {
        REASON_LEFTOVER,
        arena_copy(run->arena, entry_is_hash(entry) ? entry->key : text_of("schedulerRules")),
        arena_printf(run->arena, "%s, but the pod still %s", cause_of(run, entry, state),
                     what.data),
        /* Nothing tells whether the first release, which saw no leftovers, admitted such a pod. */
        .is_correction = !footprint->is_known || entry_is_scheduler(entry),
        .differences = differences,
    };

    VECTOR_PUSH(run->arena, &run_participant(run, entry->policy)->verdict.notes, note);
}

static void report_traces(struct run *run, const struct footprint *footprint,
                          enum giver_state state)
{
    const struct rule *rule = present_rule(run, footprint->entry);
    const struct spot *first = NULL;
    struct differences differences = {0};
    size_t count = 0;

    VECTOR_EACH(trace, &footprint->traces) {
        const struct spot *spot = replay_spot(run, trace);
        if (!is_left_over(run, footprint, spot))
            continue;
        /* A container says most about what is left. */
        if (!first || (trace->digest.data && !first->trace->digest.data))
            first = spot;
        count++;
        if (run->engine->explain)
            VECTOR_PUSH(run->arena, &differences, difference_of(run, spot));
    }
    if (!count)
        return;
    add_note(run, footprint, state, describe(run, first, count), differences);
    if (rule && state == GIVER_MATCHES && !rule_is_unedited(run, footprint->entry))
        differences_note_lost_traces(run, rule);
}

/* The hashes of the rules that a new pod would get. */
static struct hash_index hashes_in_force(struct run *run)
{
    struct hash_index hashes = {0};

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (!verdict->matched || verdict->policy->audit)
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules)
            if ((*rule)->hash.data)
                *hash_index_slot(run->arena, &hashes, (*rule)->hash) = run;
    }
    return hashes;
}

/* Without a footprint only the hash tells. A rule that was edited reports itself. */
static void report_whole_rule(struct run *run, const struct footprint *footprint,
                              enum giver_state state, struct hash_index *hashes)
{
    if (state == GIVER_MATCHES && present_rule(run, footprint->entry))
        return;
    if (!hashes->count)
        *hashes = hashes_in_force(run);
    if (!hash_index_get(hashes, footprint->entry->value))
        add_note(run, footprint, state, describe(run, NULL, 0), (struct differences){0});
}

/*
 * Such a policy may yet prove to give anything. One whose `when` fails gives a new pod nothing.
 * Returns the first, which is the cluster's if any is; or NULL.
 */
static const struct policy *first_undecided(const struct run *run)
{
    VECTOR_EACH(participant, &run->participants)
        if ((*participant)->verdict.undecided && !(*participant)->verdict.policy->audit &&
            !verdict_has_reason(&(*participant)->verdict, REASON_EXPRESSION_FAILED))
            return (*participant)->verdict.policy;
    return NULL;
}

void leftovers_report(struct run *run)
{
    struct hash_index hashes = {0};
    const struct policy *undecided = first_undecided(run);

    VECTOR_EACH(each, &run->replay->footprints) {
        const struct footprint *footprint = *each;
        enum giver_state state = giver_state(run, footprint->entry);
        if (state == GIVER_UNKNOWN || footprint_is_settled(run, footprint))
            continue;
        /* It may also correct the rule's note, which is right whether or not we then report. */
        bool stands = footprint->is_known && state == GIVER_MATCHES && still_stands(run, footprint);
        bool may_be_given =
            undecided && (!is_tenants(undecided) || scope_of(footprint->entry->policy).data);
        if (stands || may_be_given)
            continue;
        if (footprint->is_known)
            report_traces(run, footprint, state);
        else
            report_whole_rule(run, footprint, state, &hashes);
    }
}
