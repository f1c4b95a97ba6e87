/*
 * A rewritten image is put back as it was before the rules run. What was joined to a value stays in
 * the copy, where its rule must find it.
 *
 * While its rule is unedited, what others have done since makes no pod stale: a mirrored image in
 * our sidecar, a lifted scheduling gate, or a Pod Security level that would now skip the rule. Only
 * a value that Overwrite insists on does. Some things can't be known:
 *
 *   - A value that Overwrite replaced isn't kept, so `explain` can't show what a new pod would have
 *     there. If a containerSelector tested an image that a rule then replaced, any edit of the
 *     selector's rule makes the pod stale.
 *   - Of a value that a removal took, only the path is kept. The pod is up to date while some
 *     removal names that path or one above it. If all of nodeSelector went, nodeSelector[*] isn't
 *     known to be the same.
 *   - While a look-up fails that a policy's match needs, the pod has no leftovers. While match.when
 *     fails it has none of that policy, until match or the rule is edited.
 */
#include "engine/replay/replay.h"

#include "engine/authors_pod.h"
#include "engine/path.h"
#include "engine/replay/cause.h"
#include "pod/defaults.h"

static bool has_lost_match(struct run *run, const struct record_entry *entry)
{
    return record_find_rule(&run->record, entry->policy, text_of(RECORD_LOST_MATCH)).data;
}

static bool has_scheduler_rules(const struct policy *policy)
{
    VECTOR_EACH(rule, &policy->rules)
        if ((*rule)->kind->apply && !(*rule)->hash.data)
            return true;
    return false;
}

enum giver_state giver_state(struct run *run, const struct record_entry *entry)
{
    const struct policy *policy = run_policy(run, entry->policy);
    const struct participant *giver = hash_index_get(&run->participants_by_name, entry->policy);

    if (!policy)
        return run_policy_is_deleted(run, entry->policy) ? GIVER_DELETED : GIVER_UNKNOWN;
    bool is_as_it_was =
        entry_is_scheduler(entry) ? has_scheduler_rules(policy) : rule_is_unedited(run, entry);
    /*
     * A `when` that fails does so for a new pod too. That counts once the policy has been edited.
     */
    if (giver && giver->verdict.undecided)
        return verdict_has_reason(&giver->verdict, REASON_EXPRESSION_FAILED) &&
                       (!is_as_it_was || has_other_match_by_now(run, policy))
                   ? GIVER_PASSES_BY
                   : GIVER_UNKNOWN;
    /* The scheduler may have been chosen for that volume's driver. */
    if (is_as_it_was && entry_is_scheduler(entry) && run->is_settled &&
        authors_volume_was_overwritten(run))
        return GIVER_UNKNOWN;
    if (giver && giver->verdict.matched)
        return GIVER_MATCHES;
    if (is_as_it_was && (has_lost_match(run, entry) || has_drifted_out_of_match(run, policy)))
        return GIVER_UNKNOWN;
    return GIVER_PASSES_BY;
}

static bool gives_a_value(const struct trace *trace)
{
    return trace->kind < TRACE_REMOVED;
}

static struct spot *find_like(struct spot *spot, const struct trace *trace)
{
    while (spot && !(gives_a_value(spot->trace) && gives_a_value(trace)) &&
           !(spot->trace->kind == trace->kind && text_equal(spot->trace->part, trace->part)))
        spot = spot->next;
    return spot;
}

static void add_spots(struct run *run, const struct footprint *footprint)
{
    VECTOR_EACH(trace, &footprint->traces) {
        void **first = places_slot(run->arena, &run->replay->spots, trace->path);
        struct spot *spot = find_like(*first, trace);
        if (!spot) {
            spot = ARENA_NEW(run->arena, spot);
            *spot = (struct spot){footprint, trace, .next = *first};
            *first = spot;
        } else if (trace->kind < spot->trace->kind) {
            /*
             * Of two rules that changed one place, the one that added it tells that it was empty.
             */
            *spot = (struct spot){footprint, trace, .next = spot->next, .is_shared = true};
        } else {
            spot->is_shared = true;
        }
    }
}

struct walk {
    struct run *run;
    struct draft undoing;
};

/* A scheduler rule only ever replaces the default, so that is what the author had. */
static bool is_scheduler_of_ours(const struct spot *spot)
{
    const struct record_entry *entry = spot->giver->entry;

    return entry_is_scheduler(entry) && text_equal(slice_string(spot->running), entry->value);
}

/* Nothing is written from a replay, so here the record can be taken at its word. */
static struct text image_before(struct walk *walk, const struct slice *place)
{
    bool is_volumes = text_is(place->key, "reference");
    const struct slice *owner = is_volumes ? place->parent->parent : place->parent;

    return image_before_rewrite(walk->run, is_volumes ? PART_VOLUME : PART_CONTAINER,
                                slice_get_string(owner, "name"));
}

/* True if the place was empty before. Of a variable's entries, ours is the first. */
static bool undo_at(struct walk *walk, struct spot *spot, struct slice *place)
{
    struct text before = NO_TEXT;

    if (!spot->running || spot->trace->kind != TRACE_ADDED)
        spot->running = place;
    if (spot->trace->kind == TRACE_REWRITTEN)
        before = image_before(walk, place);
    else if (is_scheduler_of_ours(spot))
        before = text_of(POD_DEFAULT_SCHEDULER);
    if (before.data)
        draft_replace(&walk->undoing, place, DRAFT_STRING(before));
    return spot->trace->kind == TRACE_ADDED || spot->trace->kind == TRACE_DERIVED;
}

static bool take_out(void *context, const struct found_place *found)
{
    struct walk *walk = context;
    bool goes = false;

    for (struct spot *spot = found->filed; spot; spot = spot->next) {
        goes |= undo_at(walk, spot, found->item);
        if (spot->trace->digest.data ? walk->run->engine->explain
                                     : found->is_holder && spot->trace->kind != TRACE_REMOVED)
            spot->as_added = slice_copy(walk->undoing.arena, found->item);
    }
    return goes;
}

static struct slice *spec_without_spots(struct run *run)
{
    struct walk walk = {run, .undoing.arena = run->arena};

    places_walk(&run->replay->spots, &walk.undoing, run->spec, take_out, &walk);
    struct slice *copy = slice_copy(run->arena, run->spec);
    draft_rollback(&walk.undoing, 0);
    copy->parent = run->spec->parent;
    return copy;
}

/* The rules must find the record as it was before they ran, or they would go by what it says. */
static void forget_rules(struct run *run, const struct hash_index *with_rules_in_place)
{
    VECTOR_EACH(entry, &run->record.entries)
        if (entry_lists_added_parts(entry) && !hash_index_get(with_rules_in_place, entry->policy))
            record_drop(&run->record, entry);
    authors_pod_read_parts_again(run);
}

/*
 * Without the values that they overwrote, the same rules might take another course than they did.
 * But they are known to want nothing more of their own output, so that is what they then get.
 */
static bool is_settled(struct run *run, const struct footprints *footprints)
{
    struct text lineup = NO_TEXT;

    VECTOR_EACH(footprint, footprints)
        VECTOR_EACH(trace, &(*footprint)->traces) {
            if (!trace->lineup.data)
                continue;
            lineup = lineup.data ? lineup : lineup_digest(run);
            if (text_equal(trace->lineup, lineup))
                return true;
        }
    return false;
}

/* What came from `request` can't be computed again, and other rules must go on finding it. */
static bool is_from_a_request(struct run *run, const struct record_entry *entry)
{
    const struct rule *rule = present_rule(run, entry);

    return rule && has_input(rule->inputs, INPUT_REQUEST) && rule_is_unedited(run, entry) &&
           giver_state(run, entry) == GIVER_MATCHES;
}

bool footprint_is_settled(struct run *run, const struct footprint *footprint)
{
    return footprint->is_known && entry_is_hash(footprint->entry) &&
           (run->is_settled || is_from_a_request(run, footprint->entry));
}

bool replay_begin(struct run *run)
{
    struct footprints footprints = footprints_read(run);
    struct hash_index with_rules_in_place = {0};
    bool lacks_rules = false;

    if (!footprints.count)
        return false;
    run->replay = ARENA_NEW(run->arena, replay);
    *run->replay = (struct replay){footprints, .running_spec = run->spec};
    run->is_settled = is_settled(run, &footprints);
    VECTOR_EACH(each, &footprints) {
        const struct record_entry *entry = (*each)->entry;
        if (!(*each)->is_known || footprint_is_settled(run, *each) ||
            giver_state(run, entry) == GIVER_UNKNOWN) {
            *hash_index_slot(run->arena, &with_rules_in_place, entry->policy) = run;
            continue;
        }
        add_spots(run, *each);
        record_drop(&run->record, entry);
        lacks_rules |= entry_is_hash(entry);
    }
    if (run->replay->spots.by_path.count)
        run->journal.spec = run->spec = spec_without_spots(run);
    forget_rules(run, &with_rules_in_place);
    return lacks_rules;
}

void replay_end(struct run *run)
{
    run->journal.spec = run->spec = run->replay->running_spec;
    authors_pod_read_parts_again(run);
}

struct spot *replay_spot(const struct run *run, const struct trace *trace)
{
    return find_like(hash_index_get(&run->replay->spots.by_path, trace->path), trace);
}

struct spot *replay_spot_at(struct run *run, const struct slice *place)
{
    if (!run->replay || !run->replay->spots.by_path.count)
        return NULL;
    return replay_spot(run,
                       &(struct trace){.path = path_to(run->arena, run->pod, place, PATH_EXACT)});
}

const struct footprint *replay_footprint(struct run *run, const struct rule *rule)
{
    return run->replay && rule->hash.data ? footprints_find(run, &run->replay->footprints, rule)
                                          : NULL;
}
