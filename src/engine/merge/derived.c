/*
 * Up to 1.36, a pod with only pod-level limits arrives with the sum of its containers' requests as
 * its own request. So does one with pod-level requests and a container with huge pages. If a rule
 * raises the sum, we remove that request and the server sums again. An author's request of exactly
 * that sum looks the same, and goes too.
 */
#include "engine/merge/derived.h"

#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "engine/expressions/spec_rule.h"
#include "pod/arrival.h"

/* The server refuses a pod in which these disagree with their class. */
static const struct {
    const char *cause, *derived;
} class_fields[] = {
    {"priorityClassName", "priority"},
    {"priorityClassName", "preemptionPolicy"},
    {"runtimeClassName", "overhead"},
};

static struct slice *pod_level_request(const struct run *run, const char *resource)
{
    return slice_get(written_amounts(run->spec, REQUEST), resource);
}

/* The annotation reads "cpu, memory request for container app; cpu limit for container app". */
static bool got_default_request(struct run *run, const char *resource)
{
    struct text rest =
        slice_get_string(metadata_map(run->pod, KEY_ANNOTATION), LIMIT_RANGER_ANNOTATION);
    struct text glob = arena_printf(run->arena, "* %s* request for *", resource), entry;

    while (text_split(&rest, ';', &entry))
        if (text_matches_glob(entry, glob))
            return true;
    return false;
}

/* The server takes its sum before a LimitRange has given any container a request. */
static bool is_summed_request(struct run *run, const char *resource)
{
    return amount_of(pod_level_request(run, resource)) ==
               containers_total(run->spec, REQUEST, text_of(resource), NULL) &&
           !got_default_request(run, resource);
}

struct overlays {
    VECTOR_FIELDS(const struct overlay *);
};

/* Those of the matching policies that have changed this pod. */
static struct overlays recorded_overlays(struct run *run)
{
    struct overlays overlays = {0};

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (!verdict->matched)
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules)
            if (as_overlay(*rule) && budget_spend(&run->budget, 2) &&
                record_hash_of(&run->record, *rule).data)
                VECTOR_PUSH(run->arena, &overlays, overlay_with_values(run, *rule));
    }
    return overlays;
}

/*
 * Not without a limit of one of the main resources: that of huge pages may be derived too. Nor once
 * we have changed the amounts, since the author's request may then equal the sum by our doing.
 */
static bool may_have_summed_requests(struct run *run)
{
    const struct slice *limits = written_amounts(run->spec, LIMIT);

    if (!sums_up_first(run) || !(slice_get(limits, "cpu") || slice_get(limits, "memory")))
        return false;
    struct overlays overlays = recorded_overlays(run);
    VECTOR_EACH(overlay, &overlays)
        if (gives_amounts(*overlay))
            return false;
    return true;
}

bool sums_up_first(const struct run *run)
{
    return run->engine->kubernetes < FIRST_TO_DEFAULT_POD_LEVEL_LAST &&
           gets_pod_level_limits(run->spec);
}

/* Those are the policies that need LimitRanges. Reading every amount is too dear for the others. */
static bool may_change_amounts(const struct run *run)
{
    VECTOR_EACH(participant, &run->participants)
        if ((*participant)->verdict.matched &&
            (*participant)->verdict.policy->needs.facts & 1U << FACT_LIMIT_RANGES)
            return true;
    return false;
}

void note_arrival(struct run *run)
{
    struct on_arrival *first = &run->on_arrival;

    first->has_record = run->record.count;
    if (run->moment == MOMENT_DEBUG || !may_change_amounts(run))
        return;
    first->qos_class = pod_qos_class(run->spec, NULL, run->engine->kubernetes);
    if (may_have_summed_requests(run))
        for (size_t i = 0; main_resources[i]; i++)
            first->has_summed_request[i] = is_summed_request(run, main_resources[i]);
}

/* No rule wants these gone, so they have no rule, and a later one may set them. */
static void drop(struct run *run, struct slice *place)
{
    journal_remove(&run->journal, NULL, place);
}

static void drop_outgrown_requests(struct run *run)
{
    for (size_t i = 0; main_resources[i]; i++) {
        struct slice *request = pod_level_request(run, main_resources[i]);
        if (!run->on_arrival.has_summed_request[i] || !request || draft_changed(request) ||
            !pay_for_amounts(run, request, run_containers(run).count))
            continue;
        if (containers_total(run->spec, REQUEST, request->key, run_limit_defaults(run, NULL)) >
            amount_of(request)) {
            drop(run, request);
            run->corrections.lifts_skip = true;
        }
    }
}

/* One that only a later rule wants comes back in the next round. */
static void drop_unless_wanted(struct run *run, struct slice *own, const struct slice *of_class)
{
    const struct edit *won = own ? journal_winner(&run->journal, own) : NULL;

    if (slice_equal(own, of_class) && (!won || won->kind == EDIT_KEEP))
        drop(run, own);
}

/* What looks like the scheduling of a class that we gave may well be the author's own. */
static bool is_class_of_ours(struct run *run, const struct slice *name)
{
    struct overlays overlays = recorded_overlays(run);

    VECTOR_EACH(overlay, &overlays)
        if (slice_equal(slice_get((*overlay)->pod.written, "runtimeClassName"), name))
            return true;
    return false;
}

static void drop_scheduling_of(struct run *run, const struct slice *class_name)
{
    if (!class_name || is_class_of_ours(run, class_name))
        return;
    const struct slice *scheduling =
        slice_get(run_runtime_class(run, class_name).object, "scheduling");
    CHARGED_EACH(label, slice_get(scheduling, "nodeSelector"), &run->budget, 4)
        drop_unless_wanted(run, slice_find(slice_get(run->spec, "nodeSelector"), label->key),
                           label);
    SLICE_EACH(toleration, slice_get(scheduling, "tolerations"))
        CHARGED_EACH(own, slice_get(run->spec, "tolerations"), &run->budget, TOLERATION_STEPS)
            drop_unless_wanted(run, own, toleration);
}

/* A copy, since the journal moves as it grows. Zeroed if the spec's member hasn't changed. */
static struct edit change_of(const struct run *run, size_t first_edit, const char *member)
{
    const struct slice *place = slice_place(run->spec, text_of(member));

    EDITS_EACH(edit, &run->journal, draft_changed(place) ? first_edit : run->journal.edits.count)
        if (edit->place == place && edit_changes(edit))
            return *edit;
    return (struct edit){0};
}

void drop_derived(const struct turn *turn, size_t first_edit)
{
    struct run *run = turn->run;

    for (size_t i = 0; i < COUNT_OF(class_fields); i++)
        if (change_of(run, first_edit, class_fields[i].cause).place)
            journal_remove_in_passing(&run->journal, turn->rule,
                                      slice_member(run->spec, text_of(class_fields[i].derived)));
    drop_scheduling_of(run, change_of(run, first_edit, "runtimeClassName").before);
    drop_outgrown_requests(run);
}

/* The part of a rule's volume that stands where `place` does in the pod's. */
static struct fragment part_at(struct fragment given, const struct slice *volume,
                               const struct slice *place)
{
    return place == volume ? given
                           : fragment_member(part_at(given, volume, place->parent), place->key);
}

struct fragment volume_as_given(struct run *run, const struct slice *volume)
{
    struct text name = slice_get_string(volume, "name");

    if (authors_trait(run, PART_VOLUME, volume).data && !removed_volume_type(run, name).data)
        return (struct fragment){0};
    struct overlays overlays = recorded_overlays(run);
    VECTOR_EACH(overlay, &overlays)
        FRAGMENT_EACH(given, fragment_member((*overlay)->pod, text_of("volumes")))
            if (budget_spend(&run->budget, 4) &&
                text_equal(slice_get_string(given.written, "name"), name))
                return given;
    return (struct fragment){0};
}

bool is_default_in_our_volume(struct run *run, const struct slice *place)
{
    const struct slice *volume = place;

    if (draft_changed(place))
        return false;
    while (volume->parent->type != SLICE_ARRAY)
        volume = volume->parent;
    struct fragment part = part_at(volume_as_given(run, volume), volume, place);
    return !part.written && slice_equal(part.normal, place);
}

/* Overwrite replaces the pod's own toleration of the same identity, so that covers nothing. */
static bool is_covered(struct run *run, const struct slice *toleration, const struct slice *others)
{
    CHARGED_EACH(other, others, &run->budget, TOLERATION_STEPS)
        if (!(others->parent == run->spec &&
              schema_same_entry(&schemas[SCHEMA_PodSpec_tolerations], other, toleration)) &&
            toleration_covers(other, toleration))
            return true;
    return false;
}

bool is_about_to_be_pruned(struct run *run, const struct slice *toleration)
{
    const struct slice *scheduling = class_scheduling(run);

    return scheduling && (is_covered(run, toleration, slice_get(scheduling, "tolerations")) ||
                          is_covered(run, toleration, slice_get(run->spec, "tolerations")));
}
