#include "policy/critique/overlay.h"

#include "pod/defaults.h"
#include "pod/image.h"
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
    if (overlay->on_conflict != ON_CONFLICT_KEEP)
        return NULL;
    if (field == &schemas[SCHEMA_Container_image])
        return NO_EFFECT "every container has an image, which Keep leaves; use Overwrite";
    if (field == &schemas[SCHEMA_Container_restartPolicy] &&
        overlay->containers.types == CONTAINER_SIDECAR)
        return NO_EFFECT "every sidecar has this, and Keep leaves it";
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

static void critique_part(struct critique *critique, const struct schema *schema, struct field part)
{
    find_objections(critique->found, schema, part.value, part.path);
    pod_walk(schema, part.value, part.path, check_text, critique->found);
    pod_walk(schema, part.value, part.path, check_effect, critique);
}

/* As only `*` is special, a glob that matches another's text matches all that the other does. */
static bool is_excluded(struct text glob, const struct container_selector *selector)
{
    VECTOR_EACH(exclusion, &selector->exclude_names)
        if (text_matches_glob(glob, *exclusion))
            return true;
    return false;
}

static bool excludes_every_name(const struct container_selector *selector)
{
    VECTOR_EACH(name, &selector->names)
        if (!is_excluded(*name, selector))
            return false;
    return selector->names.count || is_excluded(text_of("*"), selector);
}

static void critique_containers(struct objections *found, struct field field,
                                const struct container_selector *selector)
{
    for (const char *const *list = NAMES("types", "names", "images"); *list; list++)
        critique_list(found, field_member(field, *list), "container");
    if (excludes_every_name(selector))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      NO_EFFECT "excludeNames rules out every container");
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
    }
    bool is_explained = rule.policy->problems.count || found->counts[OBJECTION_POINTLESS];
    if (!overlay->pod.written && !overlay->container.written && !is_explained)
        objection_add(found, OBJECTION_POINTLESS, rule.path,
                      NO_EFFECT "the rule gives a pod nothing");
    critique_containers(found, field_member(rule, "containerSelector"), &overlay->containers);
}
