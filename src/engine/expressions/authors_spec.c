#include "engine/expressions/authors_spec.h"

#include "cel/cel.h"
#include "engine/authors_pod.h"
#include "engine/expressions/own_values.h"
#include "engine/forgery.h"
#include "engine/path.h"
#include "engine/replay/places.h"
#include "pod/containers.h"
#include "pod/defaults.h"

static const struct subset *what_is_read(struct run *run)
{
    return subset_at(run_reads(run)->of[INPUT_OBJECT], "spec");
}

struct undoing {
    struct run *run;
    struct draft draft;
    enum trust trust;
    bool is_proven; /* the footprints are of this very run, or nothing is written for them */
};

static bool is_addition(const struct trace *trace)
{
    return trace->kind == TRACE_ADDED || trace->kind == TRACE_DERIVED;
}

/*
 * One that we added has none of its author's. It keeps the image, which must bear that out. A proof
 * reaches back past a rewrite, but not past an overlay.
 */
static struct text recorded_image(const struct undoing *undoing, const struct slice *container)
{
    struct run *run = undoing->run;

    if (is_added_part(run, PART_CONTAINER, container))
        return present_trait(PART_CONTAINER, container);
    return undoing->trust == TRUST_PROOF
               ? image_before_rewrite(run, PART_CONTAINER, container_name(container))
               : authors_trait(run, PART_CONTAINER, container);
}

/* What the record has for `match`, and so keeps for every pod. Otherwise absent. */
static struct text recorded_value(const struct undoing *undoing, const struct slice *place)
{
    struct run *run = undoing->run;
    struct location at = journal_locate(&run->journal, place);

    if (at.container)
        return place == at.field && text_is(place->key, "image")
                   ? recorded_image(undoing, at.container)
                   : NO_TEXT;
    if (text_is(place->key, "reference"))
        return image_before_rewrite(run, PART_VOLUME,
                                    slice_get_string(place->parent->parent, "name"));
    return text_is(place->key, "serviceAccountName") ? authors_service_account(run) : NO_TEXT;
}

/*
 * Other webhooks may edit what we added. But a value that isn't ours any more is the author's, as
 * in a copy of an old pod that has been edited.
 */
static bool is_believed(const struct undoing *undoing, const struct filed_trace *filed,
                        const struct slice *place)
{
    enum trace_kind kind = filed->trace->kind;

    if (kind == TRACE_REMOVED ||
        (undoing->trust == TRUST_PROOF && kind != TRACE_ADDED && kind != TRACE_REWRITTEN))
        return false;
    /* A tenant could write a rule to bear out anything. */
    if (undoing->trust == TRUST_PROOF && scope_of(filed->footprint->entry->policy).data)
        return false;
    if (undoing->is_proven ||
        (undoing->trust == TRUST_RECORD && (is_addition(filed->trace) || kind == TRACE_JOINED)))
        return true;
    if (undoing->trust == TRUST_PROOF && kind == TRACE_REWRITTEN)
        return rewrite_is_borne_out(undoing->run, filed->footprint->entry,
                                    recorded_value(undoing, place), place);
    return trace_is_borne_out(undoing->run, filed->footprint->entry, filed->trace, place);
}

static bool undo(void *context, const struct found_place *found)
{
    struct undoing *undoing = context;
    const struct filed_trace *change = NULL;

    for (const struct filed_trace *filed = found->filed; filed; filed = filed->next) {
        if (!is_believed(undoing, filed, found->item))
            continue;
        if (is_addition(filed->trace))
            return true;
        change = filed;
    }
    if (!change)
        return false;
    struct text before = entry_is_scheduler(change->footprint->entry)
                             ? text_of(POD_DEFAULT_SCHEDULER)
                             : recorded_value(undoing, found->item);
    if (before.data)
        draft_replace(&undoing->draft, found->item, DRAFT_STRING(before));
    else
        own_value_is_lost(&undoing->draft, found->item);
    return false;
}

/* Of a rule with no footprint the record still has these. */
static void take_out_added_parts(struct undoing *undoing)
{
    for (enum part part = 0; part <= PART_CONTAINER; part++) {
        struct slices parts = parts_of(undoing->run, part);
        VECTOR_EACH(each, &parts)
            if (is_added_part(undoing->run, part, *each))
                draft_remove_item(&undoing->draft, *each);
    }
}

/* NULL if the collection has nothing there. */
static struct slice *item_at(struct run *run, struct slice *collection, struct text word)
{
    const struct schema *list = path_schema(run->pod, collection);

    if (collection->type != SLICE_ARRAY)
        return slice_find(collection, word);
    CHARGED_EACH(entry, list ? collection : NULL, &run->budget, 2)
        if (text_equal(list_entry_key(list, entry), path_first_key(list, word)))
            return entry;
    return NULL;
}

/* Unless the record gives it back, nobody knows what a removal took. */
static void mark_removed(struct undoing *undoing, struct text path)
{
    struct text rest = text_from(path, strlen("spec"));
    struct slice *holder = undoing->run->spec, *item;
    struct path_step step;

    for (; path_take_step(&rest, &step) && slice_is_collection(holder); holder = item)
        if (!(item = item_at(undoing->run, holder, step.word))) {
            own_item_is_lost(&undoing->draft, holder, step.word);
            return;
        }
}

static void take_out_ours(struct undoing *undoing)
{
    struct run *run = undoing->run;
    struct footprints footprints = footprints_read(run);
    struct places places = {0};
    bool are_all_known = true;

    VECTOR_EACH(footprint, &footprints) {
        places_file(run->arena, &places, *footprint);
        are_all_known &= (*footprint)->is_known;
    }
    places_walk(&places, &undoing->draft, run->spec, undo, undoing);
    /* A new pod without the old values is a copy, whose author has what is there. */
    VECTOR_EACH(footprint, &footprints)
        VECTOR_EACH(trace, &(*footprint)->traces)
            if (trace->kind == TRACE_REMOVED && undoing->is_proven)
                mark_removed(undoing, trace->path);
    if (!are_all_known && undoing->trust == TRUST_RECORD)
        take_out_added_parts(undoing);
}

static void take_out_later_fields(struct run *run, struct draft *draft, struct slice *spec)
{
    bool is_new = run->moment == MOMENT_CREATE || run->moment == MOMENT_TEMPLATE;

    draft_remove(draft, spec, text_of(DEBUG_CONTAINERS));
    if (!is_new && slice_get(spec, "nodeName") && !pod_named_its_node(run->pod))
        draft_remove(draft, spec, text_of("nodeName"));
}

/* It is linear in the pod and done once, so that no policy has to pay for it. */
static struct slice *without_ours(struct run *run, enum trust trust, bool is_proven)
{
    struct undoing undoing = {run, {.arena = run->arena}, trust, is_proven};
    const struct budget budget = run->budget;

    budget_renew(&run->budget, BUDGET_TO_MATCH);
    if (run->record.count)
        take_out_ours(&undoing);
    struct slice *spec = subset_copy(run->arena, what_is_read(run), run->spec);
    draft_rollback(&undoing.draft, 0);
    take_out_later_fields(run, &undoing.draft, spec);
    run->budget = budget;
    return spec;
}

const struct slice *authors_spec(struct run *run, enum trust trust)
{
    bool is_admission = run->moment == MOMENT_CREATE || run->moment == MOMENT_DEBUG;

    if (run->authors_specs[trust] || !what_is_read(run))
        return run->authors_specs[trust];
    struct slice *spec = without_ours(run, trust, !is_admission);
    if (trust == TRUST_RECORD)
        own_values_restore(run, spec);
    return run->authors_specs[trust] = spec;
}

void authors_spec_set_aside(struct run *run)
{
    if (!what_is_read(run))
        return;
    /* To judge a running pod, the `match` of a policy that doesn't match may be tested again. */
    if (run->record.count && run->moment != MOMENT_CREATE)
        authors_spec(run, TRUST_RECORD);
    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (!verdict->matched || !subset_at(verdict->policy->needs.reads.of[INPUT_OBJECT], "spec"))
            continue;
        authors_spec(run, TRUST_RECORD);
        if (verdict->policy->match.wants_proof && !is_tenants(verdict->policy) &&
            record_may_be_forged(run))
            authors_spec(run, TRUST_PROOF);
    }
}

/* NULL if nothing of the place is read, or if it isn't in the spec. */
static const struct subset *read_of(struct run *run, const struct slice *place)
{
    if (!place || place == run->spec)
        return place ? what_is_read(run) : NULL;
    const struct subset *outer = read_of(run, place->parent);
    return outer && place->parent->type == SLICE_OBJECT ? subset_member(outer, place->key) : outer;
}

static bool has_changed_what_is_read(struct run *run)
{
    EDITS_EACH(edit, &run->journal, 0)
        if (edit_changes(edit) && read_of(run, edit->place))
            return true;
    return false;
}

void authors_spec_record(struct run *run)
{
    const struct slice *authors = run->authors_specs[TRUST_RECORD];

    if (!authors || !has_changed_what_is_read(run))
        return;
    authors_pod_read_parts_again(run);
    own_values_record(run, authors, without_ours(run, TRUST_RECORD, true));
}
