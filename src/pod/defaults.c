#include "pod/defaults.h"

#include "pod/containers.h"
#include "pod/pod.h"
#include "pod/quantity.h"

#define JSON(...) #__VA_ARGS__
/* Only the second expands its value: `true` is a macro too, and would become 1. */
#define DEFAULT(field, value) [SCHEMA_##field] = #value
#define NAMED_DEFAULT(field, macro) DEFAULT(field, macro)

static const char *const defaults[SCHEMA_COUNT] = {
    DEFAULT(AzureDiskVolumeSource_cachingMode, "ReadWrite"),
    DEFAULT(AzureDiskVolumeSource_fsType, "ext4"),
    DEFAULT(AzureDiskVolumeSource_kind, "Shared"),
    DEFAULT(AzureDiskVolumeSource_readOnly, false),
    DEFAULT(ConfigMapVolumeSource_defaultMode, 420),
    NAMED_DEFAULT(ContainerPort_protocol, POD_DEFAULT_PROTOCOL),
    DEFAULT(Container_imagePullPolicy, "IfNotPresent"),
    DEFAULT(Container_resources, {}),
    DEFAULT(Container_terminationMessagePath, "/dev/termination-log"),
    DEFAULT(Container_terminationMessagePolicy, "File"),
    DEFAULT(DownwardAPIVolumeSource_defaultMode, 420),
    DEFAULT(GRPCAction_service, ""),
    DEFAULT(HTTPGetAction_path, "/"),
    DEFAULT(HTTPGetAction_scheme, "HTTP"),
    DEFAULT(HTTPHeader_value, ""),
    DEFAULT(HostPathVolumeSource_type, ""),
    DEFAULT(ISCSIVolumeSource_iscsiInterface, "default"),
    DEFAULT(ImageVolumeSource_pullPolicy, "IfNotPresent"),
    DEFAULT(ObjectFieldSelector_apiVersion, "v1"),
    DEFAULT(PersistentVolumeClaimSpec_volumeMode, "Filesystem"),
    DEFAULT(PersistentVolumeClaimTemplate_metadata, {}),
    DEFAULT(PodSpec_dnsPolicy, "ClusterFirst"),
    DEFAULT(PodSpec_restartPolicy, "Always"),
    NAMED_DEFAULT(PodSpec_schedulerName, POD_DEFAULT_SCHEDULER),
    DEFAULT(PodSpec_securityContext, {}),
    NAMED_DEFAULT(PodSpec_terminationGracePeriodSeconds, POD_DEFAULT_GRACE_SECONDS),
    DEFAULT(Probe_failureThreshold, 3),
    DEFAULT(Probe_periodSeconds, 10),
    DEFAULT(Probe_successThreshold, 1),
    DEFAULT(Probe_timeoutSeconds, 1),
    DEFAULT(ProjectedVolumeSource_defaultMode, 420),
    DEFAULT(RBDVolumeSource_keyring, "/etc/ceph/keyring"),
    DEFAULT(RBDVolumeSource_pool, "rbd"),
    DEFAULT(RBDVolumeSource_user, "admin"),
    DEFAULT(ResourceFieldSelector_divisor, "0"),
    DEFAULT(SecretVolumeSource_defaultMode, 420),
    DEFAULT(ServiceAccountTokenProjection_expirationSeconds, 3600),
    DEFAULT(Sysctl_value, ""),
};

/* Those that a pod gets, and a template doesn't. */
static const char *const pod_defaults[SCHEMA_COUNT] = {
    DEFAULT(PodSpec_enableServiceLinks, true),
    DEFAULT(PodSpec_serviceAccountName, "default"),
};

enum zero {
    ZERO_AS_USUAL, /* false and 0 are kept, and "" and empty lists and maps are dropped */
    ZERO_DROPPED,
    ZERO_KEPT,
};

static const enum zero zeros[SCHEMA_COUNT] = {
    [SCHEMA_AWSElasticBlockStoreVolumeSource_partition] = ZERO_DROPPED,
    [SCHEMA_AWSElasticBlockStoreVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_AzureFileVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_CSIVolumeSource_fsType] = ZERO_KEPT,
    [SCHEMA_CephFSVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_CinderVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_ContainerPort_hostPort] = ZERO_DROPPED,
    [SCHEMA_Container_stdin] = ZERO_DROPPED,
    [SCHEMA_Container_stdinOnce] = ZERO_DROPPED,
    [SCHEMA_Container_tty] = ZERO_DROPPED,
    [SCHEMA_FCVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_FlexVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_GCEPersistentDiskVolumeSource_partition] = ZERO_DROPPED,
    [SCHEMA_GCEPersistentDiskVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_GlusterfsVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_ISCSIVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_NFSVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_PersistentVolumeClaimSpec_storageClassName] = ZERO_KEPT,
    [SCHEMA_PersistentVolumeClaimVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_PodDNSConfigOption_value] = ZERO_KEPT,
    [SCHEMA_PodSpec_hostIPC] = ZERO_DROPPED,
    [SCHEMA_PodSpec_hostNetwork] = ZERO_DROPPED,
    [SCHEMA_PodSpec_hostPID] = ZERO_DROPPED,
    [SCHEMA_PortworxVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_Probe_failureThreshold] = ZERO_DROPPED,
    [SCHEMA_Probe_initialDelaySeconds] = ZERO_DROPPED,
    [SCHEMA_Probe_periodSeconds] = ZERO_DROPPED,
    [SCHEMA_Probe_successThreshold] = ZERO_DROPPED,
    [SCHEMA_Probe_timeoutSeconds] = ZERO_DROPPED,
    [SCHEMA_QuobyteVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_RBDVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_ScaleIOVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_StorageOSVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_VolumeMount_readOnly] = ZERO_DROPPED,
};

#define TOKEN_VOLUME "kube-api-access-xxxxx"
#define TOKEN_PATH "/var/run/secrets/kubernetes.io/serviceaccount"

/* A DaemonSet's pod tolerates all of these for good. */
static const struct taint {
    const char *key, *effect;
    bool for_all_pods; /* others tolerate it for five minutes */
} taints[] = {
    {"node.kubernetes.io/not-ready", "NoExecute", true},
    {"node.kubernetes.io/unreachable", "NoExecute", true},
    {"node.kubernetes.io/disk-pressure", "NoSchedule", false},
    {"node.kubernetes.io/memory-pressure", "NoSchedule", false},
    {"node.kubernetes.io/pid-pressure", "NoSchedule", false},
    {"node.kubernetes.io/unschedulable", "NoSchedule", false},
};

bool is_always_defaulted(const struct schema *field)
{
    return (defaults[field - schemas] || pod_defaults[field - schemas]) &&
           schema_json_type(field) != SLICE_OBJECT;
}

bool is_always_tolerated(const struct slice *toleration)
{
    for (const struct taint *taint = taints; taint < taints + COUNT_OF(taints); taint++)
        if (text_is(slice_get_string(toleration, "key"), taint->key) &&
            text_is(slice_get_string(toleration, "effect"), taint->effect))
            return taint->for_all_pods;
    return false;
}

static bool is_zero(const struct slice *value)
{
    if (value->type == SLICE_STRING)
        return !value->string.length;
    if (value->type == SLICE_NUMBER)
        return slice_integer(value, 1) == 0;
    return !slice_is_true(value) && !slice_first(value);
}

bool is_same_as_absent(const struct schema *field, const struct slice *value)
{
    return is_zero(value) && field != &schemas[SCHEMA_PodSpec_hostUsers]; /* true if absent */
}

static bool is_dropped(const struct schema *field, const struct slice *value)
{
    enum zero zero = field ? zeros[field - schemas] : ZERO_AS_USUAL;
    bool usually = value->type == SLICE_STRING || value->type == SLICE_ARRAY ||
                   (value->type == SLICE_OBJECT && field && field->form == FORM_MAP);

    return is_zero(value) && (zero == ZERO_AS_USUAL ? usually : zero == ZERO_DROPPED);
}

static void fill_in(struct draft *draft, struct slice *object, struct text key,
                    const struct slice *value)
{
    if (value && slice_is(object, SLICE_OBJECT) && !slice_find(object, key))
        draft_put(draft, object, key, value);
}

static void fill_in_json(struct draft *draft, struct slice *object, const char *key,
                         const char *json)
{
    fill_in(draft, object, text_of(key), slice_constant(draft->arena, json));
}

static void fill_in_from(struct draft *draft, struct slice *object, const struct schema *type,
                         const char *const *table)
{
    SCHEMA_EACH(field, type)
        if (table[field - schemas])
            fill_in_json(draft, object, field->name.data, table[field - schemas]);
}

static bool is_latest(struct text image)
{
    struct text name, last_part = NO_TEXT;

    if (!image.length)
        return false;
    text_split(&image, '@', &name);
    while (name.data)
        text_split(&name, '/', &last_part);
    bool has_tag = last_part.length && memchr(last_part.data, ':', last_part.length);
    return has_tag ? text_ends_with(last_part, text_of(":latest")) : !image.data;
}

/* The first few depend on what else the object holds. */
static void add_defaults(struct draft *draft, const struct schema *field, struct slice *object)
{
    if (field->type == SCHEMA_Container && is_latest(slice_get_string(object, "image")))
        fill_in_json(draft, object, "imagePullPolicy", JSON("Always"));
    if (field->type == SCHEMA_ImageVolumeSource && is_latest(slice_get_string(object, "reference")))
        fill_in_json(draft, object, "pullPolicy", JSON("Always"));
    if (field->type == SCHEMA_Volume)
        fill_in(draft, object, volume_type(object), DRAFT_EMPTY(SLICE_OBJECT));
    fill_in_from(draft, object, field, defaults);
}

static void normalise(struct draft *draft, const struct schema *field, struct slice *value)
{
    bool is_map = field && field->form == FORM_MAP;

    if (field && field->type == SCHEMA_Quantity && !is_map) {
        struct text canonical = quantity_canonical(draft->arena, value);
        if (canonical.data)
            draft_replace(draft, value, DRAFT_STRING(canonical));
        return;
    }
    /* A map's empty values mean something, as do a list's. */
    bool has_fields = slice_is(value, SLICE_OBJECT) && !is_map;
    SLICE_EACH(item, value) {
        const struct schema *inner = schema_item(field, item);
        if (has_fields && is_dropped(inner, item))
            draft_remove(draft, value, item->key);
        else
            normalise(draft, inner, item);
    }
    if (has_fields && field)
        add_defaults(draft, field, value);
}

void normalise_spec(struct draft *draft, struct slice *spec)
{
    normalise(draft, pod_spec_schema, spec);
}

static void append_json(struct draft *draft, struct slice *object, const char *key,
                        const char *json)
{
    draft_append(draft, draft_ensure(draft, object, key, SLICE_ARRAY),
                 slice_constant(draft->arena, json));
}

static void default_container(struct draft *draft, const struct slice *spec,
                              const struct slice *container)
{
    struct slice *amounts = slice_get(container, "resources");

    SLICE_EACH(limit, slice_get(amounts, "limits"))
        if (limit->key.data)
            fill_in(draft, draft_ensure(draft, amounts, "requests", SLICE_OBJECT), limit->key,
                    limit);
    if (slice_is_true(slice_get(spec, "hostNetwork")))
        SLICE_EACH(port, slice_get(container, "ports"))
            fill_in(draft, port, text_of("hostPort"), slice_get(port, "containerPort"));
}

/* False if the container does without the service account's token. */
static bool mount_token(struct draft *draft, const struct slice *spec, struct slice *container)
{
    const struct slice *automount = slice_get(spec, "automountServiceAccountToken");

    if (container->type != SLICE_OBJECT || (automount && !slice_is_true(automount)) ||
        slice_find_by(slice_get(container, "volumeMounts"), "mountPath", text_of(TOKEN_PATH)))
        return false;
    append_json(draft, container, "volumeMounts",
                "{\"name\":\"" TOKEN_VOLUME "\",\"readOnly\":true,"
                "\"mountPath\":\"" TOKEN_PATH "\"}");
    return true;
}

static void default_containers(struct draft *draft, struct slice *spec)
{
    bool mounted = false;

    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list)) {
            default_container(draft, spec, container);
            mounted |= mount_token(draft, spec, container);
        }
    if (mounted)
        append_json(draft, spec, "volumes", "{\"name\":\"" TOKEN_VOLUME "\",\"projected\":{}}");
}

static bool tolerates(const struct slice *spec, const struct taint *taint)
{
    SLICE_EACH(toleration, slice_get(spec, "tolerations")) {
        struct text key = slice_get_string(toleration, "key");
        struct text effect = slice_get_string(toleration, "effect");
        if ((!key.length || text_is(key, taint->key)) &&
            (!effect.length || text_is(effect, taint->effect)))
            return true;
    }
    return false;
}

static void add_tolerations(struct draft *draft, struct slice *spec, bool is_daemon)
{
    for (const struct taint *taint = taints; taint < taints + COUNT_OF(taints); taint++) {
        if (!(is_daemon || taint->for_all_pods) || tolerates(spec, taint))
            continue;
        struct text json = arena_printf(
            draft->arena, "{\"key\":\"%s\",\"operator\":\"Exists\",\"effect\":\"%s\"%s}",
            taint->key, taint->effect, is_daemon ? "" : ",\"tolerationSeconds\":300");
        append_json(draft, spec, "tolerations", json.data);
    }
}

static void pin_to_node(struct draft *draft, struct slice *spec)
{
    struct slice *affinity = draft_ensure(draft, spec, "affinity", SLICE_OBJECT);

    fill_in_json(draft, draft_ensure(draft, affinity, "nodeAffinity", SLICE_OBJECT),
                 "requiredDuringSchedulingIgnoredDuringExecution",
                 "{\"nodeSelectorTerms\":[{\"matchFields\":"
                 "[{\"key\":\"metadata.name\",\"operator\":\"In\",\"values\":[\"NODE\"]}]}]}");
}

struct slice *defaulted_pod(struct arena *arena, const struct slice *pod)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = slice_copy(arena, pod), *spec = slice_get(copy, "spec");
    bool is_daemon = text_is(slice_get_string(controller_of(pod), "kind"), "DaemonSet");

    if (!slice_is(spec, SLICE_OBJECT))
        return copy;
    normalise_spec(&draft, spec);
    fill_in(&draft, spec, text_of("serviceAccountName"), slice_get(spec, "serviceAccount"));
    fill_in_from(&draft, spec, pod_spec_schema, pod_defaults);
    /* These come from the priority class, which only a cluster knows. */
    fill_in_json(&draft, spec, "priority", JSON(0));
    fill_in_json(&draft, spec, "preemptionPolicy", JSON("PreemptLowerPriority"));
    default_containers(&draft, spec);
    if (is_daemon)
        pin_to_node(&draft, spec);
    add_tolerations(&draft, spec, is_daemon);
    return slice_copy(arena, copy);
}
