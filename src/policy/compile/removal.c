/* Removals: their paths, and the fields that a pod can't do without. */
#include "policy/compile/compile.h"

#include "base/names.h"
#include "policy/compile/recipe.h"
#include "policy/validity/constraints.h"

#define NO_PATH "isn't a path, such as resources.limits.cpu or env[DEBUG_*]"
#define FROM_PRIORITY_CLASS "follows from the priority class; remove priorityClassName"
#define HAS_AN_ACCOUNT "is in every pod; to take its token away, use serviceAccountToken: true"

/* Why no path may start with one of these fields of a pod's spec. */
static const char *const pod_refusals[SCHEMA_COUNT] = {
    [SCHEMA_PodSpec_automountServiceAccountToken] =
        "is read before admission; use serviceAccountToken: true",
    [SCHEMA_PodSpec_containers] =
        "can't be removed: a pod must have its containers; for their fields, use containerFields",
    [SCHEMA_PodSpec_ephemeralContainers] =
        "is in no new pod; for their fields, use containerFields and the type Ephemeral",
    [SCHEMA_PodSpec_overhead] = "follows from the runtime class; remove runtimeClassName",
    [SCHEMA_PodSpec_preemptionPolicy] = FROM_PRIORITY_CLASS,
    [SCHEMA_PodSpec_priority] = FROM_PRIORITY_CLASS,
    [SCHEMA_PodSpec_serviceAccount] = HAS_AN_ACCOUNT,
    [SCHEMA_PodSpec_serviceAccountName] = HAS_AN_ACCOUNT,
};

static bool is_key_of(const struct schema *list, const struct schema *field)
{
    return list->form == FORM_LIST && list->type != SCHEMA_Toleration &&
           schema_key(list, 0) == field;
}

/* Of the other sources, and of what lies deeper, we don't know all that the server requires. */
static const char *volume_fault(const struct pattern *pattern)
{
    enum {
        SOURCE = 2
    };

    if (pattern->count == SOURCE + 1)
        return "can't be removed: a volume must have its source; remove the whole volume";
    if (pattern->count > SOURCE + 2 ||
        (pattern->count > SOURCE && name_index(NAMES("configMap", "csi", "emptyDir", "hostPath",
                                                     "nfs", "persistentVolumeClaim", "secret"),
                                               pattern->items[SOURCE].word) < 0))
        return "can't be removed: inside a volume, only the fields of a configMap, csi, emptyDir, "
               "hostPath, nfs, persistentVolumeClaim or secret can";
    return NULL;
}

static const char *why_it_must_stay(const struct pattern *pattern)
{
    const struct schema *first = pattern->items[0].field;
    const struct path_step *last = pattern_end(pattern);

    if (pod_refusals[first - schemas])
        return pod_refusals[first - schemas];
    if (first == &schemas[SCHEMA_PodSpec_initContainers] && pattern->count > 2)
        return "is inside a container; use containerFields and containerSelector";
    if (!last->in_brackets && (constraint_of(last->field)->is_required ||
                               (pattern->count > 1 && is_key_of(last[-1].field, last->field))))
        return "can't be removed: the API server requires it";
    return first == &schemas[SCHEMA_PodSpec_volumes] ? volume_fault(pattern) : NULL;
}

/* A path of the other list, or one that starts where explain's do. */
static const char *misplacement(const struct schema *root, struct text rest)
{
    bool is_pods = root == pod_spec_schema;
    struct path_step step;

    if (!path_take_step(&rest, &step) || schema_member(root, step.word))
        return NULL;
    if (schema_member(is_pods ? container_schema : pod_spec_schema, step.word))
        return is_pods ? "is a container's field; move it to containerFields"
                       : "is a pod's field; move it to podFields";
    if (memchr(step.word.data, '/', step.word.length))
        return NO_PATH;
    if (text_is(step.word, "spec"))
        return "must start inside the spec or the container, as nodeSelector or env[TZ] does";
    return text_is(step.word, "metadata") ? "isn't part of a pod's spec" : NULL;
}

static const char *read_path(struct field field, const struct schema *root, struct text rest,
                             struct pattern *pattern)
{
    const char *fault =
        misplacement(root, rest)
            ?: pattern_read(&field.policy->arena, field.scratch, root, &rest, pattern);

    if (!fault && (rest.length || !pattern->count))
        return NO_PATH;
    return fault ?: why_it_must_stay(pattern);
}

static struct patterns compile_paths(struct field list, const struct schema *root,
                                     struct buffer *recipe)
{
    struct fields elements = field_list(list, POLICY_MOST_ITEMS);
    struct arena *arena = &list.policy->arena;
    struct patterns patterns = {0};
    struct texts all = {0};

    VECTOR_EACH(element, &elements) {
        struct text written = field_string(*element, NULL);
        struct pattern pattern = {0};
        if (!written.data)
            continue;
        struct text dotted = text_starts_with(written, text_of("."))
                                 ? written
                                 : arena_printf(arena, ".%.*s", TEXT_ARGS(written));
        if (field_passes(*element, written, read_path(*element, root, dotted, &pattern)))
            VECTOR_PUSH(arena, &patterns, pattern);
        VECTOR_PUSH(list.scratch, &all, dotted);
    }
    recipe_add_set(recipe, &all);
    return patterns;
}

static void compile_volumes(struct field field, struct removal *removal, struct buffer *recipe)
{
    if (!field.value)
        return;
    struct volume_selector *selector = ARENA_NEW(&field.policy->arena, volume_selector);
    *selector = compile_volume_selector(field);
    removal->volumes = selector;
    recipe_add_volumes(recipe, selector);
}

void compile_removal(struct field field, struct rule *rule)
{
    struct field of_containers = field_member(field, "containerFields");
    struct field of_pod = field_member(field, "podFields");
    struct removal *removal = (struct removal *)rule;
    size_t problems = field.policy->problems.count;
    AUTO(buffer) recipe = {0};

    field_object(field, NAMES("name", "when", "containerFields", "containerSelector", "podFields",
                              "volumeSelector", "serviceAccountToken"));
    removal->takes_token = field_boolean(field_member(field, "serviceAccountToken"));
    buffer_printf(&recipe, "removal;%d", removal->takes_token);
    removal->container_fields = compile_paths(of_containers, container_schema, &recipe);
    removal->pod_fields = compile_paths(of_pod, pod_spec_schema, &recipe);
    removal->containers = compile_container_selector(field_member(field, "containerSelector"),
                                                     CONTAINERS_OF_A_NEW_POD);
    recipe_add_containers(&recipe, &removal->containers);
    compile_volumes(field_member(field, "volumeSelector"), removal, &recipe);
    if (field.policy->problems.count == problems && !removal->container_fields.count &&
        !removal->pod_fields.count && !removal->volumes && !removal->takes_token)
        field_problem(field, "must have containerFields, podFields, a volumeSelector or "
                             "serviceAccountToken: true");
    rule->containers = &removal->containers;
    rule->role = ROLE_REMOVES;
    rule->hash = recipe_hash(&field.policy->arena, &recipe);
}
