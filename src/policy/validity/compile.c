#include "policy/validity/compile.h"

#include "base/names.h"
#include "pod/spelling.h"
#include "policy/compile.h"
#include "policy/holes.h"
#include "policy/recipe.h"
#include "policy/validity/constraints.h"
#include "policy/validity/pod.h"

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

/* Where a path has got to. */
struct reader {
    struct field field;
    struct pattern pattern;
    const struct schema *at;
    bool is_entry; /* of `at`, a list */
};

static const char *shown(const struct reader *reader, struct text text)
{
    return field_quote(reader->field, text);
}

static const char *at_name(const struct reader *reader)
{
    return reader->at->name.data;
}

static bool has_keys(const struct schema *list)
{
    return schema_key(list, 0) || schema_json_type(&schemas[list->type]) != SLICE_OBJECT ||
           list->type == SCHEMA_EnvFromSource || schema_member(list, text_of("name"));
}

/* Each of these says why the step leads nowhere, or is NULL. */
static const char *enter_list(struct reader *reader, struct path_step *step)
{
    struct arena *arena = reader->field.scratch;

    if (!step->in_brackets)
        return arena_printf(arena, "goes into the list %s, so it needs [NAME] or [*] there",
                            at_name(reader))
            .data;
    if (!has_keys(reader->at) && !text_is(step->word, "*"))
        return arena_printf(arena, "names an entry of %s, whose entries have no names; use [*]",
                            at_name(reader))
            .data;
    step->field = reader->at;
    return NULL;
}

static const char *enter_object(struct reader *reader, struct path_step *step)
{
    struct arena *arena = reader->field.scratch;
    const struct schema *type = reader->is_entry ? &schemas[reader->at->type] : reader->at;

    if (schema_json_type(type) != SLICE_OBJECT)
        return "goes on past a single value";
    if (step->in_brackets && type->form != FORM_MAP)
        return "has brackets where there is no list or map; write .FIELD";
    step->field = schema_member(type, step->word);
    if (!step->field)
        return arena_printf(arena, "has the unknown field %s; %s", shown(reader, step->word),
                            spelling_advice(arena, member_names(arena, type), step->word))
            .data;
    if (!step->in_brackets && text_is_glob(step->word))
        return "has a glob outside brackets; write [GLOB]";
    return NULL;
}

static const char *take_step(struct reader *reader, struct path_step step)
{
    bool is_list = reader->at->form == FORM_LIST && !reader->is_entry;
    const char *fault = is_list ? enter_list(reader, &step) : enter_object(reader, &step);

    if (step.in_brackets && !step.word.length)
        return "has empty brackets; [*] stands for every entry";
    /* Such a name would be part of the key, and fit nothing. */
    if (step.in_brackets && strchr("\"'", step.word.data[0]) && reader->at->type != SCHEMA_String)
        return "has quotes in its brackets; write the name as it is";
    if (fault)
        return fault;
    reader->at = step.field;
    reader->is_entry = is_list;
    VECTOR_PUSH(&reader->field.policy->arena, &reader->pattern, step);
    return NULL;
}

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

static const char *read_path(struct reader *reader, struct text rest)
{
    const char *fault = misplacement(reader->at, rest);
    struct path_step step;

    while (!fault && path_take_step(&rest, &step))
        fault = take_step(reader, step);
    if (!fault && (rest.length || !reader->pattern.count))
        return NO_PATH;
    return fault ?: why_it_must_stay(&reader->pattern);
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
        struct reader reader = {.field = *element, .at = root};
        if (!written.data)
            continue;
        struct text dotted = text_starts_with(written, text_of("."))
                                 ? written
                                 : arena_printf(arena, ".%.*s", TEXT_ARGS(written));
        if (field_passes(*element, written, read_path(&reader, dotted)))
            VECTOR_PUSH(arena, &patterns, reader.pattern);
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

/* Of a part's objections, those that no other check would make. */
static bool is_ours_to_report(const struct objection *objection, const struct overlay *overlay,
                              const struct schema *schema)
{
    enum nearness nearness = nearness_to_holes(overlay, objection->path);

    if (objection->kind == OBJECTION_POINTLESS || objection->kind == OBJECTION_GATED ||
        nearness == IN_A_HOLE ||
        (objection->related.data && has_hole_within(overlay, objection->related)))
        return false;
    return schema == &schemas[SCHEMA_Volume] ||
           (nearness == BESIDE_A_HOLE && objection->kind != OBJECTION_UNKNOWN);
}

static void check_part(struct field part, const struct schema *schema,
                       const struct overlay *overlay)
{
    struct objections found = {.arena = part.scratch, .is_unjudged = true};

    find_objections(&found, schema, without_holes(part.scratch, part.value), part.path);
    VECTOR_EACH(objection, &found)
        if (is_ours_to_report(objection, overlay, schema))
            field_problem((struct field){part.policy, part.scratch, NULL, objection->path}, "%s",
                          objection->cause.data);
}

void check_beyond_dry_run(struct field rule, const struct overlay *overlay)
{
    if (overlay->volume.written)
        check_part(field_member(rule, "volume"), &schemas[SCHEMA_Volume], overlay);
    if (!overlay_has_holes(overlay))
        return;
    if (overlay->on_conflict == ON_CONFLICT_SKIP) {
        check_part(field_member(rule, "volumes"), &schemas[SCHEMA_PodSpec_volumes], overlay);
        check_part(field_member(rule, "volumeMounts"), &schemas[SCHEMA_Container_volumeMounts],
                   overlay);
    } else {
        check_part(field_member(rule, "pod"), pod_spec_schema, overlay);
        check_part(field_member(rule, "container"), container_schema, overlay);
    }
}
