#include "policy/critique/overlay.h"

#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/image.h"
#include "policy/compile/holes.h"
#include "policy/critique/match.h"
#include "policy/critique/placeholders.h"
#include "policy/validity/pod.h"

struct critique {
    struct objections *found;
    const struct overlay *overlay;
};

static const char *why_pointless(const struct overlay *overlay, const struct visit *visit)
{
    const struct schema *field = visit->field;
    bool is_empty = slice_is_collection(visit->value) && !slice_first(visit->value);

    if (!field || !visit->outer || visit->outer->field->form == FORM_MAP)
        return NULL;
    if (is_empty && field->form != FORM_ONE && overlay->on_conflict != ON_CONFLICT_SKIP)
        return NO_EFFECT "it adds nothing, and an overlay removes nothing";
    if (overlay_joins(overlay) &&
        (field == &schemas[SCHEMA_Container_args] || field == &schemas[SCHEMA_Container_command]))
        return "replaces the image's own in a container that sets none, since podmutator can't "
               "see into images";
    if (!overlay_keeps(overlay))
        return NULL;
    if (field == &schemas[SCHEMA_Container_image])
        return NO_EFFECT "every container has an image, which Keep leaves; use Overwrite";
    if (field == &schemas[SCHEMA_Container_restartPolicy] &&
        overlay->containers.types == CONTAINER_SIDECAR)
        return NO_EFFECT "every sidecar has this, and Keep leaves it";
    if (is_always_defaulted(field) && visit->outer->field->holder == SCHEMA_Volume)
        return NO_EFFECT "the API server has always set this by then; use Overwrite";
    if (is_dropped(field, visit->value))
        return "Kubernetes treats this value as unset, so with Keep it only stops later rules "
               "from setting the field; to clear a pod's own value, use Overwrite";
    return NULL;
}

/* What merges as one value is the author's to write in full. */
static bool check_effect(void *context, const struct visit *visit)
{
    struct critique *critique = context;
    const char *cause = why_pointless(critique->overlay, visit);

    if (cause)
        objection_add(critique->found, OBJECTION_POINTLESS, visit->path, "%s", cause);
    return schema_merge_strategy(visit->field, visit->value) == MERGE_BY_MEMBER;
}

static bool is_objected_to(const struct objections *found, struct text path)
{
    VECTOR_EACH(objection, found)
        if (text_equal(objection->path, path))
            return true;
    return false;
}

/* The API server admits any text as an image, and leaves it to the kubelet to fail. */
static bool is_bad_image(const struct visit *visit)
{
    struct text text = slice_string(visit->value);

    return (visit->field == &schemas[SCHEMA_Container_image] ||
            visit->field == &schemas[SCHEMA_ImageVolumeSource_reference]) &&
           text.length && !image_is_well_formed(text);
}

static bool check_text(void *found, const struct visit *visit)
{
    const char *placeholder = placeholder_in_pod(visit);
    bool cannot_start = is_bad_image(visit);

    if ((placeholder || cannot_start) && !is_objected_to(found, visit->path))
        objection_add(found, OBJECTION_POINTLESS, visit->path, "%s%s",
                      placeholder ? placeholder : "is not a reference to an image",
                      cannot_start ? ", so a pod that gets it can't start" : "");
    return true;
}

static bool is_near_a_hole(const struct overlay *overlay, const struct objection *objection)
{
    return nearness_to_holes(overlay, objection->path) != FAR_FROM_HOLES ||
           (objection->related.data && has_hole_within(overlay, objection->related));
}

/* What is wrong with `volume`, or near a hole, is for the compiler to report. */
static bool is_ours_to_report(const struct objection *objection, const struct overlay *overlay,
                              const struct schema *schema)
{
    if (schema == &schemas[SCHEMA_Volume])
        return objection->kind == OBJECTION_POINTLESS || objection->kind == OBJECTION_GATED;
    return objection->kind != OBJECTION_INVALID || !is_near_a_hole(overlay, objection);
}

static void critique_part(struct critique *critique, const struct schema *schema, struct field part)
{
    struct objections all = {.arena = critique->found->arena};

    part.value = without_holes(part.scratch, part.value);
    find_objections(&all, schema, part.value, part.path);
    VECTOR_EACH(objection, &all)
        if (is_ours_to_report(objection, critique->overlay, schema))
            objection_keep(critique->found, objection);
    pod_walk(schema, part.value, part.path, check_text, critique->found);
    pod_walk(schema, part.value, part.path, check_effect, critique);
}

static bool excludes_every_name(const struct container_selector *selector)
{
    return selector->names.count ? globs_take_in(&selector->exclude_names, &selector->names)
                                 : texts_match_glob(&selector->exclude_names, text_of("*"));
}

void critique_containers(struct objections *found, struct field field,
                         const struct container_selector *selector)
{
    for (const char *const *list = NAMES("types", "names", "images"); *list; list++)
        critique_list(found, field_member(field, *list), "container");
    if (excludes_every_name(selector))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      NO_EFFECT "excludeNames rules out every container");
}

/* Nearly every image sets it, and nearly no pod does. */
static void critique_joined_path(struct objections *found, struct field variables)
{
    size_t index = 0;

    SLICE_EACH(variable, variables.value) {
        if (text_is(slice_get_string(variable, "name"), "PATH"))
            objection_add(found, OBJECTION_POINTLESS,
                          field_element(variables, index, variable).path,
                          "replaces the image's own PATH in a container that sets none, since "
                          "podmutator can't see into images");
        index++;
    }
}

static void critique_debug_fields(struct objections *found, struct field container)
{
    SLICE_EACH(member, container.value)
        if (!debug_container_may_have(member->key))
            objection_add(found, OBJECTION_POINTLESS, field_given(container, member).path,
                          NO_EFFECT "an ephemeral container can't have this");
}

static void critique_options(struct objections *found, struct field rule,
                             const struct overlay *overlay)
{
    struct field container = field_member(rule, "container");

    if (overlay_joins(overlay))
        critique_joined_path(found, field_member(container, "env"));
    if (overlay->safe_to_evict && overlay->on_conflict != ON_CONFLICT_SKIP &&
        !overlay->volume.written && !slice_get(overlay->pod.written, "volumes"))
        objection_add(found, OBJECTION_POINTLESS, field_member(rule, "safeToEvict").path,
                      NO_EFFECT "the rule has neither pod.volumes nor volume");
    if (overlay->containers.types != CONTAINER_DEBUG)
        return;
    critique_debug_fields(found, container);
    if (overlay->on_conflict == ON_CONFLICT_SKIP && overlay->pod.written)
        objection_add(found, OBJECTION_POINTLESS, field_member(rule, "volumes").path,
                      "are never added, since the rule selects only ephemeral containers; it "
                      "applies only to pods that have them already");
    if (overlay->volume.written ||
        (overlay->pod.written && overlay->on_conflict != ON_CONFLICT_SKIP))
        objection_add(found, OBJECTION_POINTLESS,
                      field_member(rule, overlay->volume.written ? "volume" : "pod").path,
                      NO_EFFECT "the rule selects only ephemeral containers, and adding one can "
                                "change nothing else in a pod");
}

void critique_overlay(struct objections *found, struct field rule, const struct overlay *overlay)
{
    struct critique critique = {found, overlay};

    if (overlay->on_conflict == ON_CONFLICT_SKIP) {
        critique_part(&critique, &schemas[SCHEMA_PodSpec_volumes], field_member(rule, "volumes"));
        critique_part(&critique, &schemas[SCHEMA_Container_volumeMounts],
                      field_member(rule, "volumeMounts"));
    } else {
        critique_part(&critique, pod_spec_schema, field_member(rule, "pod"));
        critique_part(&critique, container_schema, field_member(rule, "container"));
        critique_part(&critique, &schemas[SCHEMA_Volume], field_member(rule, "volume"));
        for (const char *const *list = NAMES("types", "names"); *list; list++)
            critique_list(found, field_member(field_member(rule, "volumeSelector"), *list),
                          "volume");
    }
    critique_options(found, rule, overlay);
    bool is_explained = rule.policy->problems.count || found->counts[OBJECTION_POINTLESS];
    if (!overlay->pod.written && !overlay->container.written && !overlay->volume.written &&
        !is_explained)
        objection_add(found, OBJECTION_POINTLESS, rule.path,
                      NO_EFFECT "the rule gives a pod nothing");
    critique_containers(found, field_member(rule, "containerSelector"), &overlay->containers);
}
