/* Overlays. */
#include "policy/compile/compile.h"

#include "pod/containers.h"
#include "pod/defaults.h"
#include "policy/compile/beyond_dry_run.h"
#include "policy/compile/fragment.h"
#include "policy/compile/holes.h"
#include "policy/compile/recipe.h"
#include "json/draft.h"

#define ALWAYS_DEFAULTED                                                                   \
    "the API server has always set this before admission, so Keep would never apply; use " \
    "Overwrite"
#define FROM_PRIORITY_CLASS "the API server computes this; set priorityClassName"
#define OF_A_CONTAINER "is a container's field; move it under container"
#define OF_A_POD "is a pod's field; move it under pod"
#define NOT_IN_A_SPEC "isn't part of a pod's spec; use the policy's labels and annotations"

struct refusal {
    const char *name, *cause;
};

static const struct refusal pod_refusals[] = {
    {"automountServiceAccountToken", "comes too late: the token is mounted before admission; use a "
                                     "removal with serviceAccountToken"},
    {"ephemeralContainers", "a new pod can't have these"},
    {"overhead", "the API server computes this; set runtimeClassName"},
    {"preemptionPolicy", FROM_PRIORITY_CLASS},
    {"priority", FROM_PRIORITY_CLASS},
    {"serviceAccount", "the API server ignores this by then; set serviceAccountName"},
    {"spec", "pod is the spec itself; move these fields up"},
    {"metadata", NOT_IN_A_SPEC},
    {"labels", NOT_IN_A_SPEC},
    {"annotations", NOT_IN_A_SPEC},
    {"env", OF_A_CONTAINER},
    {"envFrom", OF_A_CONTAINER},
    {"imagePullPolicy", OF_A_CONTAINER},
    {"volumeMounts", OF_A_CONTAINER},
    {0},
};

static const struct refusal pod_security_refusals[] = {
    {"allowPrivilegeEscalation", OF_A_CONTAINER},
    {"capabilities", OF_A_CONTAINER},
    {"privileged", OF_A_CONTAINER},
    {"readOnlyRootFilesystem", OF_A_CONTAINER},
    {0},
};

static const struct refusal container_refusals[] = {
    {"name", "can't be changed; choose containers with containerSelector, or add one under pod"},
    {"imagePullSecrets", OF_A_POD},
    {"nodeSelector", OF_A_POD},
    {"tolerations", OF_A_POD},
    {"volumes", OF_A_POD},
    {0},
};

static const struct refusal container_security_refusals[] = {
    {"fsGroup", OF_A_POD},
    {"supplementalGroups", OF_A_POD},
    {"sysctls", OF_A_POD},
    {0},
};

/* Other tools read these as "delete" and as directives. They may come to mean that here too. */
static void refuse_reserved_forms(struct field field, const struct schema *schema)
{
    size_t index = 0;

    if (slice_is(field.value, SLICE_NULL))
        field_problem(field, "null is reserved: an overlay can't remove a field; use removals");
    SLICE_EACH(item, is_hole(field.value) ? NULL : field.value) {
        bool is_directive = text_starts_with(item->key, text_of("$"));
        if (is_directive)
            field_problem(field_entry(field, item),
                          "keys that start with '$' are reserved, but for " HOLE_KEY);
        else if (item->type == SLICE_NULL || slice_is_collection(item))
            refuse_reserved_forms(field_child(field, schema, index, item),
                                  schema_item(schema, item));
        index++;
    }
}

static void refuse_fields(struct field object, const struct refusal *refusals)
{
    for (; refusals->name; refusals++)
        if (slice_get(object.value, refusals->name))
            field_problem(field_member(object, refusals->name), "%s", refusals->cause);
}

static void refuse_defaulted(struct field object, const struct schema *type,
                             const struct overlay *overlay)
{
    SCHEMA_EACH(member, type) {
        if (!is_always_defaulted(member))
            continue;
        struct field field = field_member(object, member->name.data);
        if (field.value && overlay_keeps(overlay))
            field_problem(field, ALWAYS_DEFAULTED);
        else if (slice_is(field.value, SLICE_STRING) && !field.value->string.length)
            field_problem(field, "must not be empty: the API server would fill it in again");
    }
}

static void refuse_defaulted_tolerations(struct field list)
{
    size_t index = 0;

    SLICE_EACH(toleration, list.value) {
        if (is_always_tolerated(toleration))
            field_problem(field_element(list, index, toleration), ALWAYS_DEFAULTED);
        index++;
    }
}

static void check_conflict_mode(struct field pod, struct field container,
                                const struct overlay *overlay)
{
    refuse_defaulted(pod, pod_spec_schema, overlay);
    refuse_defaulted(container, container_schema, overlay);
    if (overlay_keeps(overlay))
        refuse_defaulted_tolerations(field_member(pod, "tolerations"));
}

/* The API server refuses white space here in a pod, but not in a dry run's template. */
static void check_image(struct field container)
{
    struct field field = field_member(container, "image");
    struct text image = slice_string(field.value);

    if (image.data && !image.length)
        field_problem(field, "must not be empty");
    else if (image.data && text_trim(image).length != image.length)
        field_passes(field, image, "must not start or end with white space");
}

/* Other tools take a name without an image as a patch of the pod's own container. */
static void check_images(struct field list)
{
    size_t index = 0;

    SLICE_EACH(container, list.value) {
        struct field added = field_element(list, index++, container);
        if (slice_get(container, "name") && !slice_get(container, "image"))
            field_problem(field_member(added, "image"),
                          "is required: this adds a container; to change the pod's own, use "
                          "container and containerSelector");
        check_image(added);
    }
}

static void check_added_containers(struct field pod)
{
    struct field list = field_member(pod, INIT_CONTAINERS);
    size_t index = 0;

    check_images(list);
    check_images(field_member(pod, "containers"));
    SLICE_EACH(container, list.value) {
        struct text name = slice_get_string(container, "name");
        if (index < POLICY_MOST_ITEMS && name.data &&
            slice_find_by(slice_get(pod.value, "containers"), "name", name))
            field_passes(field_member(field_element(list, index, container), "name"), name,
                         "is a duplicate: one of pod.containers has it too");
        index++;
    }
}

static struct fragment compile_part(struct field part, const struct schema *schema,
                                    const struct refusal *refusals)
{
    struct fragment fragment = fragment_compile(part, schema);

    if (!fragment.written || fragment.written->raw.length <= FRAGMENT_MOST_BYTES)
        refuse_reserved_forms(part, schema);
    refuse_fields(part, refusals);
    return fragment;
}

static const struct refusal volume_refusals[] = {
    {"name", "can't be changed; choose volumes with volumeSelector, or add one under pod"},
    {0},
};

/* No dry run can judge a part of a volume, since that lacks the fields that the pod's own has. */
static const struct slice *normal_volume(struct field field, const struct slice *written)
{
    struct draft draft = {.arena = field.scratch};
    struct slice spec = {.type = SLICE_OBJECT};
    const struct slice *normal =
        draft_append(&draft, draft_ensure(&draft, &spec, "volumes", SLICE_ARRAY), written);

    normalise_spec(&draft, &spec);
    return fragment_copy(&field.policy->arena, normal);
}

static void compile_volume_part(struct field rule, struct overlay *overlay)
{
    struct field volume = field_member(rule, "volume");
    struct field selector = field_member(rule, "volumeSelector");

    overlay->volumes = compile_volume_selector(selector);
    struct fragment part = compile_part(volume, &schemas[SCHEMA_Volume], volume_refusals);
    if (selector.value && !volume.value)
        field_problem(selector, "needs volume, which says what to merge into these volumes");
    if (!slice_is(volume.value, SLICE_OBJECT) || slice_get(volume.value, "name"))
        return;
    if (slice_count(part.written) != 1) {
        field_problem(volume, "must have exactly one source, such as emptyDir");
        return;
    }
    struct text source = slice_first(part.written)->key;
    if (overlay->volumes.types.count && !texts_contain(&overlay->volumes.types, source))
        field_problem(field_member(selector, "types"),
                      "lacks %s: a volume has one source, and an overlay can't change which",
                      field_quote(volume, source));
    overlay->volumes.types = (struct texts){0};
    VECTOR_PUSH(&rule.policy->arena, &overlay->volumes.types, source);
    overlay->holes[OVERLAY_VOLUME] = compile_holes(volume, part.written, &schemas[SCHEMA_Volume],
                                                   INPUTS_OF_A_RULE | 1U << INPUT_VOLUME);
    overlay->volume = part;
    if (!overlay->holes[OVERLAY_VOLUME].count)
        overlay->volume.normal = normal_volume(volume, part.written);
}

static void compile_conflict_mode(struct field rule, struct overlay *overlay)
{
    struct field separator = field_member(rule, "separator");

    overlay->on_conflict = field_choice(field_member(rule, "onConflict"),
                                        NAMES("Keep", "Overwrite", "Append", "Prepend"));
    overlay->separator = separator.value ? field_string(separator, NULL) : text_of(" ");
    /* A space is the default, which a tool may have spelt out. */
    if (!overlay_joins(overlay) && overlay->separator.data && !text_is(overlay->separator, " "))
        field_problem(separator, "needs onConflict: Append or Prepend");
}

static bool reads_what_it_gives(const struct holes *holes, enum input input,
                                const struct slice *part)
{
    VECTOR_EACH(hole, holes)
        SLICE_EACH(member, hole->expression ? part : NULL)
            if (subset_member(hole->expression->reads.of[input], member->key))
                return true;
    return false;
}

/* A value from `request` is computed at every admission, and with it the rest of its part. */
static void check_settles(struct field field, const struct holes *holes, enum input input,
                          const struct slice *part)
{
    if (holes_read(holes, INPUT_REQUEST) && reads_what_it_gives(holes, input, part))
        field_problem(field, "reads both request and a field that it changes, so a second "
                             "admission would change that again; use two rules, or read the field "
                             "from object");
}

static struct text hash_of(struct arena *arena, const struct overlay *overlay)
{
    static const char *const modes[] = {"keep", "overwrite", "append", "prepend"};
    AUTO(buffer) recipe = {0};

    recipe_begin(&recipe, modes[overlay->on_conflict], overlay->pod, overlay->container,
                 &overlay->containers);
    if (overlay_joins(overlay))
        recipe_add_text(&recipe, overlay->separator);
    if (overlay->volume.written) {
        slice_write(&recipe, overlay->volume.written);
        recipe_add_volumes(&recipe, &overlay->volumes);
    }
    return recipe_hash(arena, &recipe);
}

void compile_overlay(struct field field, struct rule *rule)
{
    struct field pod = field_member(field, "pod"), container = field_member(field, "container");
    struct overlay *overlay = (struct overlay *)rule;

    field_object(field, NAMES("name", "when", "onConflict", "separator", "pod", "container",
                              "containerSelector", "volume", "volumeSelector", "safeToEvict"));
    compile_conflict_mode(field, overlay);
    overlay->pod = compile_part(pod, pod_spec_schema, pod_refusals);
    overlay->container = compile_part(container, container_schema, container_refusals);
    overlay->holes[OVERLAY_POD] =
        compile_holes(pod, overlay->pod.written, pod_spec_schema, INPUTS_OF_A_RULE);
    overlay->holes[OVERLAY_CONTAINER] =
        compile_holes(container, overlay->container.written, container_schema,
                      INPUTS_OF_A_RULE | 1U << INPUT_CONTAINER);
    overlay->containers = compile_container_selector(field_member(field, "containerSelector"),
                                                     CONTAINERS_OF_A_NEW_POD);
    compile_volume_part(field, overlay);
    rule->has_wants = overlay->safe_to_evict = field_boolean(field_member(field, "safeToEvict"));

    refuse_fields(field_member(pod, "securityContext"), pod_security_refusals);
    refuse_fields(field_member(container, "securityContext"), container_security_refusals);
    check_image(container);
    check_added_containers(pod);
    check_conflict_mode(pod, container, overlay);
    check_settles(container, &overlay->holes[OVERLAY_CONTAINER], INPUT_CONTAINER,
                  overlay->container.written);
    check_settles(field_member(field, "volume"), &overlay->holes[OVERLAY_VOLUME], INPUT_VOLUME,
                  overlay->volume.written);
    for (const char *const *list = container_lists; *list; list++)
        rule->has_containers |= slice_get(overlay->pod.written, *list) != NULL;
    rule->containers = &overlay->containers;
    rule->role = overlay_joins(overlay) || overlay->volume.written ? ROLE_BUILDS : ROLE_GIVES;
    rule->hash = hash_of(&field.policy->arena, overlay);
    check_beyond_dry_run(field, overlay);
}
