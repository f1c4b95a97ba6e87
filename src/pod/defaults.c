#include "pod/defaults.h"

#include "base/escape.h"
#include "base/names.h"
#include "pod/containers.h"
#include "pod/image.h"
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
    DEFAULT(FileKeySelector_optional, false),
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
    DEFAULT(ScaleIOVolumeSource_fsType, "xfs"),
    DEFAULT(ScaleIOVolumeSource_storageMode, "ThinProvisioned"),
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
    [SCHEMA_ISCSIVolumeSource_chapAuthDiscovery] = ZERO_DROPPED,
    [SCHEMA_ISCSIVolumeSource_chapAuthSession] = ZERO_DROPPED,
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
    [SCHEMA_ScaleIOVolumeSource_sslEnabled] = ZERO_DROPPED,
    [SCHEMA_StorageOSVolumeSource_readOnly] = ZERO_DROPPED,
    [SCHEMA_VolumeMount_readOnly] = ZERO_DROPPED,
};

#define REQUIRED_TERMS "requiredDuringSchedulingIgnoredDuringExecution"

/* A DaemonSet's pod tolerates these for good. */
static const struct taint {
    const char *key, *effect;
    bool for_all_pods;     /* others tolerate it for five minutes */
    bool for_host_network; /* and not otherwise */
} taints[] = {
    {"node.kubernetes.io/not-ready", "NoExecute", .for_all_pods = true},
    {"node.kubernetes.io/unreachable", "NoExecute", .for_all_pods = true},
    {"node.kubernetes.io/disk-pressure", "NoSchedule", false, false},
    {"node.kubernetes.io/memory-pressure", "NoSchedule", false, false},
    {"node.kubernetes.io/pid-pressure", "NoSchedule", false, false},
    {"node.kubernetes.io/unschedulable", "NoSchedule", false, false},
    {"node.kubernetes.io/network-unavailable", "NoSchedule", .for_host_network = true},
};

bool is_always_defaulted(const struct schema *field)
{
    return (defaults[field - schemas] || pod_defaults[field - schemas]) &&
           schema_json_type(field) != SLICE_OBJECT;
}

bool is_empty_by_default(const struct schema *field, const struct slice *value)
{
    return defaults[field - schemas] && value->type == SLICE_OBJECT && !slice_first(value);
}

static bool has_token_name(const struct slice *entry)
{
    return text_starts_with(slice_get_string(entry, "name"), text_of(TOKEN_VOLUME_PREFIX));
}

bool is_token_volume(const struct slice *volume)
{
    return has_token_name(volume) && slice_get(volume, "projected");
}

bool is_token_mount(const struct slice *mount)
{
    return has_token_name(mount) && text_is(slice_get_string(mount, "mountPath"), TOKEN_PATH);
}

static const struct taint *known_taint(const struct slice *toleration)
{
    for (const struct taint *taint = taints; taint < taints + COUNT_OF(taints); taint++)
        if (text_is(slice_get_string(toleration, "key"), taint->key) &&
            text_is(slice_get_string(toleration, "effect"), taint->effect))
            return slice_get_string(toleration, "value").length ? NULL : taint;
    return NULL;
}

bool is_always_tolerated(const struct slice *toleration)
{
    const struct taint *taint = known_taint(toleration);

    return taint && taint->for_all_pods;
}

bool is_daemon_toleration(const struct slice *toleration)
{
    return known_taint(toleration);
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

bool is_dropped(const struct schema *field, const struct slice *value)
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

/* The first few depend on what else the object holds. */
static void add_defaults(struct draft *draft, const struct schema *field, struct slice *object)
{
    if (field->type == SCHEMA_Container && image_is_latest(slice_get_string(object, "image")))
        fill_in_json(draft, object, "imagePullPolicy", JSON("Always"));
    if (field->type == SCHEMA_ImageVolumeSource &&
        image_is_latest(slice_get_string(object, "reference")))
        fill_in_json(draft, object, "pullPolicy", JSON("Always"));
    if (field->type == SCHEMA_Volume)
        fill_in(draft, object, volume_type(object), DRAFT_EMPTY(SLICE_OBJECT));
    fill_in_from(draft, object, field, defaults);
}

/* A map's empty values mean something, as do a list's. */
static bool has_fields(const struct schema *field, const struct slice *value)
{
    return slice_is(value, SLICE_OBJECT) && !(field && field->form == FORM_MAP);
}

void normalise_items(struct draft *draft, const struct schema *field, struct slice *collection)
{
    SLICE_EACH(item, collection) {
        const struct schema *inner = schema_item(field, item);
        if (has_fields(field, collection) && is_dropped(inner, item))
            draft_remove(draft, collection, item->key);
        else
            normalise(draft, inner, item);
    }
}

void normalise(struct draft *draft, const struct schema *field, struct slice *value)
{
    if (field && field->type == SCHEMA_Quantity && field->form != FORM_MAP) {
        struct text canonical = quantity_canonical(draft->arena, value);
        if (canonical.data)
            draft_replace(draft, value, DRAFT_STRING(canonical));
        return;
    }
    normalise_items(draft, field, value);
    if (field && has_fields(field, value))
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

void default_requests(struct draft *draft, struct slice *owner)
{
    struct slice *amounts = slice_get(owner, "resources");

    SLICE_EACH(limit, slice_get(amounts, "limits"))
        if (limit->key.data)
            fill_in(draft, draft_ensure(draft, amounts, "requests", SLICE_OBJECT), limit->key,
                    limit);
}

void default_container(struct draft *draft, const struct slice *spec, struct slice *container)
{
    default_requests(draft, container);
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

#define TOKEN_SOURCES                                                                          \
    "{\"sources\":[{\"serviceAccountToken\":{\"expirationSeconds\":3607,\"path\":\"token\"}}," \
    "{\"configMap\":{\"name\":\"kube-root-ca.crt\","                                           \
    "\"items\":[{\"key\":\"ca.crt\",\"path\":\"ca.crt\"}]}},"                                  \
    "{\"downwardAPI\":{\"items\":[{\"path\":\"namespace\","                                    \
    "\"fieldRef\":{\"apiVersion\":\"v1\",\"fieldPath\":\"metadata.namespace\"}}]}}],"          \
    "\"defaultMode\":420}"

static void default_containers(struct draft *draft, struct slice *spec)
{
    bool mounted = false;

    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list)) {
            default_container(draft, spec, container);
            mounted |= mount_token(draft, spec, container);
        }
    if (mounted)
        append_json(draft, spec, "volumes",
                    "{\"name\":\"" TOKEN_VOLUME "\",\"projected\":" TOKEN_SOURCES "}");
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

static const struct slice *toleration_of(struct arena *arena, const struct taint *taint,
                                         const char *more_members)
{
    return slice_constant(
        arena, arena_printf(arena, "{\"key\":\"%s\",\"operator\":\"Exists\",\"effect\":\"%s\"%s}",
                            taint->key, taint->effect, more_members)
                   .data);
}

static void add_default_tolerations(struct draft *draft, struct slice *spec)
{
    for (const struct taint *taint = taints; taint < taints + COUNT_OF(taints); taint++)
        if (taint->for_all_pods && !tolerates(spec, taint))
            draft_append(draft, draft_ensure(draft, spec, "tolerations", SLICE_ARRAY),
                         toleration_of(draft->arena, taint, ",\"tolerationSeconds\":300"));
}

static bool differ_only_in_seconds(const struct slice *a, const struct slice *b)
{
    for (const char *const *name = NAMES("key", "operator", "value", "effect"); *name; name++)
        if (!text_equal(slice_get_string(a, *name), slice_get_string(b, *name)))
            return false;
    return true;
}

/* Unlike the API server, the controller takes no notice of a wider toleration. */
static void tolerate_for_good(struct draft *draft, struct slice *list, const struct slice *wanted)
{
    bool replaced = false;

    SLICE_EACH(own, list)
        if (differ_only_in_seconds(own, wanted)) {
            draft_remove(draft, own, text_of("tolerationSeconds"));
            replaced = true;
        }
    if (!replaced)
        draft_append(draft, list, wanted);
}

void add_daemon_tolerations(struct draft *draft, struct slice *spec)
{
    struct slice *list = draft_ensure(draft, spec, "tolerations", SLICE_ARRAY);

    for (const struct taint *taint = taints; taint < taints + COUNT_OF(taints); taint++)
        if (!taint->for_host_network || slice_is_true(slice_get(spec, "hostNetwork")))
            tolerate_for_good(draft, list, toleration_of(draft->arena, taint, ""));
}

static bool is_pinned(const struct slice *terms)
{
    const struct slice *first = slice_first(slice_get(terms, "nodeSelectorTerms"));

    return slice_find_by(slice_get(first, "matchFields"), "key", text_of("metadata.name"));
}

void pin_daemon_pod(struct draft *draft, struct slice *pod, struct text node)
{
    struct slice *spec = slice_get(pod, "spec");
    AUTO(buffer) json = {0};

    if (!text_is(slice_get_string(controller_of(pod), "kind"), "DaemonSet") ||
        !slice_is(spec, SLICE_OBJECT) ||
        is_pinned(slice_at(spec, "affinity.nodeAffinity." REQUIRED_TERMS)))
        return;
    buffer_add(&json, "{\"nodeSelectorTerms\":[{\"matchFields\":"
                      "[{\"key\":\"metadata.name\",\"operator\":\"In\",\"values\":[");
    escape_json(&json, node);
    buffer_add(&json, "]}]}]}");
    struct slice *affinity = draft_ensure(draft, spec, "affinity", SLICE_OBJECT);
    draft_put(draft, draft_ensure(draft, affinity, "nodeAffinity", SLICE_OBJECT),
              text_of(REQUIRED_TERMS),
              slice_constant(draft->arena, arena_copy(draft->arena, buffer_text(&json)).data));
}

struct slice *defaulted_pod(struct arena *arena, const struct slice *pod)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = slice_copy(arena, pod), *spec = slice_get(copy, "spec");

    if (!slice_is(spec, SLICE_OBJECT))
        return copy;
    normalise_spec(&draft, spec);
    fill_in(&draft, spec, text_of("serviceAccountName"), slice_get(spec, "serviceAccount"));
    fill_in_from(&draft, spec, pod_spec_schema, pod_defaults);
    /* These come from the priority class, which only a cluster knows. */
    fill_in_json(&draft, spec, "priority", JSON(0));
    fill_in_json(&draft, spec, "preemptionPolicy", JSON("PreemptLowerPriority"));
    default_containers(&draft, spec);
    pin_daemon_pod(&draft, copy, text_of("NODE"));
    add_default_tolerations(&draft, spec);
    return slice_copy(arena, copy);
}
