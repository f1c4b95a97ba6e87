#include "engine/merge/built_on.h"

#include "base/names.h"
#include "engine/expressions/once.h"
#include "engine/merge/comparison.h"
#include "engine/merge/derived.h"
#include "engine/merge/join.h"
#include "engine/merge/selection.h"
#include "engine/path.h"
#include "pod/containers.h"
#include "pod/pod.h"

/* What an overlay has for a place in the pod. */
struct counterpart {
    struct fragment value;
    const struct schema *field;
};

static struct counterpart counterpart_in(struct run *run, const struct overlay *rule,
                                         const struct slice *place)
{
    const struct slice *holder = place->parent;

    if (!holder || !holder->parent || holder == run->pod)
        return (struct counterpart){rule->pod, pod_spec_schema};
    if (name_index(container_lists, holder->key) >= 0 || container_is_debug(place))
        return (struct counterpart){rule->container, container_schema};
    struct counterpart outer = counterpart_in(run, rule, holder);
    if (holder->type == SLICE_OBJECT)
        return (struct counterpart){fragment_member(outer.value, place->key),
                                    schema_member(outer.field, place->key)};
    FRAGMENT_EACH(entry, outer.value)
        if (budget_spend(&run->budget, 2) && has_text_to_join(entry.written) &&
            text_equal(slice_get_string(entry.written, "name"), slice_get_string(place, "name")))
            return (struct counterpart){entry, outer.field};
    return (struct counterpart){0};
}

/* A join that the place lacks may have been skipped, or be for other containers. */
static bool is_joined_to(struct run *run, const struct slice *place, struct fragment wanted)
{
    const struct slice *value = wanted.normal;

    VECTOR_EACH(each, &run->by_role[ROLE_BUILDS]) {
        const struct overlay *rule = (const struct overlay *)*each;
        if (!budget_spend(&run->budget, 8) || !overlay_joins(rule) || !run_heeds(run, *each))
            continue;
        struct counterpart ours = counterpart_in(run, rule, place);
        if (!ours.value.written || is_hole(ours.value.written) || !is_joinable(ours.field) ||
            joined(run, rule, ours.field, place, ours.value))
            continue;
        if (slice_get(value, "valueFrom"))
            value = reference_to(run, slice_get_string(place, "name"));
        value = joined(run, rule, ours.field, value, ours.value) ?: value;
    }
    return value != wanted.normal &&
           (slice_equal(value, place) ||
            (is_expanded(&run->budget, place, (struct fragment){value, value}) &&
             slice_count(value) == slice_count(place)));
}

struct fragments {
    VECTOR_FIELDS(struct fragment);
};

/* Those that have the member, with its value. */
static struct fragments members_of(struct run *run, struct fragments sources, struct text key)
{
    struct fragments members = {0};

    VECTOR_EACH(source, &sources) {
        struct fragment member = fragment_member(*source, key);
        if (budget_spend(&run->budget, 4) && (member.written || member.normal))
            VECTOR_PUSH(run->arena, &members, member);
    }
    return members;
}

/* Whether a rule with holes has merged it into a volume, in this round or before. */
static bool is_computed(struct run *run, const struct slice *place)
{
    const struct edit *won = journal_winner(&run->journal, place);

    return computed_builder_of(run, place) ||
           (won && edit_changes(won) && won->rule && as_overlay(won->rule) &&
            as_overlay(won->rule)->holes[OVERLAY_VOLUME].count);
}

/* Whether one of the sources has the value, or it is an object of whose members that is true. */
static bool comes_from(struct run *run, const struct slice *value, struct fragments sources)
{
    VECTOR_EACH(source, &sources)
        if (budget_read(&run->budget, slice_size(value)) && fragment_equals(*source, value))
            return true;
    if (value->type != SLICE_OBJECT || (!sources.count && !slice_first(value)))
        return false;
    CHARGED_EACH(member, value, &run->budget, 2)
        if (!is_computed(run, member) &&
            !comes_from(run, member, members_of(run, sources, member->key)))
            return false;
    return true;
}

/* Whether the value has all that is wanted, but for what one of the others has forced on it. */
static bool includes_unless_forced(struct run *run, const struct slice *value,
                                   struct fragment wanted, struct fragments forced)
{
    if (!wanted.normal || value_includes(&run->budget, value, wanted) ||
        value_includes(&run->budget, value, (struct fragment){wanted.normal, wanted.normal}))
        return true;
    if (!forced.count)
        return false;
    if (!slice_is(value, SLICE_OBJECT))
        return !value || comes_from(run, value, forced);
    SLICE_EACH(member, wanted.written)
        if (!includes_unless_forced(run, slice_find(value, member->key),
                                    fragment_around(wanted, member),
                                    members_of(run, forced, member->key)))
            return false;
    return true;
}

/* An overlay may overwrite what a later rule gives. That says nothing of a namesake. */
static bool is_merged_into(struct run *run, const struct slice *volume, struct fragment wanted)
{
    const struct overlay *builder = computed_builder_of(run, volume);
    struct fragments sources = {0}, forced = {0};

    /* What it has overwritten isn't computed again, so nothing is left to compare. */
    if (builder && builder->on_conflict == ON_CONFLICT_OVERWRITE &&
        volume_as_given(run, volume).written == wanted.written)
        return text_equal(volume_type(volume), volume_type(wanted.written));
    VECTOR_PUSH(run->arena, &sources, wanted);
    VECTOR_EACH(each, &run->by_role[ROLE_BUILDS]) {
        const struct overlay *rule = (const struct overlay *)*each;
        if (!budget_spend(&run->budget, 4) || !rule->volume.written || !run_heeds(run, *each) ||
            !selects_volume(run, *each, &rule->volumes, volume))
            continue;
        VECTOR_PUSH(run->arena, &sources, rule->volume);
        if (rule->on_conflict == ON_CONFLICT_OVERWRITE &&
            volume_as_given(run, volume).written == wanted.written)
            VECTOR_PUSH(run->arena, &forced, rule->volume);
    }
    return (builder || sources.count > 1) && includes_unless_forced(run, volume, wanted, forced) &&
           comes_from(run, volume, sources);
}

/* What that rule has added isn't computed again, so it is enough that the rest is still there. */
static bool is_computed_onto(struct run *run, const struct slice *place, struct fragment wanted)
{
    const struct overlay *builder = computed_builder_of(run, place);

    if (!builder)
        return false;
    if (slice_get(wanted.normal, "valueFrom"))
        wanted.written = wanted.normal = reference_to(run, slice_get_string(place, "name"));
    const struct schema *field = path_schema(run->pod, place);
    return is_joinable(field) && !joined(run, builder, field, place, wanted);
}

bool is_built_on(struct run *run, const struct slice *place, struct fragment wanted)
{
    if (!run->by_role[ROLE_BUILDS].count || !wanted.normal || !slice_is_collection(place))
        return false;
    if (text_is(place->parent->key, "volumes"))
        return is_merged_into(run, place, wanted);
    return is_computed_onto(run, place, wanted) || is_joined_to(run, place, wanted);
}
