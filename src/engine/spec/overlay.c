/* Overlays, and volume injections: overlays that are skipped rather than differ from the pod. */
#include "engine/authors_pod.h"
#include "engine/checks/checks.h"
#include "engine/checks/volumes.h"
#include "engine/expressions/once.h"
#include "engine/expressions/spec_rule.h"
#include "engine/merge/comparison.h"
#include "engine/merge/derived.h"
#include "engine/merge/merge.h"
#include "engine/merge/merge_value.h"
#include "engine/merge/selection.h"
#include "engine/replay/replay.h"
#include "engine/spec/eviction.h"
#include "pod/containers.h"
#include "policy/compile/compile.h"

/* Its parts may have holes. */
static const struct overlay *overlay_of(const struct turn *turn)
{
    return (const struct overlay *)turn->rule;
}

static struct fragment pod_list(const struct turn *turn, const char *name)
{
    return fragment_member(overlay_with_values(turn->run, turn->rule)->pod, text_of(name));
}

static bool selects_a_container(const struct turn *turn)
{
    return selected_containers(turn->run, turn->rule, 1).count;
}

static bool adds_a_container(const struct journal *journal, const struct edit *edit)
{
    return journal_locate(journal, edit->place).container == edit->place;
}

/* A container's image decides which selectors select it. */
static bool changes_what_was_read(const struct journal *journal, const struct edit *edit)
{
    return edit->before || (text_is(edit->place->key, "image") &&
                            journal_locate(journal, edit->place).container == edit->place->parent);
}

/* Unless the rule says otherwise, only init containers go first. Earlier rules' stay ahead. */
static void insert_container(const struct turn *turn, const char *list_name, struct fragment wanted)
{
    struct run *run = turn->run;
    struct slice *list = draft_ensure(&run->journal.draft, run->spec, list_name, SLICE_ARRAY);
    bool goes_first = overlay_joins(overlay_of(turn))
                          ? overlay_of(turn)->on_conflict == ON_CONFLICT_PREPEND
                          : text_is(list->key, INIT_CONTAINERS);
    struct slice *before = goes_first ? slice_first(list) : NULL;

    while (before && before->state == SLICE_ADDED && budget_spend(&run->budget, 1))
        before = before->next;
    journal_insert(&run->journal, turn->rule, list, before, wanted);
}

/* A value from `request` is applied at every creation, also in a container that passes for ours. */
static void give_computed_members(const struct turn *turn, struct slice *existing,
                                  struct fragment wanted)
{
    struct run *run = turn->run;
    const struct slice *shape =
        slice_find_by(slice_find(overlay_of(turn)->pod.written, existing->parent->key), "name",
                      container_name(existing));

    SLICE_EACH(written, insists_on_request(turn, OVERLAY_POD) ? wanted.written : NULL) {
        struct fragment member = fragment_around(wanted, written);
        if (member.normal && (!shape || has_a_hole(slice_find(shape, written->key))) &&
            !value_includes(&run->budget, slice_find(existing, written->key), member))
            journal_set(&run->journal, turn->rule, existing, written->key, member);
    }
}

/* The server, other rules and other webhooks all add to a container of ours, or even change it. */
static const struct note *add_container(const struct turn *turn, const char *list_name,
                                        struct fragment wanted)
{
    struct run *run = turn->run;
    struct text name = container_name(wanted.written);
    struct slice *existing = run_find_container(run, name);

    if (!existing) {
        insert_container(turn, list_name, wanted);
        return NULL;
    }
    const struct rule *rival = journal_rival(&run->journal, turn->rule, existing);
    if (text_is(existing->parent->key, list_name) &&
        (value_includes(&run->budget, existing, wanted) ||
         value_includes(&run->budget, journal_normal_form(&run->journal, existing), wanted) ||
         (turn->recorded && !rival))) {
        journal_hold(&run->journal, turn->rule, existing, EDIT_AGREE);
        give_computed_members(turn, existing, wanted);
        return NULL;
    }
    if (rival)
        return run_outranked(run, rival,
                             arena_printf(run->arena, "container %.*s", NAME_ARGS(name)));
    if (!is_superseded(turn, PART_CONTAINER, name))
        return run_conflict(run, REASON_NAME_TAKEN, "the pod has its own container \"%.*s\"",
                            NAME_ARGS(name));
    journal_replace(&run->journal, turn->rule, existing, wanted);
    return NULL;
}

/* The rest of the rule may make room for its containers, as with a longer grace period. */
static const struct note *conflict_once_merged(const struct turn *turn, size_t first_edit)
{
    struct run *run = turn->run;
    struct slices selected = selected_containers(run, turn->rule, SIZE_MAX);
    const struct mark mark = run_mark(run);
    struct turn rehearsal = *turn;

    rehearsal.notes = &(struct notes){0};
    merge_into_pod(&rehearsal);
    VECTOR_EACH(container, &selected)
        merge_into_container(&rehearsal, *container);
    drop_derived(turn, mark.journal.edits.count);
    const struct note *conflict = pod_conflict(run, edits_scope(run, first_edit));
    run_rollback(run, &mark);
    return conflict;
}

static const struct note *add_containers(const struct turn *turn)
{
    struct run *run = turn->run;
    const struct journal start = run->journal;

    if (run->moment == MOMENT_DEBUG)
        return NULL;
    if (!selects_a_container(turn)) {
        turn_watch(turn, adds_a_container);
        return NULL;
    }
    for (const char *const *list = container_lists; *list; list++)
        FRAGMENT_EACH(wanted, pod_list(turn, *list))
            RETURN_CONFLICT(budget_is_spent(&run->budget) ? &over_budget
                                                          : add_container(turn, *list, wanted));
    drop_derived(turn, start.edits.count);
    struct scope scope = edits_scope(run, start.edits.count);
    const struct note *conflict = pod_conflict(run, scope);
    run->is_checked = !conflict && !references_conflict(run, scope);
    return conflict && run->journal.changes > start.changes
               ? conflict_once_merged(turn, start.edits.count)
               : NULL;
}

/* The pod's volume or resource claim of this name, if the rule gives another; otherwise NULL. */
static const struct slice *find_namesake(const struct turn *turn, enum schema_id list,
                                         struct text name)
{
    struct run *run = turn->run;
    const struct slice *found = run_find(run, list, name);

    if (!found || journal_is_rules_own(&run->journal, turn->rule, found))
        return NULL;
    FRAGMENT_EACH(wanted, pod_list(turn, schemas[list].name.data))
        if (budget_spend(&run->budget, 2) &&
            text_equal(slice_get_string(wanted.written, "name"), name) &&
            !has_wanted_value(run, found, wanted))
            return found;
    return NULL;
}

/* What we add must lead to the volume that the rule means, not to a namesake. */
static const struct note *meant_volume_conflict(const struct turn *turn, struct text name)
{
    /* An injection has just given its own volumes, unless the pod is running. */
    if (!name.data ||
        (overlay_of(turn)->on_conflict == ON_CONFLICT_SKIP && turn->run->moment != MOMENT_DEBUG))
        return NULL;
    if (!run_find(turn->run, SCHEMA_PodSpec_volumes, name))
        return run_conflict(turn->run, REASON_SETTING_CONFLICT, "the pod has no volume \"%.*s\"",
                            NAME_ARGS(name));
    const struct slice *namesake = find_namesake(turn, SCHEMA_PodSpec_volumes, name);
    return namesake ? taken_volume_conflict(turn, namesake) : NULL;
}

static const struct note *meant_claim_conflict(const struct turn *turn, struct text name)
{
    if (!find_namesake(turn, SCHEMA_PodSpec_resourceClaims, name) || turn->recorded)
        return NULL;
    return run_conflict(turn->run, REASON_NAME_TAKEN,
                        "the pod has another resource claim named \"%.*s\"", NAME_ARGS(name));
}

/* An entry that the rule gives to a container's list. Some refer to other things by name. */
static const struct note *entry_conflict(const struct turn *turn, const struct slice *entry,
                                         enum mount_change change)
{
    struct text list = entry->parent->key, name = slice_get_string(entry, "name");

    if (text_is(list, "volumeMounts"))
        return meant_volume_conflict(turn, name) ?: mount_conflict(turn, entry, change);
    if (text_is(list, "env"))
        return meant_volume_conflict(turn, variable_volume(entry))
                   ?: variable_conflict(turn->run, entry);
    if (text_is(list, "volumeDevices"))
        return meant_volume_conflict(turn, name);
    return text_is(list, "claims") ? meant_claim_conflict(turn, name) : NULL;
}

/* What an injection replaces isn't new: it only stands for what a new pod would get. */
static bool gives_new_entry(const struct turn *turn, const struct edit *edit)
{
    return edit->kind == EDIT_INSERT ||
           (edit->kind == EDIT_SET && overlay_of(turn)->on_conflict != ON_CONFLICT_SKIP);
}

static const struct note *written_volumes_conflict(const struct turn *turn, size_t first_edit)
{
    struct run *run = turn->run;
    const struct slice *list = slice_get(run->spec, "volumes");
    struct slices volumes = {0};

    EDITS_EACH(edit, &run->journal, first_edit)
        if (edit->place->parent == list && gives_new_entry(turn, edit))
            VECTOR_PUSH(run->arena, &volumes, edit->place);
    return new_volumes_conflict(run, volumes);
}

static const struct note *written_entries_conflict(const struct turn *turn, size_t first_edit)
{
    EDITS_EACH(edit, &turn->run->journal, first_edit) {
        if (edit->place->parent->type != SLICE_ARRAY || budget_is_spent(&turn->run->budget))
            continue;
        bool is_new = gives_new_entry(turn, edit);
        /* One that was there costs as much, so admitting our output again gets no further. */
        const struct note *conflict =
            entry_conflict(turn, edit->place, is_new ? MOUNT_WRITTEN : MOUNT_FOUND);
        if (conflict && is_new)
            return conflict;
    }
    return NULL;
}

static bool adds_a_volume(const struct journal *journal, const struct edit *edit)
{
    const struct slice *list = edit->place->parent;

    return list->parent == journal->spec && text_is(list->key, "volumes");
}

static const struct note *merge_into_volumes(const struct turn *turn)
{
    struct run *run = turn->run;
    struct slices selected = selected_volumes(run, turn->rule, &overlay_of(turn)->volumes),
                  changed = {0};

    turn_watch(turn, adds_a_volume);
    if (!selected.count)
        turn_note(turn, REASON_NO_MATCH, "volumeSelector selects no volume");
    VECTOR_EACH(volume, &selected) {
        size_t changes = run->journal.changes;
        RETURN_CONFLICT(merge_into_volume(turn, *volume));
        if (run->journal.changes > changes)
            VECTOR_PUSH(run->arena, &changed, *volume);
    }
    return edited_volumes_conflict(turn, changed);
}

static const struct note *merge_outside_containers(const struct turn *turn)
{
    size_t first_edit = turn->run->journal.edits.count;
    const struct note *conflict = merge_into_pod(turn);

    RETURN_CONFLICT(written_volumes_conflict(turn, first_edit) ?: conflict);
    return overlay_of(turn)->volume.written ? merge_into_volumes(turn) : NULL;
}

static const struct note *merge_parts(const struct turn *turn)
{
    struct run *run = turn->run;
    const struct overlay *overlay = overlay_of(turn);
    struct slices selected =
        selected_containers(run, turn->rule, overlay->container.written ? SIZE_MAX : 1);
    const struct mark start = run_mark(run);

    turn_watch(turn, changes_what_was_read);
    if (!selected.count) {
        turn_note(turn, REASON_NO_MATCH, "containerSelector selects no container");
        return NULL;
    }
    if (run->moment != MOMENT_DEBUG)
        RETURN_CONFLICT(merge_outside_containers(turn));
    VECTOR_EACH(container, &selected) {
        size_t first_edit = run->journal.edits.count;
        RETURN_CONFLICT(merge_into_container(turn, *container));
        RETURN_CONFLICT(written_entries_conflict(turn, first_edit));
        RETURN_CONFLICT(budget_is_spent(&run->budget) ? &over_budget : run_overflow(run, &start));
    }
    return NULL;
}

/* Those that an earlier rule added count too: this one may have made the pod unfit for them. */
static const struct note *own_volumes_conflict(const struct turn *turn)
{
    struct run *run = turn->run;
    struct slices volumes = {0};

    SLICE_EACH(wanted, run->moment == MOMENT_DEBUG ? NULL : pod_list(turn, "volumes").written) {
        struct slice *volume =
            run_find(run, SCHEMA_PodSpec_volumes, slice_get_string(wanted, "name"));
        if (draft_changed(volume))
            VECTOR_PUSH(run->arena, &volumes, volume);
    }
    return new_volumes_conflict(run, volumes);
}

/* What the rule's volumes, mounts and devices do to those of containers that it doesn't select. */
static const struct note *shared_volumes_conflict(const struct turn *turn)
{
    const struct overlay *overlay = overlay_of(turn);

    if (overlay->on_conflict == ON_CONFLICT_OVERWRITE)
        RETURN_CONFLICT(overwritten_volumes_conflict(turn, pod_list(turn, "volumes").written));
    if (!overlay->holes[OVERLAY_CONTAINER].count)
        return claim_modes_conflict(turn->run, overlay->container.written);
    if (!slice_get(overlay->container.written, "volumeMounts") &&
        !slice_get(overlay->container.written, "volumeDevices"))
        return NULL;
    struct slices containers = run_containers(turn->run);
    VECTOR_EACH(container, &containers)
        RETURN_CONFLICT(claim_modes_conflict(turn->run, *container));
    return NULL;
}

static const struct note *apply_overlay(const struct turn *turn)
{
    struct run *run = turn->run;
    const struct journal start = run->journal;
    const struct note *conflict = merge_parts(turn);
    bool has_changed = run->journal.changes > start.changes;

    set_room_aside(turn, has_changed);
    RETURN_CONFLICT((has_changed ? own_volumes_conflict(turn) : NULL) ?: conflict);
    if (run->journal.edits.count == start.edits.count)
        return NULL;
    drop_derived(turn, start.edits.count);
    /* Checked even if nothing has changed, so that admitting our output again gets no further. */
    struct scope scope = edits_scope(run, start.edits.count);
    conflict = references_conflict(run, scope) ?: pod_conflict(run, scope);
    run->is_checked = !conflict;
    conflict = conflict ?: shared_volumes_conflict(turn);
    return has_changed ? conflict : NULL;
}

/* Of the entries that an added container came with, only those that it still has. */
static const struct note *brought_entries_conflict(const struct turn *turn, enum schema_id id,
                                                   const struct slice *brought, struct slice *list)
{
    struct run *run = turn->run;

    SLICE_EACH(wanted, brought) {
        struct slices entries = list_find(run->arena, &run->budget, list, &schemas[id],
                                          list_entry_key(&schemas[id], wanted));
        VECTOR_EACH(entry, &entries)
            if (slice_equal(*entry, wanted))
                RETURN_CONFLICT(entry_conflict(turn, *entry, MOUNT_WITH_CONTAINER));
    }
    return NULL;
}

static const struct note *added_container_conflict(const struct turn *turn,
                                                   const struct slice *source)
{
    static const struct {
        const char *path;
        enum schema_id id;
    } referring_lists[] = {
        {"volumeMounts", SCHEMA_Container_volumeMounts},
        {"env", SCHEMA_Container_env},
        {"volumeDevices", SCHEMA_Container_volumeDevices},
        {"resources.claims", SCHEMA_ResourceRequirements_claims},
    };
    struct run *run = turn->run;
    const struct slice *added = run_find_container(run, container_name(source));

    if (!added || added->state != SLICE_ADDED)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(referring_lists); i++) {
        const char *path = referring_lists[i].path;
        RETURN_CONFLICT(brought_entries_conflict(turn, referring_lists[i].id,
                                                 slice_at(source, path), slice_at(added, path)));
    }
    RETURN_CONFLICT(container_references_conflict(run, added) ?: claim_modes_conflict(run, source));
    return unhardened_conflict(run, added);
}

static const struct note *verify_containers(const struct turn *turn)
{
    struct run *run = turn->run;

    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(source, pod_list(turn, *list).written)
            RETURN_CONFLICT(added_container_conflict(turn, source));
    if (run->is_checked)
        return NULL;
    /* The rule may have lost a value that its containers need. */
    struct scope scope = whole_scope(run);
    run->is_checked = !references_conflict(run, scope);
    return pod_conflict(run, scope);
}

/* The checks of each new volume and mount are all that an injection needs. */
static const struct note *apply_injection(const struct turn *turn)
{
    struct run *run = turn->run;
    size_t changes = run->journal.changes;
    const struct note *conflict = merge_parts(turn);
    const struct note *shared = conflict ? NULL : shared_volumes_conflict(turn);

    set_room_aside(turn, run->journal.changes > changes);
    return shared && run->journal.changes > changes ? shared : conflict;
}

static void add_debug_needs(const struct overlay *overlay, struct needs *needs)
{
    needs->debug_containers |=
        (overlay->containers.types & CONTAINER_DEBUG) && overlay->container.written;
}

static void add_injection_needs(const struct rule *rule, struct needs *needs)
{
    const struct overlay *overlay = (const struct overlay *)rule;

    needs->facts |= checks_facts(overlay);
    add_debug_needs(overlay, needs);
    /* Its check reads the containers' variables. */
    SLICE_EACH(mount, slice_get(overlay->container.written, "volumeMounts"))
        needs->whole_spec |= slice_get(mount, "subPathExpr") != NULL;
}

static void add_overlay_needs(const struct rule *rule, struct needs *needs)
{
    needs->facts |= checks_facts((const struct overlay *)rule);
    needs->whole_spec = true;
    add_debug_needs((const struct overlay *)rule, needs);
}

const struct rule_kind volume_injection_kind = {
    .list = "volumeInjections",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct overlay),
    .compile = compile_volume_injection,
    .add_needs = add_injection_needs,
    .pod_path = "",
    .container_path = "",
    .apply = apply_injection,
    .change = "add its volumes and mounts",
    .want = want_safe_to_evict,
};

const struct rule_kind overlay_kind = {
    .list = "overlays",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct overlay),
    .compile = compile_overlay,
    .add_needs = add_overlay_needs,
    .pod_path = ".pod",
    .container_path = ".container",
    .add_containers = add_containers,
    .apply = apply_overlay,
    .verify = verify_containers,
    .change = "merge it into the pod's spec",
    .want = want_safe_to_evict,
};
