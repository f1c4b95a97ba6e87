#include "engine/expressions/once.h"

#include "engine/path.h"
#include "engine/replay/places.h"
#include "engine/replay/replay.h"

enum {
    PATH_STEPS = 40
};

struct once {
    struct hash_index by_rule, builders; /* both by address */
};

/* What `paths` has for each. */
static const enum progress PROGRESSES[] = {PLACE_UNTOUCHED, PLACE_LAPSED, PLACE_DONE};

static struct earlier_work *work_of(struct run *run, const struct rule *rule)
{
    run->once = run->once ?: ARENA_NEW(run->arena, once);
    void **slot = hash_index_slot_at(run->arena, &run->once->by_rule, rule);

    return *slot = *slot ?: ARENA_NEW(run->arena, earlier_work);
}

static void note_path(struct run *run, const struct rule *rule, struct text path,
                      enum progress progress)
{
    *hash_index_slot(run->arena, &work_of(run, rule)->paths, path) = (void *)&PROGRESSES[progress];
}

/* The entry of one of the spec's lists that the place lies inside; or NULL. */
static const struct slice *entry_around(const struct slice *spec, const struct slice *place)
{
    for (place = place->parent; place && place->parent && place != spec; place = place->parent)
        if (place->parent->parent == spec && place->parent->type == SLICE_ARRAY)
            return place;
    return NULL;
}

static const struct slice *target_of(const struct slice *spec, const struct slice *place)
{
    const struct slice *entry = entry_around(spec, place);

    return entry && name_index(
                        NAMES("containers", "initContainers", "ephemeralContainers", "volumes"),
                        entry->parent->key) >= 0
               ? entry
               : spec;
}

static void note_builder(struct run *run, const struct rule *rule, const struct slice *spec,
                         const struct slice *place, bool is_join)
{
    const struct slice *target = target_of(spec, place);
    bool is_in_volume = target != spec && text_is(target->parent->key, "volumes");

    if (!overlay_has_holes(as_overlay(rule)))
        return;
    if (is_join || is_in_volume)
        *hash_index_slot_at(run->arena, &run->once->builders, place) = (void *)rule;
    if (is_in_volume)
        *hash_index_slot_at(run->arena, &run->once->builders, target) = (void *)rule;
}

static void note_done(struct run *run, const struct rule *rule, struct slice *place,
                      struct text path)
{
    struct earlier_work *work = work_of(run, rule);

    VECTOR_PUSH(run->arena, &work->places, place);
    *hash_index_slot_at(run->arena, &work->targets, target_of(run->spec, place)) = work;
    note_path(run, rule, path, PLACE_DONE);
}

static bool is_computed_overlay(const struct rule *rule)
{
    return rule && rule->expressions.count && as_overlay(rule);
}

/* A value from `request` is applied at every creation, whatever the record says. */
static bool ignores_footprint(const struct run *run, const struct rule *rule,
                              const struct slice *target)
{
    enum overlay_part part = target == run->spec                       ? OVERLAY_POD
                             : text_is(target->parent->key, "volumes") ? OVERLAY_VOLUME
                                                                       : OVERLAY_CONTAINER;

    return run->moment == MOMENT_CREATE &&
           holes_read(&as_overlay(rule)->holes[part], INPUT_REQUEST);
}

struct reading {
    struct run *run;
    const struct slice *spec;
};

/* A running pod's value may have been resized since, and is computed once all the same. */
static bool read_place(void *context, const struct found_place *found)
{
    const struct reading *reading = context;
    struct run *run = reading->run;

    for (const struct filed_trace *filed = found->filed; filed; filed = filed->next) {
        const struct trace *trace = filed->trace;
        const struct rule *rule = present_rule(run, filed->footprint->entry);
        if (trace->kind == TRACE_DERIVED ||
            (run->moment == MOMENT_CREATE && trace->result.data &&
             !text_equal(trace->result, result_digest(run, found->item))))
            continue;
        note_builder(run, rule, reading->spec, found->item, trace->kind == TRACE_JOINED);
        if (reading->spec == run->spec &&
            !ignores_footprint(run, rule, target_of(run->spec, found->item)))
            note_done(run, rule, found->item, trace->path);
    }
    return false;
}

static void read_places(struct run *run, const struct places *places, struct slice *spec)
{
    places_walk(places, &(struct draft){.arena = run->arena}, spec, read_place,
                &(struct reading){run, spec});
}

static bool has_expressions(const struct run *run)
{
    VECTOR_EACH(participant, &run->participants)
        if ((*participant)->verdict.matched &&
            (*participant)->verdict.policy->cel.expressions.count)
            return true;
    return false;
}

void once_read_footprints(struct run *run)
{
    struct places places = {0};

    if (!has_expressions(run))
        return;
    struct footprints footprints = run->replay ? run->replay->footprints : footprints_read(run);
    VECTOR_EACH(each, &footprints) {
        const struct rule *rule = present_rule(run, (*each)->entry);
        if (!is_computed_overlay(rule) || !rule_is_unedited(run, (*each)->entry))
            continue;
        work_of(run, rule)->is_untraced =
            !(*each)->is_known && !(run->moment == MOMENT_CREATE && rule_ignores_the_record(rule));
        VECTOR_EACH(trace, &(*each)->traces)
            note_path(run, rule, trace->path, PLACE_LAPSED);
        places_file(run->arena, &places, *each);
    }
    read_places(run, &places, run->spec);
    if (run->replay && run->replay->running_spec != run->spec)
        read_places(run, &places, run->replay->running_spec);
}

void once_read_edits(struct run *run, size_t first_edit)
{
    EDITS_EACH(edit, &run->journal, first_edit) {
        if (!is_computed_overlay(edit->rule) || !edit_changes(edit) || edit->is_side_effect ||
            !edit->after.written)
            continue;
        note_done(run, edit->rule, edit->place,
                  path_to(run->arena, run->pod, edit->place, PATH_EXACT));
        note_builder(run, edit->rule, run->spec, edit->place, edit->part);
    }
}

const struct earlier_work *earlier_work_of(const struct run *run, const struct rule *rule)
{
    return run->once ? hash_index_get_at(&run->once->by_rule, rule) : NULL;
}

void once_hold(const struct turn *turn)
{
    const struct earlier_work *work = earlier_work_of(turn->run, turn->rule);

    for (size_t i = 0; work && i < work->places.count; i++)
        if (slice_is_in_place(work->places.items[i]))
            journal_hold(&turn->run->journal, turn->rule, work->places.items[i], EDIT_AGREE);
}

/* A running pod is past all of its rules, so nothing that one left alone is its to give now. */
const struct earlier_work *earlier_work_in(struct run *run, const struct rule *rule,
                                           enum overlay_part part, const struct slice *target)
{
    const struct earlier_work *work = earlier_work_of(run, rule);

    if (!work || run->moment != MOMENT_CREATE)
        return run->moment == MOMENT_RECONCILE ? work : NULL;
    return as_overlay(rule)->holes[part].count &&
                   (work->is_untraced || hash_index_get_at(&work->targets, target))
               ? work
               : NULL;
}

enum progress progress_at(struct run *run, const struct earlier_work *work,
                          const struct slice *place)
{
    AUTO(path_writer) writer = {0};

    budget_spend(&run->budget, PATH_STEPS);
    const enum progress *progress =
        hash_index_get(&work->paths, path_writer_reach(&writer, run->pod, place));
    if (!progress)
        return work->is_untraced ? PLACE_DONE : PLACE_UNTOUCHED;
    return *progress;
}

const struct overlay *computed_builder_of(const struct run *run, const struct slice *place)
{
    const struct overlay *builder =
        run->once ? hash_index_get_at(&run->once->builders, place) : NULL;

    return builder && (!is_tenants(builder->rule.policy) || run->budget.for_tenant) ? builder
                                                                                    : NULL;
}
