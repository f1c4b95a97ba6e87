#include "engine/spec/eviction.h"

#include "engine/expressions/spec_rule.h"
#include "engine/list_index.h"
#include "engine/merge/merge_value.h"
#include "engine/merge/selection.h"
#include "engine/replay/replay.h"

enum {
    /* The key is in the annotations and twice in the record, and the rest is its framing. */
    RULE_BYTES = 3 * sizeof(SAFE_TO_EVICT_ANNOTATION) + 128,
    ITEM_BYTES = 16,
};

/* An overlay applies though the pod keeps a namesake, whose data isn't the rule's to give up. */
static bool has_namesake(struct run *run, struct fragment given)
{
    const struct slice *volume =
        run_find(run, SCHEMA_PodSpec_volumes, slice_get_string(given.written, "name"));

    return volume && !has_wanted_value(run, volume, given);
}

/* Those that the rule gives, and those that it merges into. */
static struct texts volumes_of(const struct turn *turn)
{
    struct run *run = turn->run;
    const struct overlay *overlay = overlay_with_values(run, turn->rule);
    struct slices merged = overlay->volume.written
                               ? selected_volumes(run, turn->rule, &overlay->volumes)
                               : (struct slices){0};
    struct texts names = {0};

    FRAGMENT_EACH(given, fragment_member(overlay->pod, text_of("volumes")))
        if (overlay->on_conflict == ON_CONFLICT_SKIP || !has_namesake(run, given))
            VECTOR_PUSH(run->arena, &names, slice_get_string(given.written, "name"));
    VECTOR_EACH(volume, &merged)
        VECTOR_PUSH(run->arena, &names, slice_get_string(*volume, "name"));
    return names;
}

void set_room_aside(const struct turn *turn, bool has_changed)
{
    struct room *room = &turn->run->set_aside;

    /* In a further round, a rule that changes nothing has had its room. */
    if (!turn->rule->has_wants || (turn->run->is_further_round && !has_changed))
        return;
    struct texts names = volumes_of(turn);
    room->bytes += RULE_BYTES + turn->rule->policy->name.length;
    room->record_entries += names.count;
    VECTOR_EACH(name, &names)
        room->bytes += ITEM_BYTES + 2 * name->length;
}

/* When reconciling, not one that only a new pod would get. */
static bool has_volume(struct run *run, struct text name)
{
    const struct slice *spec = run->replay ? run->replay->running_spec : run->spec;
    struct slices found = list_find(run->arena, &run->budget, slice_get(spec, "volumes"),
                                    &schemas[SCHEMA_PodSpec_volumes], name);
    enum slice_state state = found.count ? found.items[0]->state : SLICE_VACANT;

    return found.count &&
           (run->moment == MOMENT_CREATE || (state != SLICE_ADDED && state != SLICE_REPLACED));
}

static bool has_given_earlier(struct run *run, const struct rule *rule)
{
    const struct footprint *footprint = replay_footprint(run, rule);

    if (footprint)
        return !rule->expressions.count || !footprint->is_known || footprint->traces.count;
    return record_hash_of(&run->record, rule).data && !record_says_idle(&run->record, rule);
}

void want_safe_to_evict(const struct turn *turn)
{
    struct run *run = turn->run;
    bool has_applied = !turn->conflict && rule_is_on(run, turn->rule) &&
                       selected_containers(run, turn->rule, 1).count;

    if (!has_applied && turn->conflict != &over_budget && !has_given_earlier(run, turn->rule))
        return;
    struct texts names = volumes_of(turn);
    VECTOR_EACH(name, &names)
        if ((has_applied && run->moment == MOMENT_CREATE) || has_volume(run, *name))
            turn_want(turn, KEY_ANNOTATION, text_of(SAFE_TO_EVICT_ANNOTATION), *name,
                      ON_CONFLICT_APPEND);
}
