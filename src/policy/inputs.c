#include "policy/inputs.h"

#include "base/names.h"
#include "pod/schema.h"

const struct input_info inputs[INPUT_COUNT] = {
    [INPUT_OBJECT] = {"object", NULL},
    [INPUT_NAMESPACE] = {"namespaceObject", NULL},
    [INPUT_WORKLOAD] = {"workload", NULL},
    [INPUT_CONTAINER] = {"container", "in containerSelector, container and volumeMounts"},
    [INPUT_VOLUME] = {"volume", "in volumeSelector and volume"},
    [INPUT_NODE] = {"node", "in the entries of labels and annotations"},
    [INPUT_REQUEST] = {"request", "in rules, since match is tested for running pods too"},
};

#define OBJECT_TYPE(name, ...) cel_object_type(arena, name, (struct cel_field[]){__VA_ARGS__, {0}})
/* clang-format off */
#define TEXT(name) {name, &cel_string_type}
#define NAME_AND_METADATA \
    TEXT("name"), {"labels", &cel_string_map_type}, {"annotations", &cel_string_map_type}
/* clang-format on */

/* Without what the server sets after admission, which only a running pod would have. */
static const struct cel_type *pod_type(struct arena *arena)
{
    const struct cel_type *owners = cel_schema_type(&schemas[SCHEMA_ObjectMeta_ownerReferences]);
    const struct cel_type *metadata =
        OBJECT_TYPE("PodMetadata", NAME_AND_METADATA, TEXT("generateName"), TEXT("namespace"),
                    {"ownerReferences", owners}, {"finalizers", &cel_string_list_type});

    return OBJECT_TYPE("Pod", TEXT("apiVersion"), TEXT("kind"), {"metadata", metadata},
                       {"spec", cel_schema_type(pod_spec_schema)});
}

static const struct cel_type *request_type(struct arena *arena)
{
    const struct cel_type *user =
        OBJECT_TYPE("UserInfo", TEXT("username"), TEXT("uid"), {"groups", &cel_string_list_type},
                    {"extra", cel_map_type(arena, &cel_string_type, &cel_string_list_type)});

    return OBJECT_TYPE("Request", {"userInfo", user});
}

const struct cel_type *const *input_types(struct arena *arena)
{
    const struct cel_type *types[INPUT_COUNT] = {
        [INPUT_OBJECT] = pod_type(arena),
        [INPUT_NAMESPACE] = OBJECT_TYPE(
            "Namespace", {"metadata", OBJECT_TYPE("NamespaceMetadata", NAME_AND_METADATA)}),
        [INPUT_WORKLOAD] = OBJECT_TYPE("Workload", TEXT("kind"), NAME_AND_METADATA),
        [INPUT_CONTAINER] = cel_schema_type(container_schema),
        [INPUT_VOLUME] = cel_schema_type(&schemas[SCHEMA_Volume]),
        [INPUT_NODE] = OBJECT_TYPE("Node", NAME_AND_METADATA),
        [INPUT_REQUEST] = request_type(arena),
    };

    return arena_duplicate(arena, types, sizeof(types));
}

const struct subset *metadata_reads(const struct reads *reads, enum input input, enum key_type type)
{
    const struct subset *holder =
        input == INPUT_NAMESPACE ? subset_at(reads->of[input], "metadata") : reads->of[input];

    return subset_at(holder, type == KEY_LABEL ? "labels" : "annotations");
}

/* To undo our changes, a list's entries must be told apart. Only containers are worth cutting. */
static void keep_entries_known(struct arena *arena, struct subset *subset,
                               const struct schema *field)
{
    if (!field || (field->form == FORM_LIST && field->type != SCHEMA_Container))
        subset->is_whole = true;
    else if (field->type == SCHEMA_Container)
        subset_add(arena, subset, text_of("name"));
    for (struct subset *member = subset->first; member && !subset->is_whole; member = member->next)
        keep_entries_known(arena, member, schema_member(field, member->name));
}

static bool reads_volume_names(const struct policy *policy)
{
    VECTOR_EACH(expression, &policy->cel.expressions)
        for (const char *const *path =
                 NAMES("spec.volumes.name", "spec.containers.volumeMounts.name",
                       "spec.initContainers.volumeMounts.name");
             *path; path++)
            if (subset_at((*expression)->reads.of[INPUT_OBJECT], *path))
                return true;
    return false;
}

void add_input_needs(struct policy *policy)
{
    struct needs *needs = &policy->needs;
    const struct reads *reads = &needs->reads;

    if (subset_at(reads->of[INPUT_OBJECT], "spec"))
        keep_entries_known(&policy->arena,
                           subset_add(&policy->arena, reads->of[INPUT_OBJECT], text_of("spec")),
                           pod_spec_schema);
    needs->volume_names = reads_volume_names(policy);
    if (reads_metadata_of(reads, INPUT_NAMESPACE))
        needs->facts |= 1U << FACT_NAMESPACE;
    if (reads_metadata_of(reads, INPUT_NODE))
        needs->facts |= 1U << FACT_NODE;
    if (reads->of[INPUT_WORKLOAD])
        needs->facts |= 1U << FACT_REPLICA_SET | 1U << FACT_JOB;
    if (reads_metadata_of(reads, INPUT_WORKLOAD))
        add_workload_needs(&policy->match.workload_kinds, needs);
    needs->workload_labels |= metadata_reads(reads, INPUT_WORKLOAD, KEY_LABEL) != NULL;
}
