#include "cli/preview/flaws.h"

#include "base/spelling.h"
#include "cli/input/manifests.h"
#include "pod/walk.h"
#include "policy/validity/pod.h"

enum scrutiny {
    SCRUTINY_SHAPE,    /* types and unknown fields */
    SCRUTINY_DECODING, /* also numbers' sizes and quantities */
    SCRUTINY_VALUES,   /* also all that the server asks of such a field in a pod */
};

/* A member of an object. Either the pod's schema has a field like it, or it lists its own. */
struct part {
    const char *name;
    enum schema_id like;
    enum scrutiny scrutiny;
    const struct part *members;
    bool is_list;
    /* Of the nameless part that ends a list: the members whose values aren't looked into. */
    const char *const *others;
    bool takes_any_other;
};

/* clang-format off */
#define PARTS(...) ((const struct part[]){__VA_ARGS__})
#define SHAPED(member, field) {.name = (member), .like = SCHEMA_##field}
#define READ(member, field) \
    {.name = (member), .like = SCHEMA_##field, .scrutiny = SCRUTINY_DECODING}
#define JUDGED(member, field) \
    {.name = (member), .like = SCHEMA_##field, .scrutiny = SCRUTINY_VALUES}
#define OBJECT(member, parts) {.name = (member), .members = (parts)}
#define LIST(member, parts) {.name = (member), .members = (parts), .is_list = true}
#define OTHERS(...) {.others = NAMES(__VA_ARGS__)}
#define ONLY(...) PARTS(OTHERS(__VA_ARGS__))
#define METADATA SHAPED("metadata", PodTemplateSpec_metadata)
#define TYPE_AND_STATUS OTHERS("apiVersion", "kind", "status")
#define WITH_SPEC(parts) PARTS(METADATA, OBJECT("spec", parts), TYPE_AND_STATUS)

static const struct part any_object[] = {METADATA, {.takes_any_other = true}};

static const struct part pod[] = {
    JUDGED("metadata", PodTemplateSpec_metadata), JUDGED("spec", PodTemplateSpec_spec),
    TYPE_AND_STATUS};

static const struct part claim[] = {
    METADATA, READ("spec", PersistentVolumeClaimTemplate_spec), TYPE_AND_STATUS};

static const struct part strategy[] = {
    OBJECT("rollingUpdate", ONLY("maxSurge", "maxUnavailable", "partition")), OTHERS("type")};

static const struct part failure_rule[] = {
    OBJECT("onExitCodes", ONLY("containerName", "operator", "values")),
    LIST("onPodConditions", ONLY("status", "type")), OTHERS("action")};

/* The fields of all these kinds together. Where several have one, they agree on its type. */
static const struct part workload_spec[] = {
    READ("activeDeadlineSeconds", Int64), READ("backoffLimit", Int32),
    READ("completionMode", String), READ("completions", Int32), READ("manualSelector", Boolean),
    READ("minReadySeconds", Int32), READ("parallelism", Int32), READ("paused", Boolean),
    READ("progressDeadlineSeconds", Int32), READ("replicas", Int32),
    READ("revisionHistoryLimit", Int32), READ("serviceName", String), READ("suspend", Boolean),
    READ("ttlSecondsAfterFinished", Int32),
    SHAPED("selector", LabelSelector),
    OBJECT("ordinals", PARTS(READ("start", Int32), {0})),
    OBJECT("persistentVolumeClaimRetentionPolicy", ONLY("whenDeleted", "whenScaled")),
    OBJECT("podFailurePolicy", PARTS(LIST("rules", failure_rule), {0})),
    OBJECT("successPolicy", PARTS(LIST("rules", ONLY("succeededCount", "succeededIndexes")), {0})),
    OBJECT("strategy", strategy), OBJECT("updateStrategy", strategy),
    OBJECT("template", pod),
    LIST("volumeClaimTemplates", claim),
    OTHERS("backoffLimitPerIndex", "managedBy", "maxFailedIndexes", "podManagementPolicy",
           "podReplacementPolicy")};

static const struct part workload[] = {METADATA, OBJECT("spec", workload_spec), TYPE_AND_STATUS};

/* Its selector is a map of labels. */
static const struct part replication_controller_spec[] = {
    READ("minReadySeconds", Int32), READ("replicas", Int32), OBJECT("template", pod),
    OTHERS("selector")};

static const struct part cron_job_spec[] = {
    READ("failedJobsHistoryLimit", Int32), READ("schedule", String),
    READ("startingDeadlineSeconds", Int64), READ("successfulJobsHistoryLimit", Int32),
    READ("suspend", Boolean), OBJECT("jobTemplate", workload),
    OTHERS("concurrencyPolicy", "timeZone")};

static const struct part limit[] = {
    READ("default", PodSpec_overhead), READ("defaultRequest", PodSpec_overhead),
    READ("max", PodSpec_overhead), READ("maxLimitRequestRatio", PodSpec_overhead),
    READ("min", PodSpec_overhead), READ("type", String), {0}};

static const struct part scheduling[] = {
    JUDGED("nodeSelector", PodSpec_nodeSelector), JUDGED("tolerations", PodSpec_tolerations), {0}};

static const struct part node_spec[] = {
    LIST("taints", ONLY("effect", "key", "timeAdded", "value")),
    OTHERS("configSource", "externalID", "podCIDR", "podCIDRs", "providerID", "unschedulable")};

static const struct part volume_spec[] = {
    OBJECT("csi", ONLY("controllerExpandSecretRef", "controllerPublishSecretRef", "driver",
                       "fsType", "nodeExpandSecretRef", "nodePublishSecretRef",
                       "nodeStageSecretRef", "readOnly", "volumeAttributes", "volumeHandle")),
    OTHERS("accessModes", "awsElasticBlockStore", "azureDisk", "azureFile", "capacity", "cephfs",
           "cinder", "claimRef", "fc", "flexVolume", "flocker", "gcePersistentDisk", "glusterfs",
           "hostPath", "iscsi", "local", "mountOptions", "nfs", "nodeAffinity",
           "persistentVolumeReclaimPolicy", "photonPersistentDisk", "portworxVolume", "quobyte",
           "rbd", "scaleIO", "storageClassName", "storageos", "volumeAttributesClassName",
           "volumeMode", "vsphereVolume")};

static const struct part *const outlines[RESOURCE_COUNT + 1] = {
    [RESOURCE_POD] = pod,
    [RESOURCE_CLAIM] = claim,
    [RESOURCE_DAEMON_SET] = workload,
    [RESOURCE_DEPLOYMENT] = workload,
    [RESOURCE_JOB] = workload,
    [RESOURCE_REPLICA_SET] = workload,
    [RESOURCE_STATEFUL_SET] = workload,
    [RESOURCE_REPLICATION_CONTROLLER] = WITH_SPEC(replication_controller_spec),
    [RESOURCE_CRON_JOB] = WITH_SPEC(cron_job_spec),
    [RESOURCE_LIMIT_RANGE] = WITH_SPEC(PARTS(LIST("limits", limit), {0})),
    [RESOURCE_NAMESPACE] = WITH_SPEC(ONLY("finalizers")),
    [RESOURCE_NODE] = WITH_SPEC(node_spec),
    [RESOURCE_VOLUME] = WITH_SPEC(volume_spec),
    [RESOURCE_RUNTIME_CLASS] = PARTS(
        METADATA, OBJECT("overhead", PARTS(JUDGED("podFixed", PodSpec_overhead), {0})),
        OBJECT("scheduling", scheduling), OTHERS("apiVersion", "kind", "handler")),
    [RESOURCE_STORAGE_CLASS] = PARTS(
        METADATA, OTHERS("apiVersion", "kind", "allowVolumeExpansion", "allowedTopologies",
                         "mountOptions", "parameters", "provisioner", "reclaimPolicy",
                         "volumeBindingMode")),
};
/* clang-format on */

static void search_object(struct flaws *flaws, const struct part *parts, const struct slice *object,
                          struct text path);

static struct text path_to(struct arena *arena, struct text path, struct text name)
{
    AUTO(buffer) out = {0};

    buffer_add_text(&out, path);
    path_add_member(&out, name);
    return arena_copy(arena, buffer_text(&out));
}

static bool has_type(struct flaws *flaws, const struct slice *value, enum slice_type type,
                     struct text path)
{
    if (value->type != type && value->type != SLICE_NULL)
        VECTOR_PUSH(flaws->objections.arena, &flaws->mismatches,
                    (struct mismatch){.path = path, .value = value, .wanted = type});
    return value->type == type;
}

static enum scrutiny scrutiny_to_find(const struct objection *objection)
{
    return objection->kind == OBJECTION_UNKNOWN   ? SCRUTINY_SHAPE
           : objection->kind == OBJECTION_INVALID ? SCRUTINY_VALUES
                                                  : SCRUTINY_DECODING;
}

static void search_field(struct flaws *flaws, const struct part *part, const struct slice *value,
                         struct text path)
{
    struct arena *arena = flaws->objections.arena;
    struct mismatches mismatches = find_mismatches(arena, &schemas[part->like], value, path);
    struct objections found = {.arena = arena};

    VECTOR_EACH(mismatch, &mismatches)
        VECTOR_PUSH(arena, &flaws->mismatches, *mismatch);
    find_objections(&found, &schemas[part->like], value, path);
    VECTOR_EACH(objection, &found)
        if (part->scrutiny >= scrutiny_to_find(objection))
            objection_keep(&flaws->objections, objection);
}

static void search_part(struct flaws *flaws, const struct part *part, const struct slice *value,
                        struct text path)
{
    size_t index = 0;

    if (!part->members)
        search_field(flaws, part, value, path);
    else if (!part->is_list)
        search_object(flaws, part->members, value, path);
    else if (has_type(flaws, value, SLICE_ARRAY, path))
        SLICE_EACH(item, value)
            search_object(flaws, part->members, item,
                          arena_printf(flaws->objections.arena, "%s[%zu]", path.data, index++));
}

static void search_object(struct flaws *flaws, const struct part *parts, const struct slice *object,
                          struct text path)
{
    struct arena *arena = flaws->objections.arena;
    const struct part *end = parts;
    VECTOR(const char *) names = {0};

    if (!has_type(flaws, object, SLICE_OBJECT, path))
        return;
    for (; end->name; end++)
        VECTOR_PUSH(arena, &names, end->name);
    for (const char *const *other = end->others; other && *other; other++)
        VECTOR_PUSH(arena, &names, *other);
    VECTOR_PUSH(arena, &names, NULL);
    SLICE_EACH(member, object) {
        int index = name_index(names.items, member->key);
        const char *meant = index < 0 ? name_mistyped(names.items, member->key) : NULL;
        if (index >= 0 && index < end - parts)
            search_part(flaws, &parts[index], member, path_to(arena, path, member->key));
        else if (index < 0 && (meant || !end->takes_any_other))
            object_to_unknown_field(&flaws->objections, path_to(arena, path, member->key), meant);
    }
}

struct flaws find_flaws(struct arena *arena, const struct slice *object)
{
    const struct part *outline = outlines[manifest_resource(object)];
    struct flaws flaws = {.objections.arena = arena};

    search_object(&flaws, outline ? outline : any_object, object, NO_TEXT);
    return flaws;
}
