#include "engine/spec/derived.h"

#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "pod/arrival.h"
#include "pod/containers.h"

#include <math.h>

enum {
    TOLERATION_STEPS = 12
};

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

/* Then the request may be the author's, which one of ours has merely used up. */
static bool has_container_of_ours(struct run *run)
{
    struct slices containers = run_containers(run, NULL, SIZE_MAX);

    VECTOR_EACH(container, &containers)
        if (!authors_trait(run, PART_CONTAINER, *container).data)
            return true;
    return false;
}

static bool sums_up_first(const struct run *run)
{
    return run->engine->kubernetes < FIRST_TO_DEFAULT_POD_LEVEL_LAST &&
           slice_first(written_amounts(run->spec, LIMIT));
}

void note_arrival(struct run *run)
{
    struct on_arrival *first = &run->on_arrival;
    bool derives = sums_up_first(run) && !has_container_of_ours(run);

    first->has_record = run->record.count;
    first->qos_class = pod_qos_class(run->spec, NULL, run->engine->kubernetes);
    for (size_t i = 0; derives && main_resources[i]; i++)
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
            !pay_for_amounts(run, request, run_containers(run, NULL, SIZE_MAX).count))
            continue;
        if (containers_total(run->spec, REQUEST, request->key, run_limit_defaults(run, NULL)) >
            amount_of(request)) {
            drop(run, request);
            run->corrections.lifts_skip = true;
        }
    }
}

/* Those that a rule has given stay. One that it merely found comes back in the next round. */
static void drop_scheduling_of(struct run *run, const struct slice *class_name)
{
    const struct slice *scheduling =
        slice_get(run_runtime_class(run, class_name).object, "scheduling");

    CHARGED_EACH(label, slice_get(scheduling, "nodeSelector"), &run->budget, 4) {
        struct slice *own = slice_find(slice_get(run->spec, "nodeSelector"), label->key);
        if (!draft_changed(own) && slice_equal(own, label))
            drop(run, own);
    }
    SLICE_EACH(toleration, slice_get(scheduling, "tolerations"))
        CHARGED_EACH(own, slice_get(run->spec, "tolerations"), &run->budget, TOLERATION_STEPS)
            if (!draft_changed(own) && slice_equal(own, toleration))
                drop(run, own);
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
            journal_remove(&run->journal, turn->rule,
                           slice_member(run->spec, text_of(class_fields[i].derived)));
    drop_scheduling_of(run, change_of(run, first_edit, "runtimeClassName").before);
    drop_outgrown_requests(run);
}

static bool is_amount_derived(struct run *run, const struct slice *amounts, struct text resource)
{
    const struct slice *owner = amounts->parent->parent, *defaults = run_limit_defaults(run, NULL);
    enum bound bound = text_is(amounts->key, "limits") ? LIMIT : REQUEST;

    if (owner != run->spec)
        return !isnan(container_amount(owner, bound, resource, defaults));
    return pay_for_amounts(run, NULL, run_containers(run, NULL, SIZE_MAX).count) &&
           !isnan(pod_level_amount(owner, bound, resource, defaults, run->engine->kubernetes));
}

bool may_be_mended_by_derived(const struct note *conflict)
{
    return conflict &&
           (conflict->reason == REASON_REQUEST_ABOVE_LIMIT ||
            conflict->reason == REASON_LIMIT_RANGE || conflict->reason == REASON_SETTING_CONFLICT);
}

bool is_about_to_be_derived(struct run *run, const struct slice *object, struct text key)
{
    if (!run->keeps_derived)
        return false;
    if (object == slice_get(run->spec, "nodeSelector"))
        return slice_find(slice_get(class_scheduling(run), "nodeSelector"), key);
    return text_is(object->parent->key, "resources") && is_amount_derived(run, object, key);
}

static bool has_same(const struct slice *a, const struct slice *b, const char *member)
{
    return text_equal(slice_get_string(a, member), slice_get_string(b, member));
}

/* The server's own test, in which an operator that is left out of `narrow` isn't Equal. */
static bool covers(const struct slice *wide, const struct slice *narrow)
{
    struct text comparison = slice_get_string(wide, "operator");
    bool takes_any_value = text_is(comparison, "Exists");
    int64_t seconds = slice_integer(slice_get(wide, "tolerationSeconds"), INT64_MAX);

    return (has_same(wide, narrow, "key") ||
            (takes_any_value && !slice_get_string(wide, "key").length)) &&
           (has_same(wide, narrow, "effect") || !slice_get_string(wide, "effect").length) &&
           slice_integer(slice_get(narrow, "tolerationSeconds"), INT64_MAX) <= seconds &&
           (takes_any_value || ((!comparison.length || text_is(comparison, "Equal")) &&
                                text_is(slice_get_string(narrow, "operator"), "Equal") &&
                                has_same(wide, narrow, "value")));
}

/* Overwrite replaces the pod's own toleration of the same identity, so that covers nothing. */
static bool is_covered(struct run *run, const struct slice *toleration, const struct slice *others)
{
    CHARGED_EACH(other, others, &run->budget, TOLERATION_STEPS)
        if (!(others->parent == run->spec &&
              schema_same_entry(&schemas[SCHEMA_PodSpec_tolerations], other, toleration)) &&
            covers(other, toleration))
            return true;
    return false;
}

bool is_about_to_be_pruned(struct run *run, const struct slice *toleration)
{
    const struct slice *scheduling = class_scheduling(run);

    return scheduling && (is_covered(run, toleration, slice_get(scheduling, "tolerations")) ||
                          is_covered(run, toleration, slice_get(run->spec, "tolerations")));
}

static void fill_in(struct run *run, struct slice *holder, const char *map,
                    const struct slice *member)
{
    struct slice *object = draft_ensure(&run->journal.draft, holder, map, SLICE_OBJECT);

    if (!slice_find(object, member->key))
        journal_set(&run->journal, NULL, object, member->key, (struct fragment){member, member});
}

static void give_defaults(struct run *run, struct slice *container, const struct slice *defaults)
{
    /* Requests go first, since a container's own limit stands in for one, and a default doesn't. */
    for (const char *const *bound = NAMES("requests", "limits"); *bound; bound++)
        CHARGED_EACH(amount, slice_get(defaults, *bound), &run->budget, 1)
            if (!slice_find(written_amounts(container, LIMIT), amount->key))
                fill_in(run,
                        draft_ensure(&run->journal.draft, container, "resources", SLICE_OBJECT),
                        *bound, amount);
}

static void give_runtime_class(struct run *run, const struct slice *class)
{
    struct journal *journal = &run->journal;

    SLICE_EACH(amount, slice_at(class, "overhead.podFixed"))
        fill_in(run, run->spec, "overhead", amount);
    SLICE_EACH(label, slice_at(class, "scheduling.nodeSelector"))
        fill_in(run, run->spec, "nodeSelector", label);
    SLICE_EACH(toleration, slice_at(class, "scheduling.tolerations"))
        journal_insert(journal, NULL,
                       draft_ensure(&journal->draft, run->spec, "tolerations", SLICE_ARRAY), NULL,
                       (struct fragment){toleration, toleration});
}

/*
 * The server's plugins run once after our first call, but not after our second, which a record
 * tells of. And it sums up a pod-level request before its plugins give a new container defaults.
 */
void derive_for_the_server(struct run *run)
{
    const struct slice *class_name = slice_get(run->spec, "runtimeClassName");

    if (!run->on_arrival.has_record && !sums_up_first(run))
        return;
    budget_renew(&run->budget, BUDGET_FOR_CONTAINERS);
    struct slices containers = run_containers(run, NULL, SIZE_MAX);
    VECTOR_EACH(container, &containers)
        if (draft_changed(slice_get(*container, "name")))
            give_defaults(run, *container, run_limit_defaults(run, NULL));
    if (run->on_arrival.has_record && draft_changed(class_name))
        give_runtime_class(run, run_runtime_class(run, class_name).object);
}
