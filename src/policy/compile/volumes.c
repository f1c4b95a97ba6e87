/* Volume injections, each of which becomes an overlay. */
#include "policy/compile/compile.h"

#include "pod/pod.h"
#include "policy/compile/beyond_dry_run.h"
#include "policy/compile/fragment.h"
#include "policy/compile/holes.h"
#include "policy/compile/recipe.h"
#include "policy/syntax.h"
#include "json/draft.h"

static void check_volume(struct field volume)
{
    const char *source = NULL;

    field_string(field_member(volume, "name"), dns_label_fault);
    for (const char *const *name = volume_types(volume.scratch); *name; name++) {
        if (!slice_get(volume.value, *name))
            continue;
        if (source)
            field_problem(field_member(volume, *name), "a volume has one source, and this has %s",
                          source);
        else
            source = *name;
    }
}

static const char *mount_path_fault(struct text path)
{
    return path.length ? NULL : "must not be empty";
}

static void check_mount(struct field mount, const struct slice *volumes)
{
    struct field name = field_member(mount, "name");

    field_string(field_member(mount, "mountPath"), mount_path_fault);
    if (field_require(name) && field_has_type(name, SLICE_STRING) &&
        !slice_find_by(volumes, "name", name.value->string))
        field_passes(name, name.value->string, "is not one of this rule's volumes");
}

/* Whatever isn't a list of objects is for fragment_compile() to report. */
static struct fields objects_in(struct field list)
{
    struct fields objects = {0};

    if (!slice_is(list.value, SLICE_ARRAY))
        return objects;
    struct fields elements = field_list(list, POLICY_MOST_VOLUMES);
    VECTOR_EACH(element, &elements)
        if (is_hole(element->value))
            field_problem(*element,
                          "can't be computed as a whole in a volume injection; use " HOLE_KEY
                          " for the values in it, or use an overlay");
        else if (element->value->type == SLICE_OBJECT)
            VECTOR_PUSH(list.scratch, &objects, *element);
    return objects;
}

/* An object whose only member is the list, or nothing if there is no list. */
static struct fragment as_member(struct field field, const char *name, struct fragment list)
{
    struct draft draft = {.arena = field.scratch};
    struct slice object = {.type = SLICE_OBJECT};

    if (!list.written)
        return list;
    draft_put(&draft, &object, text_of(name), list.written);
    const struct slice *copy = fragment_copy(&field.policy->arena, &object);
    return (struct fragment){copy, copy};
}

void compile_volume_injection(struct field field, struct rule *rule)
{
    struct field volumes = field_member(field, "volumes");
    struct field mounts = field_member(field, "volumeMounts");
    struct field safe_to_evict = field_member(field, "safeToEvict");
    struct fields each_volume = objects_in(volumes), each_mount = objects_in(mounts);
    struct overlay *injection = (struct overlay *)rule;

    field_object(field, NAMES("name", "when", "volumes", "volumeMounts", "containerSelector",
                              "safeToEvict"));
    struct fragment volume_list = fragment_compile(volumes, &schemas[SCHEMA_PodSpec_volumes]);
    VECTOR_EACH(volume, &each_volume)
        check_volume(*volume);
    struct fragment mount_list = fragment_compile(mounts, &schemas[SCHEMA_Container_volumeMounts]);
    VECTOR_EACH(mount, &each_mount)
        check_mount(*mount, volumes.value);
    injection->containers = compile_container_selector(field_member(field, "containerSelector"),
                                                       CONTAINERS_OF_A_NEW_POD);
    rule->containers = &injection->containers;
    rule->has_wants = injection->safe_to_evict = field_boolean(safe_to_evict);
    injection->on_conflict = ON_CONFLICT_SKIP;
    injection->pod = as_member(field, "volumes", volume_list);
    injection->container = as_member(field, "volumeMounts", mount_list);
    injection->holes[OVERLAY_POD] = compile_holes(
        volumes, volume_list.written, &schemas[SCHEMA_PodSpec_volumes], INPUTS_OF_A_RULE);
    injection->holes[OVERLAY_CONTAINER] =
        compile_holes(mounts, mount_list.written, &schemas[SCHEMA_Container_volumeMounts],
                      INPUTS_OF_A_RULE | 1U << INPUT_CONTAINER);
    AUTO(buffer) recipe = {0};
    recipe_begin(&recipe, "volumes", volume_list, mount_list, &injection->containers);
    rule->hash = recipe_hash(&field.policy->arena, &recipe);
    check_beyond_dry_run(field, injection);
}
