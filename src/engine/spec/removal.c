/* Removals: of fields, of volumes with their mounts, and of the service account's token. */
#include "engine/checks/checks.h"
#include "engine/checks/removals.h"
#include "engine/checks/volumes.h"
#include "engine/merge/absence.h"
#include "engine/merge/derived.h"
#include "engine/merge/selection.h"
#include "engine/path.h"
#include "engine/replay/replay.h"
#include "engine/spec/images.h"
#include "engine/spec/returning.h"
#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/pod.h"
#include "pod/workloads.h"
#include "policy/compile/compile.h"
#include "policy/kind.h"
#include "policy/syntax.h"

#define AUTOMOUNT "automountServiceAccountToken"
/* In the record, for `match.volumeTypes`. The volume's own name differs from pod to pod. */
#define OWN_TOKEN_VOLUME "ownVolumes[kube-api-access-*]"

enum {
    PLACE_STEPS = 20
};

/* One rule's go at the pod, in a rehearsal or for good. */
struct clearing {
    const struct turn *turn;
    struct run *run;
    const struct removal *rule;
    const struct returning *returning;
};

static const struct schema *field_of(const struct clearing *clearing, const struct slice *place)
{
    return path_schema(clearing->run->pod, place);
}

static bool is_entry_of(const struct slice *place, const char *list)
{
    return place->parent->type == SLICE_ARRAY && text_is(place->parent->key, list);
}

static bool comes_with_runtime_class(struct run *run, const struct slice *place)
{
    if (place->parent->parent != run->spec)
        return false;
    if (text_is(place->parent->key, "nodeSelector"))
        return slice_find(slice_get(class_scheduling(run), "nodeSelector"), place->key);
    CHARGED_EACH(toleration,
                 is_entry_of(place, "tolerations") ? slice_get(class_scheduling(run), "tolerations")
                                                   : NULL,
                 &run->budget, TOLERATION_STEPS)
        if (slice_equal(toleration, place))
            return true;
    return false;
}

/* What the API server gives every pod, and would give it again. */
static bool is_the_servers(const struct clearing *clearing, const struct slice *place)
{
    return (is_entry_of(place, "tolerations") && is_always_tolerated(place)) ||
           (is_entry_of(place, "volumes") && is_token_volume(place)) ||
           (is_entry_of(place, "volumeMounts") && is_token_mount(place)) ||
           comes_with_runtime_class(clearing->run, place);
}

/* What a controller adds to its template, since its pods can't do without. */
static bool is_the_controllers(const struct run *run, const struct slice *place)
{
    if (is_entry_of(place, "tolerations"))
        return text_is(run->owner_kind, "DaemonSet") && is_daemon_toleration(place);
    return is_entry_of(place, "env") && text_is(run->owner_kind, "Job") &&
           text_is(slice_get_string(place, "name"), JOB_INDEX_VARIABLE);
}

/*
 * A running pod has its node from the scheduler, also if its author had named one and we removed
 * that.
 */
static bool is_the_schedulers(struct run *run, const struct slice *place)
{
    return run->moment == MOMENT_RECONCILE && place->parent == run->spec &&
           text_is(place->key, "nodeName") && (!pod_named_its_node(run->pod) || run->replay);
}

static bool is_spared(const struct clearing *clearing, const struct slice *place)
{
    struct run *run = clearing->run;
    const struct schema *field = field_of(clearing, place);

    return !budget_spend(&run->budget, PLACE_STEPS) || is_the_servers(clearing, place) ||
           is_the_servers(clearing, place->parent) || is_the_controllers(run, place) ||
           is_the_schedulers(run, place) || (field && is_empty_by_default(field, place)) ||
           (is_entry_of(place, "imagePullSecrets") && is_rewrites_pull_secret(run, place)) ||
           returns_as_it_is(run, clearing->returning, place);
}

/* Whether its parts stand each by itself, as they do where an overlay merges. */
static bool is_divisible(const struct clearing *clearing, const struct slice *place)
{
    return slice_is_collection(place) && place->parent->type == SLICE_OBJECT &&
           schema_merge_strategy(field_of(clearing, place), place) != MERGE_WHOLE;
}

static bool holds_what_is_spared(const struct clearing *clearing, const struct slice *place)
{
    SLICE_EACH(item, is_divisible(clearing, place) ? place : NULL)
        if (is_spared(clearing, item) || holds_what_is_spared(clearing, item))
            return true;
    return false;
}

/* The record names each volume and container that goes, for `match`. */
static bool goes_piecemeal(const struct clearing *clearing, const struct slice *place)
{
    struct run *run = clearing->run;

    return is_divisible(clearing, place) &&
           ((place->parent == run->spec &&
             name_index(NAMES("volumes", INIT_CONTAINERS), place->key) >= 0) ||
            holds_what_is_spared(clearing, place) ||
            journal_rival_within(&run->journal, clearing->turn->rule, place));
}

/* True, with a note unless the rival is of this very policy, if a rule wants the place. */
static bool is_outranked(const struct clearing *clearing, const struct slice *place)
{
    struct journal *journal = &clearing->run->journal;
    const struct rule *rule = clearing->turn->rule;
    const struct rule *rival =
        journal_rival(journal, rule, place) ?: journal_rival_within(journal, rule, place);

    if (rival && rival->policy != rule->policy)
        turn_report(clearing->turn,
                    run_outranked(clearing->run, rival, journal_path(journal, place)));
    return rival;
}

/* Entries mostly go in order, so the next one tells at once. */
static bool was_the_last(struct run *run, const struct slice *removed)
{
    for (const struct slice *item = removed->next; item; item = item->next)
        if (!budget_spend(&run->budget, 1) || !slice_is_gone(item))
            return false;
    for (const struct slice *item = removed->parent->first; item != removed; item = item->next)
        if (!budget_spend(&run->budget, 1) || !slice_is_gone(item))
            return false;
    return true;
}

/* The server stores no empty list or map, and a manifest shouldn't be left with one. */
static void drop_if_emptied(const struct clearing *clearing, const struct slice *removed)
{
    struct slice *collection = removed->parent;
    const struct schema *field = field_of(clearing, collection);

    if (field && field->form != FORM_ONE && collection->parent->type == SLICE_OBJECT &&
        was_the_last(clearing->run, removed))
        journal_remove_in_passing(&clearing->run->journal, clearing->turn->rule, collection);
}

static void remove_in_passing(const struct clearing *clearing, struct slice *place)
{
    journal_remove_in_passing(&clearing->run->journal, clearing->turn->rule, place);
    drop_if_emptied(clearing, place);
}

/* Such a request is the limit, which the server has copied, and can't stand without it. */
static void drop_bound_request(const struct clearing *clearing, const struct slice *limit)
{
    const struct slice *limits = limit->parent;
    struct slice *request = slice_find(slice_get(limits->parent, "requests"), limit->key);

    if (request && text_is(limits->key, "limits") && is_indivisible(limit->key) &&
        !journal_winner(&clearing->run->journal, request))
        remove_in_passing(clearing, request);
}

static void clear(const struct clearing *clearing, struct slice *place)
{
    if (is_spared(clearing, place))
        return;
    if (goes_piecemeal(clearing, place)) {
        SLICE_EACH(item, place)
            clear(clearing, item);
        return;
    }
    if (is_outranked(clearing, place))
        return;
    journal_remove(&clearing->run->journal, clearing->turn->rule, place);
    drop_bound_request(clearing, place);
    SLICE_EACH(limit, text_is(place->key, "limits") ? place : NULL)
        drop_bound_request(clearing, limit);
    drop_if_emptied(clearing, place);
}

/* A glob passes over what Kubernetes gives a pod, but a path that names it can't be meant to. */
static const struct note *clear_victim(const struct clearing *clearing, const struct victim *victim)
{
    struct run *run = clearing->run;
    const struct path_step *last = pattern_end(victim->pattern);

    if (!slice_is_in_place(victim->place))
        return NULL;
    if ((!step_is_glob(last) && is_the_servers(clearing, victim->place)) ||
        (!last->in_brackets && is_always_defaulted(last->field)))
        return put_back_conflict(run, victim->place);
    if (!step_is_glob(last) && is_the_controllers(run, victim->place))
        return run_conflict(run, REASON_SETTING_CONFLICT, "a %.*s's pod needs %s",
                            TEXT_ARGS(run->owner_kind),
                            journal_path(&run->journal, victim->place).data);
    clear(clearing, victim->place);
    return NULL;
}

/* The mounts and devices of all containers, by their volumes' names. */
static struct hash_index index_uses(struct run *run)
{
    struct slices containers = run_containers(run);
    struct hash_index uses = {0};

    VECTOR_EACH(container, &containers)
        for (const char *const *list = NAMES("volumeMounts", "volumeDevices"); *list; list++)
            CHARGED_EACH(use, slice_get(*container, *list), &run->budget, PLACE_STEPS) {
                void **slot = hash_index_slot(run->arena, &uses, slice_get_string(use, "name"));
                struct slices *same = *slot = *slot ?: ARENA_NEW(run->arena, slices);
                VECTOR_PUSH(run->arena, same, use);
            }
    return uses;
}

static struct slices uses_of(const struct hash_index *uses, const struct slice *volume)
{
    const struct slices *found = hash_index_get(uses, slice_get_string(volume, "name"));

    return found ? *found : (struct slices){0};
}

/* A container of the policy's own keeps its mount, if the policy gives a volume of that name. */
static void clear_volume(const struct clearing *clearing, struct slice *volume, struct slices uses)
{
    struct run *run = clearing->run;

    if (is_spared(clearing, volume) || is_outranked(clearing, volume))
        return;
    VECTOR_EACH(use, &uses)
        if (is_outranked(clearing, *use))
            return;
    bool comes_back = returns_at_all(run, clearing->returning, volume);
    journal_remove(&run->journal, clearing->turn->rule, volume);
    drop_if_emptied(clearing, volume);
    VECTOR_EACH(use, &uses)
        if (!comes_back || !returns_as_it_is(run, clearing->returning, *use))
            remove_in_passing(clearing, *use);
}

static void clear_volumes(const struct clearing *clearing)
{
    struct slices volumes =
        selected_volumes(clearing->run, clearing->turn->rule, clearing->rule->volumes);
    struct hash_index uses = volumes.count ? index_uses(clearing->run) : (struct hash_index){0};

    VECTOR_EACH(volume, &volumes)
        clear_volume(clearing, *volume, uses_of(&uses, *volume));
}

/* The setting is the change. The volume, whose name is random, only follows from it. */
static void clear_token(const struct clearing *clearing)
{
    struct run *run = clearing->run;
    const struct slice *no = slice_constant(run->arena, "false");
    struct slice *automount = slice_get(run->spec, AUTOMOUNT);

    if (is_false(automount))
        journal_hold(&run->journal, clearing->turn->rule, automount, EDIT_AGREE);
    else
        journal_set(&run->journal, clearing->turn->rule, run->spec, text_of(AUTOMOUNT),
                    (struct fragment){no, no});
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, 4) {
        if (!is_token_volume(volume))
            continue;
        struct hash_index all = index_uses(run);
        struct slices uses = uses_of(&all, volume);
        run_record(run, record_rule_entry(clearing->turn->rule->policy, text_of(OWN_TOKEN_VOLUME),
                                          volume_type(volume)));
        remove_in_passing(clearing, volume);
        VECTOR_EACH(use, &uses)
            remove_in_passing(clearing, *use);
    }
}

static const struct note *clear_all(const struct clearing *clearing)
{
    struct run *run = clearing->run;
    size_t first_edit = run->journal.edits.count;

    if (clearing->rule->takes_token && run->moment != MOMENT_DEBUG)
        clear_token(clearing);
    if (clearing->rule->volumes && run->moment != MOMENT_DEBUG)
        clear_volumes(clearing);
    struct victims victims = find_victims(run, clearing->rule);
    VECTOR_EACH(victim, &victims)
        RETURN_CONFLICT(clear_victim(clearing, victim));
    drop_derived(clearing->turn, first_edit);
    return NULL;
}

/* Takes back what was cleared since `start`, and notes what the policy would give in its place. */
static void take_back(const struct turn *turn, const struct mark *start,
                      struct returning *returning)
{
    bool may_return = may_return_values(turn->rule->policy);

    if (may_return)
        returning_rehearse(turn, returning);
    run_rollback(turn->run, start);
    if (may_return)
        returning_note_present(turn, returning);
}

static bool comes_back(struct run *run, const void *returning, const struct slice *place)
{
    return returns_at_all(run, returning, place);
}

static const struct note *clear_and_check(const struct clearing *clearing)
{
    struct run *run = clearing->run;
    const struct journal start = run->journal;
    /* Most of the work is in the checks, which need to see the pod before the edits too. */
    struct soundness before = soundness_of(run);

    RETURN_CONFLICT(clear_all(clearing));
    if (run->journal.changes == start.changes)
        return NULL;
    RETURN_CONFLICT(removals_conflict(
        run, &(struct removed){start.edits.count, &before, comes_back, clearing->returning}));
    struct scope scope = edits_scope(run, start.edits.count);
    const struct note *conflict = references_conflict(run, scope) ?: pod_conflict(run, scope);
    run->is_checked = !conflict;
    return conflict;
}

/* In most pods there is nothing to remove. Where there is, the first go was only a rehearsal. */
static const struct note *apply(const struct turn *turn)
{
    struct run *run = turn->run;
    struct returning returning = {0};
    const struct clearing clearing = {turn, run, (const struct removal *)turn->rule, &returning};
    size_t notes = turn->notes->count;

    turn_watch(turn, is_any_change);
    const struct mark start = run_mark(run);
    returning_note_containers(turn, &returning);
    const struct note *conflict = clear_all(&clearing);
    if (run->journal.changes == start.journal.changes)
        return conflict;
    turn->notes->count = notes;
    take_back(turn, &start, &returning);
    return clear_and_check(&clearing);
}

static bool starts_with_any(const struct patterns *patterns, const char *const *fields)
{
    VECTOR_EACH(pattern, patterns)
        if (name_index(fields, pattern->items[0].word) >= 0)
            return true;
    return false;
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    const struct removal *removal = (const struct removal *)rule;

    needs->whole_spec = true;
    needs->debug_containers |=
        (removal->containers.types & CONTAINER_DEBUG) && removal->container_fields.count;
    needs->facts |= 1U << FACT_NAMESPACE;
    if (starts_with_any(&removal->container_fields, NAMES("resources")) ||
        starts_with_any(&removal->pod_fields, NAMES("resources", INIT_CONTAINERS)))
        needs->facts |= 1U << FACT_LIMIT_RANGES;
    if (starts_with_any(&removal->pod_fields,
                        NAMES("nodeSelector", "runtimeClassName", "tolerations")))
        needs->facts |= 1U << FACT_RUNTIME_CLASS;
}

const struct rule_kind removal_kind = {
    .list = "removals",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct removal),
    .compile = compile_removal,
    .add_needs = add_needs,
    .apply = apply,
    .change = "remove what it names",
};
