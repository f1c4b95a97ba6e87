/* tests/e2e/test_objections.py holds this table against the API server. */
#include "policy/validity/constraints.h"

#include "policy/syntax.h"

#include <ctype.h>

enum {
    LONGEST_PORT_NAME = 15,
    LONGEST_DATA_KEY = 253,
    LONGEST_SYSCTL = 253,
    IPV4_PARTS = 4,
    LARGEST_MODE = 0777,
    LARGEST_WEIGHT = 100,
    SHORTEST_TOKEN_SECONDS = 600,
};

static const char *port_name_fault(struct text name)
{
    bool has_letter = false;

    for (size_t i = 0; i < name.length; i++)
        has_letter |= islower((unsigned char)name.data[i]) != 0;
    if (has_letter && name.length <= LONGEST_PORT_NAME && !dns_label_fault(name) &&
        !text_matches_glob(name, text_of("*--*")))
        return NULL;
    return "isn't a port's name: at most 15 lowercase letters, digits or single '-', with a letter "
           "among them";
}

static const char *variable_name_fault(struct text name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] < ' ' || name.data[i] > '~' || name.data[i] == '=')
            return "must be printable ASCII, with no '='";
    return NULL;
}

static const char *data_key_fault(struct text key)
{
    bool valid = key.length <= LONGEST_DATA_KEY;

    for (size_t i = 0; valid && i < key.length; i++)
        valid = isalnum((unsigned char)key.data[i]) || (key.data[i] && strchr("-_.", key.data[i]));
    return valid ? NULL : "must be at most 253 letters, digits, '-', '_' or '.'";
}

static const char *descending_path_fault(struct text path)
{
    for (struct text step; text_split(&path, '/', &step);)
        if (text_is(step, ".."))
            return "must not have \"..\" as a step";
    return NULL;
}

static const char *relative_path_fault(struct text path)
{
    return text_starts_with(path, text_of("/")) ? "must be a relative path"
                                                : descending_path_fault(path);
}

static const char *resource_name_fault(struct text name)
{
    if (matches_one_of(name, NAMES("cpu", "memory", "ephemeral-storage", "hugepages-*", "*/*")))
        return label_key_fault(name);
    return "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name such as "
           "example.com/gpu";
}

static const char *amount_name_fault(struct text name)
{
    return matches_one_of(name, NAMES("requests.*", "limits.*"))
               ? NULL
               : "must name a request or a limit, such as limits.cpu";
}

static const char *field_path_fault(struct text path)
{
    if (matches_one_of(
            path, NAMES("metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels",
                        "metadata.labels['*']", "metadata.annotations", "metadata.annotations['*']",
                        "spec.nodeName", "spec.host", "spec.serviceAccountName", "status.hostIP",
                        "status.hostIPs", "status.podIP", "status.podIPs")))
        return NULL;
    return "isn't a field that the downward API gives, such as spec.nodeName or "
           "metadata.labels['KEY']";
}

/* Unlike inet_pton(), the server takes leading zeros. */
static bool is_ipv4(struct text address)
{
    size_t parts = 0;
    int64_t number;

    for (struct text part; text_split(&address, '.', &part); parts++)
        if (!text_to_integer(part, &number) || number < 0 || number > UINT8_MAX)
            return false;
    return parts == IPV4_PARTS;
}

static const char *address_fault(struct text address)
{
    AUTO_FREE char *copy = text_copy(address);
    bool may_be_ipv6 = strchr(copy, ':') != strrchr(copy, ':') &&
                       strspn(copy, "0123456789abcdefABCDEF:.") == address.length;

    return may_be_ipv6 || is_ipv4(address) ? NULL : "must be an IP address, such as 192.0.2.1";
}

static const char *signal_fault(struct text name)
{
    return text_starts_with(name, text_of("SIG")) ? NULL : "must be a signal, such as SIGTERM";
}

static const char *sysctl_fault(struct text name)
{
    AUTO_FREE char *copy = text_copy(name);

    if (name.length <= LONGEST_SYSCTL &&
        strspn(copy, "abcdefghijklmnopqrstuvwxyz0123456789-_./") == name.length &&
        !matches_one_of(name, NAMES(".*", "*.", "*..*", "/*", "*/", "*//*")))
        return NULL;
    return "must be a sysctl's name, such as net.core.somaxconn";
}

/* clang-format off */
#define ROW(field, ...) [SCHEMA_##field] = {__VA_ARGS__}
#define REQUIRED .is_required = true
#define ONE_OF(...) .choices = NAMES(__VA_ARGS__)
#define FROM(least) .range = {least, INT32_MAX}
#define PORT .range = {1, UINT16_MAX}
#define MODE .range = {0, LARGEST_MODE}, .is_mode = true
#define WEIGHT .range = {1, LARGEST_WEIGHT}
#define LABELS .key_fault = label_key_fault, .fault = label_value_fault
#define PULL_POLICY ONE_OF("Always", "IfNotPresent", "Never")
#define RESTART_POLICY ONE_OF("Always", "OnFailure", "Never")
#define PROFILE_TYPE ONE_OF("RuntimeDefault", "Localhost", "Unconfined")
/* clang-format on */

static const struct constraint constraints[SCHEMA_COUNT] = {
    ROW(AppArmorProfile_type, REQUIRED, PROFILE_TYPE),
    ROW(CSIVolumeSource_driver, REQUIRED),
    ROW(ConfigMapEnvSource_name, REQUIRED),
    ROW(ConfigMapKeySelector_key, REQUIRED, .fault = data_key_fault),
    ROW(ConfigMapKeySelector_name, REQUIRED, .fault = dns_subdomain_fault),
    ROW(ConfigMapProjection_name, REQUIRED),
    ROW(ConfigMapVolumeSource_defaultMode, MODE),
    ROW(ConfigMapVolumeSource_name, REQUIRED),
    ROW(ContainerPort_containerPort, REQUIRED, PORT),
    ROW(ContainerPort_hostPort, .range = {0, UINT16_MAX}),
    ROW(ContainerPort_name, .fault = port_name_fault),
    ROW(ContainerPort_protocol, ONE_OF("TCP", "UDP", "SCTP")),
    ROW(ContainerResizePolicy_resourceName, REQUIRED, ONE_OF("cpu", "memory")),
    ROW(ContainerResizePolicy_restartPolicy, ONE_OF("NotRequired", "RestartContainer")),
    ROW(ContainerRestartRuleOnExitCodes_operator, REQUIRED, ONE_OF("In", "NotIn")),
    ROW(ContainerRestartRule_action, REQUIRED, ONE_OF("Restart", "RestartAllContainers")),
    ROW(ContainerRestartRule_exitCodes, REQUIRED),
    ROW(Container_image, REQUIRED),
    ROW(Container_imagePullPolicy, PULL_POLICY),
    ROW(Container_name, REQUIRED, .fault = dns_label_fault),
    ROW(Container_restartPolicy, RESTART_POLICY),
    ROW(Container_terminationMessagePolicy, ONE_OF("File", "FallbackToLogsOnError")),
    ROW(DownwardAPIVolumeFile_mode, MODE),
    ROW(DownwardAPIVolumeFile_path, REQUIRED, .fault = relative_path_fault),
    ROW(DownwardAPIVolumeSource_defaultMode, MODE),
    ROW(EnvVar_name, REQUIRED, .fault = variable_name_fault),
    ROW(EphemeralVolumeSource_volumeClaimTemplate, REQUIRED),
    ROW(ExecAction_command, REQUIRED),
    ROW(FileKeySelector_key, REQUIRED),
    ROW(FileKeySelector_path, REQUIRED),
    ROW(FileKeySelector_volumeName, REQUIRED, .fault = dns_label_fault),
    ROW(GRPCAction_port, REQUIRED, PORT),
    ROW(HTTPGetAction_port, REQUIRED, PORT, .fault = port_name_fault),
    ROW(HTTPGetAction_scheme, ONE_OF("HTTP", "HTTPS")),
    ROW(HTTPHeader_name, REQUIRED),
    ROW(HostAlias_hostnames, .fault = dns_subdomain_fault),
    ROW(HostAlias_ip, REQUIRED, .fault = address_fault),
    ROW(HostPathVolumeSource_path, REQUIRED, .fault = descending_path_fault),
    ROW(HostPathVolumeSource_type, ONE_OF("DirectoryOrCreate", "Directory", "FileOrCreate", "File",
                                          "Socket", "CharDevice", "BlockDevice")),
    ROW(ImageVolumeSource_pullPolicy, PULL_POLICY),
    ROW(KeyToPath_key, REQUIRED),
    ROW(KeyToPath_mode, MODE),
    ROW(KeyToPath_path, REQUIRED, .fault = relative_path_fault),
    ROW(LabelSelectorRequirement_key, REQUIRED, .fault = label_key_fault),
    ROW(LabelSelectorRequirement_operator, REQUIRED,
        ONE_OF("In", "NotIn", "Exists", "DoesNotExist")),
    ROW(LabelSelectorRequirement_values, .fault = label_value_fault),
    ROW(LabelSelector_matchLabels, LABELS),
    ROW(Lifecycle_stopSignal, .fault = signal_fault),
    ROW(NFSVolumeSource_path, REQUIRED),
    ROW(NFSVolumeSource_server, REQUIRED),
    ROW(NodeSelectorRequirement_key, REQUIRED, .fault = label_key_fault),
    ROW(NodeSelectorRequirement_operator, REQUIRED,
        ONE_OF("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")),
    ROW(NodeSelector_nodeSelectorTerms, REQUIRED),
    ROW(ObjectFieldSelector_apiVersion, ONE_OF("v1")),
    ROW(ObjectFieldSelector_fieldPath, REQUIRED, .fault = field_path_fault),
    ROW(ObjectMeta_annotations, .key_fault = annotation_key_fault),
    ROW(ObjectMeta_labels, LABELS),
    ROW(PersistentVolumeClaimSpec_accessModes, REQUIRED,
        ONE_OF("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")),
    ROW(PersistentVolumeClaimSpec_resources, REQUIRED),
    ROW(PersistentVolumeClaimSpec_volumeMode, ONE_OF("Filesystem", "Block")),
    ROW(PersistentVolumeClaimTemplate_spec, REQUIRED),
    ROW(PersistentVolumeClaimVolumeSource_claimName, REQUIRED),
    ROW(PodAffinityTerm_namespaces, .fault = dns_label_fault),
    ROW(PodAffinityTerm_topologyKey, REQUIRED, .fault = label_key_fault),
    ROW(PodDNSConfigOption_name, REQUIRED),
    ROW(PodDNSConfig_nameservers, .fault = address_fault),
    ROW(PodOS_name, REQUIRED, ONE_OF("linux", "windows")),
    ROW(PodReadinessGate_conditionType, REQUIRED, .fault = label_key_fault),
    ROW(PodResourceClaim_name, REQUIRED, .fault = dns_label_fault),
    ROW(PodSchedulingGate_name, REQUIRED, .fault = label_key_fault),
    ROW(PodSecurityContext_fsGroup, FROM(0)),
    ROW(PodSecurityContext_fsGroupChangePolicy, ONE_OF("OnRootMismatch", "Always")),
    ROW(PodSecurityContext_runAsGroup, FROM(0)),
    ROW(PodSecurityContext_runAsUser, FROM(0)),
    ROW(PodSecurityContext_seLinuxChangePolicy, ONE_OF("Recursive", "MountOption")),
    ROW(PodSecurityContext_supplementalGroups, FROM(0)),
    ROW(PodSecurityContext_supplementalGroupsPolicy, ONE_OF("Merge", "Strict")),
    ROW(PodSpec_activeDeadlineSeconds, FROM(1)),
    ROW(PodSpec_dnsPolicy, ONE_OF("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")),
    ROW(PodSpec_hostname, .fault = dns_label_fault),
    ROW(PodSpec_nodeName, .fault = dns_subdomain_fault),
    ROW(PodSpec_nodeSelector, LABELS),
    ROW(PodSpec_priorityClassName, .fault = dns_subdomain_fault),
    ROW(PodSpec_restartPolicy, RESTART_POLICY),
    ROW(PodSpec_runtimeClassName, .fault = dns_subdomain_fault),
    ROW(PodSpec_serviceAccountName, .fault = dns_subdomain_fault),
    ROW(PodSpec_subdomain, .fault = dns_label_fault),
    ROW(PreferredSchedulingTerm_weight, REQUIRED, WEIGHT),
    ROW(Probe_failureThreshold, FROM(0)),
    ROW(Probe_initialDelaySeconds, FROM(0)),
    ROW(Probe_periodSeconds, FROM(0)),
    ROW(Probe_successThreshold, FROM(0)),
    ROW(Probe_timeoutSeconds, FROM(0)),
    ROW(ProjectedVolumeSource_defaultMode, MODE),
    ROW(ResourceFieldSelector_resource, REQUIRED, .fault = amount_name_fault),
    ROW(ResourceRequirements_limits, .key_fault = resource_name_fault),
    ROW(ResourceRequirements_requests, .key_fault = resource_name_fault),
    ROW(SeccompProfile_type, REQUIRED, PROFILE_TYPE),
    ROW(SecretEnvSource_name, REQUIRED),
    ROW(SecretKeySelector_key, REQUIRED, .fault = data_key_fault),
    ROW(SecretKeySelector_name, REQUIRED, .fault = dns_subdomain_fault),
    ROW(SecretProjection_name, REQUIRED),
    ROW(SecretVolumeSource_defaultMode, MODE),
    ROW(SecretVolumeSource_secretName, REQUIRED),
    ROW(SecurityContext_procMount, ONE_OF("Default", "Unmasked")),
    ROW(SecurityContext_runAsGroup, FROM(0)),
    ROW(SecurityContext_runAsUser, FROM(0)),
    ROW(ServiceAccountTokenProjection_expirationSeconds,
        .range = {SHORTEST_TOKEN_SECONDS, (int64_t)UINT32_MAX + 1}),
    ROW(ServiceAccountTokenProjection_path, REQUIRED, .fault = relative_path_fault),
    ROW(SleepAction_seconds, FROM(0)),
    ROW(Sysctl_name, REQUIRED, .fault = sysctl_fault),
    ROW(TCPSocketAction_port, REQUIRED, PORT, .fault = port_name_fault),
    ROW(Toleration_effect, ONE_OF("NoSchedule", "PreferNoSchedule", "NoExecute")),
    ROW(Toleration_key, .fault = label_key_fault),
    ROW(Toleration_operator, ONE_OF("Equal", "Exists", "Lt", "Gt")),
    ROW(TopologySpreadConstraint_maxSkew, REQUIRED, FROM(1)),
    ROW(TopologySpreadConstraint_minDomains, FROM(1)),
    ROW(TopologySpreadConstraint_nodeAffinityPolicy, ONE_OF("Honor", "Ignore")),
    ROW(TopologySpreadConstraint_nodeTaintsPolicy, ONE_OF("Honor", "Ignore")),
    ROW(TopologySpreadConstraint_topologyKey, REQUIRED),
    ROW(TopologySpreadConstraint_whenUnsatisfiable, REQUIRED,
        ONE_OF("DoNotSchedule", "ScheduleAnyway")),
    ROW(VolumeDevice_devicePath, REQUIRED),
    ROW(VolumeDevice_name, REQUIRED, .fault = dns_label_fault),
    ROW(VolumeMount_mountPath, REQUIRED),
    ROW(VolumeMount_mountPropagation, ONE_OF("None", "HostToContainer", "Bidirectional")),
    ROW(VolumeMount_name, REQUIRED, .fault = dns_label_fault),
    ROW(VolumeMount_recursiveReadOnly, ONE_OF("Disabled", "IfPossible", "Enabled")),
    ROW(VolumeMount_subPath, .fault = relative_path_fault),
    ROW(VolumeMount_subPathExpr, .fault = relative_path_fault),
    ROW(Volume_name, REQUIRED, .fault = dns_label_fault),
    ROW(WeightedPodAffinityTerm_podAffinityTerm, REQUIRED),
    ROW(WeightedPodAffinityTerm_weight, REQUIRED, WEIGHT),
};

const struct constraint *constraint_of(const struct schema *field)
{
    return &constraints[field - schemas];
}
