#include "engine/checks/removals.h"

#include "base/map.h"
#include "engine/checks/checks.h"
#include "engine/checks/volumes.h"
#include "engine/list_index.h"
#include "pod/arrival.h"
#include "pod/containers.h"
#include "pod/references.h"
#include "pod/walk.h"
#include "policy/validity/pod.h"

enum {
    FLAW_STEPS = 60,
    /* For each byte of the spec. */
    INSPECTION_STEPS = 1,
    DEFAULTING_STEPS = 2,
};

/* One look over the pod. */
struct inspection {
    struct run *run;
    struct soundness found;
    const struct slice *container; /* the one that is being looked at */
};

static struct flaw *add_flaw(struct inspection *inspection, const char *what, struct text name)
{
    struct run *run = inspection->run;
    const struct slice *container = inspection->container;

    budget_spend(&run->budget, FLAW_STEPS);
    struct text words = arena_printf(
        run->arena, "%s%.*s would %s%s%.*s", container ? "container " : "the pod",
        NAME_ARGS(container_name(container)), what, name.length ? " " : "", NAME_ARGS(name));
    return VECTOR_PUSH(run->arena, &inspection->found,
                       (struct flaw){words, REASON_SETTING_CONFLICT, .container = container});
}

static void inspect_variables_in(struct inspection *inspection, struct text text)
{
    struct run *run = inspection->run;
    struct slice *variables = slice_get(inspection->container, "env");

    REFERENCES_EACH(name, text)
        if (budget_spend(&run->budget, 4) &&
            !list_find(run->arena, &run->budget, variables, &schemas[SCHEMA_Container_env], name)
                 .count)
            add_flaw(inspection, "still refer to the variable", name)->variable = name;
}

/* A container that a rule has just added may get its volumes later, and is verified then. */
static void inspect_volume_name(struct inspection *inspection, struct text name)
{
    if (!is_new_container(inspection->container) &&
        !run_find(inspection->run, SCHEMA_PodSpec_volumes, name))
        add_flaw(inspection, "still refer to the volume", name);
}

static void inspect_port_name(struct inspection *inspection, struct text name)
{
    if (name.length && !charged_find(&inspection->run->budget,
                                     slice_get(inspection->container, "ports"), "name", name))
        add_flaw(inspection, "still refer to the port", name);
}

static bool inspect_value(void *context, const struct visit *visit)
{
    struct inspection *inspection = context;
    struct text text = slice_string(visit->value);
    bool is_entry = visit->outer && visit->outer->value->type == SLICE_ARRAY;
    const struct schema *field = is_entry ? visit->outer->field : visit->field;

    switch (field && text.data ? field - schemas : SCHEMA_NONE) {
    case SCHEMA_Container_args:
    case SCHEMA_Container_command:
    case SCHEMA_EnvVar_value:
    case SCHEMA_VolumeMount_subPathExpr:
        inspect_variables_in(inspection, text);
        break;
    case SCHEMA_FileKeySelector_volumeName:
    case SCHEMA_VolumeDevice_name:
    case SCHEMA_VolumeMount_name:
        inspect_volume_name(inspection, text);
        break;
    case SCHEMA_HTTPGetAction_port:
    case SCHEMA_TCPSocketAction_port:
        inspect_port_name(inspection, text);
        break;
    case SCHEMA_ResourceFieldSelector_containerName:
        if (text.length && !run_find_container(inspection->run, text))
            add_flaw(inspection, "still refer to the container", text);
        break;
    default:
        break;
    }
    return !budget_is_spent(&inspection->run->budget);
}

/* An entry's position may change, so a flaw is known by the field that has it. */
static void inspect_validity(struct inspection *inspection, const struct schema *field,
                             const struct slice *value)
{
    struct objections found = {.arena = inspection->run->arena};

    find_objections(&found, field, value, field->name);
    VECTOR_EACH(objection, &found) {
        if (objection->kind != OBJECTION_INVALID)
            continue;
        const char *dot = text_find_last(objection->path, '.');
        AUTO_FREE char *words =
            xasprintf("%s %s", dot ? dot + 1 : field->name.data, objection->cause.data);
        add_flaw(inspection, "be invalid:", text_of(words));
    }
}

static void inspect_container(struct inspection *inspection, const struct slice *container)
{
    struct run *run = inspection->run;
    const struct note *unhardened = unhardened_conflict(run, container);

    inspection->container = container;
    pod_walk(container_schema, container, NO_TEXT, inspect_value, inspection);
    inspect_validity(inspection, container_schema, container);
    if (slice_first(slice_get(container, "restartPolicyRules")) &&
        !slice_get(container, "restartPolicy"))
        add_flaw(inspection, "have restartPolicyRules without a restartPolicy", NO_TEXT);
    if (runs_to_completion(container))
        add_flaw(inspection, "no longer be a sidecar", NO_TEXT);
    if (!slice_at(container, "securityContext.appArmorProfile") &&
        profile_annotation(run, APPARMOR_ANNOTATION_PREFIX, container))
        add_flaw(inspection, "get an AppArmor profile from its annotation", NO_TEXT);
    if (unhardened)
        VECTOR_PUSH(run->arena, &inspection->found,
                    (struct flaw){unhardened->detail, unhardened->reason, .container = container});
}

static void inspect_spec(struct inspection *inspection)
{
    struct run *run = inspection->run;
    const struct text prefix = text_of(APPARMOR_ANNOTATION_PREFIX);

    inspection->container = NULL;
    pod_walk(&schemas[SCHEMA_PodSpec_volumes], slice_get(run->spec, "volumes"), NO_TEXT,
             inspect_value, inspection);
    SLICE_EACH(member, run->spec) {
        const struct schema *field = schema_member(pod_spec_schema, member->key);
        if (field && field->type != SCHEMA_Container && field->type != SCHEMA_EphemeralContainer)
            inspect_validity(inspection, field, member);
    }
    CHARGED_EACH(annotation, metadata_map(run->pod, KEY_ANNOTATION), &run->budget, 2)
        if (text_starts_with(annotation->key, prefix) &&
            !run_find_container(run, text_from(annotation->key, prefix.length)))
            add_flaw(inspection, "lack the container of the annotation", annotation->key);
}

struct soundness soundness_of(struct run *run)
{
    struct inspection inspection = {.run = run};
    struct slices containers = run_containers(run);
    const struct corrections corrections = run->corrections;

    if (!budget_spend(&run->budget, INSPECTION_STEPS * slice_size(run->spec)))
        return inspection.found;
    VECTOR_EACH(container, &containers)
        inspect_container(&inspection, *container);
    inspect_spec(&inspection);
    run->corrections = corrections;
    return inspection.found;
}

/* Removed entries stay in their lists, and a list that was removed whole still has its entries. */
static bool variable_comes_back(struct run *run, const struct removed *removed,
                                const struct flaw *flaw)
{
    const struct slice *list = slice_place(flaw->container, text_of("env"));

    for (const struct slice *entry = slice_is(list, SLICE_ARRAY) ? list->first : NULL;
         entry && budget_spend(&run->budget, 2); entry = entry->next)
        if (text_equal(slice_get_string(entry, "name"), flaw->variable))
            return removed->comes_back(run, removed->context, entry);
    return false;
}

static const struct note *new_flaw_conflict(struct run *run, const struct removed *removed)
{
    struct soundness now = soundness_of(run);
    AUTO(map) known = {0};

    VECTOR_EACH(flaw, removed->before)
        map_insert(&known, flaw->words)->count++;
    VECTOR_EACH(flaw, &now) {
        struct map_entry *same = map_insert(&known, flaw->words);
        if (same->count)
            same->count--;
        else if (!flaw->variable.data || !variable_comes_back(run, removed, flaw))
            return run_conflict(run, flaw->reason, "%s", flaw->words.data);
    }
    return NULL;
}

const struct note *put_back_conflict(struct run *run, const struct slice *place)
{
    return run_conflict(run, REASON_SETTING_CONFLICT, "the API server would put %s back",
                        journal_path(&run->journal, place).data);
}

/* The same place in a copy of the spec, whose lists have the entries that aren't gone. */
static const struct slice *counterpart(struct run *run, const struct slice *copy,
                                       const struct slice *place)
{
    if (place == run->spec)
        return copy;
    const struct slice *holder = counterpart(run, copy, place->parent);
    if (place->parent->type == SLICE_OBJECT)
        return slice_find(holder, place->key);
    const struct slice *entry = slice_is_gone(place) ? NULL : slice_first(holder);
    CHARGED_EACH(own, place->parent, &run->budget, 1) {
        if (own == place || !entry)
            break;
        entry = entry->next;
    }
    return entry;
}

/* Of lists, the server fills in only what a removal leaves anyway: tolerations and the token. */
static const struct slice *first_put_back(struct run *run, const struct removed *removed,
                                          const struct slice *ranges)
{
    struct surroundings surroundings = {run->engine->kubernetes, .limit_ranges = ranges};
    AUTO(arena) scratch = {0};
    struct slice pod = {.type = SLICE_OBJECT};

    if (!budget_spend(&run->budget,
                      DEFAULTING_STEPS * slice_size(run->spec) * (1 + slice_count(ranges))))
        return NULL;
    draft_put(&(struct draft){.arena = &scratch}, &pod, text_of("spec"), run->spec);
    const struct slice *spec = slice_get(arriving_pod(&scratch, &pod, &surroundings), "spec");
    EDITS_EACH(edit, &run->journal, removed->first_edit) {
        if (!edit_is_removals(edit) || edit->is_side_effect ||
            edit->place->parent->type == SLICE_ARRAY)
            continue;
        const struct slice *back = counterpart(run, spec, edit->place);
        if (back && back->type != SLICE_ARRAY &&
            (back->type != SLICE_OBJECT || slice_first(back)) &&
            !removed->comes_back(run, removed->context, edit->place))
            return edit->place;
    }
    return NULL;
}

static const struct note *defaults_conflict(struct run *run, const struct removed *removed)
{
    const struct slice *ranges = NULL;

    EDITS_EACH(edit, &run->journal, removed->first_edit)
        if (!ranges && resources_owner(run, edit))
            ranges = run_limit_ranges(run);
    const struct slice *place = first_put_back(run, removed, ranges);
    if (!place)
        return NULL;
    if (!slice_first(ranges) || first_put_back(run, removed, NULL) == place)
        return put_back_conflict(run, place);
    return run_conflict(run, REASON_LIMIT_RANGE, "a LimitRange's default would put %s back",
                        journal_path(&run->journal, place).data);
}

const struct note *removals_conflict(struct run *run, const struct removed *removed)
{
    const struct slice *volumes = slice_place(run->spec, text_of("volumes"));

    EDITS_EACH(edit, &run->journal, removed->first_edit)
        if (edit->place->parent == volumes)
            RETURN_CONFLICT(claim_template_conflict(run, edit->place));
    return new_flaw_conflict(run, removed) ?: defaults_conflict(run, removed);
}
