"""The values that fields take. Pods and rules share these few, so that they collide.

A field that isn't named here gets its enum, or else the values of its type. A value that is
listed twice is drawn twice as often.
"""

from typing import Any

from .schema import Field

CONTAINER_NAMES = ["app", "proxy", "setup", "logs", "agent"]
VOLUME_NAMES = ["data", "cache", "certs"]
LABEL_KEYS = ["app", "tier"]
WORDS = ["a", "b"]
PATHS = ["/data", "/data/", "/data/inner", "/etc/certs", "/etc/certs/ca.crt", "/dev/disk", "/srv",
         "/opt", "/var/run/secrets", "/var/run/secrets/kubernetes.io/serviceaccount"]
FILES = ["one", "two", "sub/three"]
PORTS = [80, 81, 8080]
ADDRESSES = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"]
MODES = [0o400, 0o644]
SERVICE_ACCOUNTS = ["default", "plain", "with-secrets", "tokenless"]
PRIORITY_CLASSES = ["property-low", "property-high"]
RUNTIME_CLASSES = ["property-plain", "property-heavy", "property-pool-a", "property-pool-b"]
RESTARTS = ["Always", "Never", "OnFailure"]
NOT_READY = "node.kubernetes.io/not-ready"
SIGNER = "example.com/signer"
TOKEN_VOLUME = "kube-api-access-token"
IMAGES = ["example.com/app:1", "example.com/app:1", "example.com/proxy:latest", "nginx",
          f"index.docker.io/team/app:1@sha256:{'0' * 64}", "localhost:5000/app:1",
          "mirror.example.com/hub/library/nginx:1", "example.com/Malformed"]
# A rewrite's `to` is often another's `from`, and may lie above or under its own.
REWRITE_TARGETS = ["mirror.example.com", "mirror.example.com/hub", "example.com",
                   "example.com/app", "docker.io", "docker.io/team", "localhost:5000"]
REWRITE_SOURCES = ["*", "*", "*", "nginx", "team/app", "example.com", "docker.io", *REWRITE_TARGETS]

AMOUNTS = {"cpu": ["0", "100m", "100m", "250m", "0.5", "1", "2"],
           "memory": ["64Mi", "64Mi", "128Mi", "0.5Gi", "1G"], "ephemeral-storage": ["1Gi", "2Gi"],
           "hugepages-2Mi": ["2Mi", "4Mi"], "example.com/gpu": ["1", "2"]}
LABELS = dict.fromkeys(LABEL_KEYS, WORDS)
PROFILES = ["runtime/default", "unconfined", "localhost/a"]
PLAIN_ANNOTATIONS = {"note": ["a", "b", "a,b", ""],
                     "controller.kubernetes.io/pod-deletion-cost": ["1", "-5", "0"],
                     "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": ["data"]}
# Kubernetes compares these with the spec. No rule should be allowed to write one.
GUARDED_ANNOTATIONS = {
    **{f"container.apparmor.security.beta.kubernetes.io/{name}": [*PROFILES, ""]
       for name in CONTAINER_NAMES[:2]},
    **{f"container.seccomp.security.alpha.kubernetes.io/{name}": PROFILES
       for name in CONTAINER_NAMES[:2]},
    "seccomp.security.alpha.kubernetes.io/pod": [*PROFILES, "docker/default"],
    "scheduler.alpha.kubernetes.io/tolerations": ['[{"operator":"Exists"}]', "["],
    "kubernetes.io/config.mirror": ["a"]}

# For each key of a map, its values.
MAPS: dict[str, dict[str, list[str]]] = {
    "annotations": {**PLAIN_ANNOTATIONS, **GUARDED_ANNOTATIONS},
    "limits": AMOUNTS, "requests": AMOUNTS, "overhead": {"cpu": ["250m"]},
    "nodeSelector": {"pool": WORDS, "disk": WORDS, "kubernetes.io/os": ["linux", "windows"]},
    "VolumeResourceRequirements.limits": {"storage": ["2Gi"]},
    "VolumeResourceRequirements.requests": {"storage": ["1Gi"]},
}
COMMON_KEYS = {"cpu", "memory", "storage", "pool", *LABEL_KEYS}

BY_TYPE: dict[str, list[Any]] = {
    "String": WORDS, "Boolean": [True, True, False], "Int32": [1, 2], "Int64": [1, 2],
    "IntOrString": [80, "http"], "Quantity": ["1", "0.5Gi"], "Time": ["2024-01-01T00:00:00Z"],
    "FieldsV1": [{}]}

# By `Holder.name`, or else by `name`.
BY_NAME: dict[str, list[Any]] = {
    # Containers
    "Container.image": IMAGES, "ImageVolumeSource.reference": IMAGES,
    "Container.restartPolicy": RESTARTS, "ContainerResizePolicy.resourceName": ["cpu", "memory"],
    "ContainerResizePolicy.restartPolicy": ["NotRequired", "RestartContainer"],
    "ContainerRestartRule.action": ["Restart"], "stopSignal": ["SIGTERM", "SIGUSR1"],
    "ContainerRestartRuleOnExitCodes.operator": ["In", "NotIn"],
    "EnvVar.name": ["A", "B", "C"], "EnvVar.value": ["a", "b", "a b", "$(A)", "$(B)", ""],
    "fieldPath": ["metadata.name", "metadata.labels['app']"], "apiVersion": ["v1"],
    "ResourceFieldSelector.resource": ["limits.cpu", "requests.memory"], "divisor": ["1"],
    "containerName": CONTAINER_NAMES[:2], "ContainerPort.name": ["http", "admin"],
    "containerPort": PORTS, "hostPort": PORTS, "GRPCAction.port": PORTS,
    "hostIP": ["0.0.0.0", ADDRESSES[0]], "protocol": ["TCP", "TCP", "UDP"],
    "host": ["", ADDRESSES[0]], "successThreshold": [1, 1, 2], "seconds": [0, 5, 20, 45],
    "terminationGracePeriodSeconds": [0, 10, 60],
    # Security
    "add": ["NET_BIND_SERVICE", "NET_BIND_SERVICE", "CHOWN", "SYS_ADMIN", "CAP_SYS_ADMIN"],
    "drop": ["ALL", "NET_RAW"], "runAsUser": [0, 1000, 1000], "runAsGroup": [0, 1000],
    "hostUsers": [False, False, True], "allowPrivilegeEscalation": [True, False],
    "SELinuxOptions.type": ["container_t", "container_engine_t", "spc_t", ""],
    "seLinuxChangePolicy": ["Recursive", "MountOption"], "PodOS.name": ["linux", "windows"],
    "Sysctl.name": ["kernel.shm_rmid_forced", "net.ipv4.tcp_syncookies", "kernel.msgmax",
                    "net/ipv4/ip_local_port_range", "net.ipv4.ip_local_reserved_ports",
                    "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem", "kernel/sem"],
    # Volumes
    "Volume.name": VOLUME_NAMES, "VolumeMount.name": VOLUME_NAMES, "volumeName": VOLUME_NAMES,
    "VolumeDevice.name": VOLUME_NAMES, "mountPath": PATHS, "devicePath": PATHS[:6],
    "path": FILES, "HostPathVolumeSource.path": ["/var/lib/a", "C:\\a"],
    "NFSVolumeSource.path": ["/a"], "mode": MODES, "defaultMode": MODES,
    "recursiveReadOnly": ["Disabled", "IfPossible", "Enabled"], "medium": ["Memory", "HugePages"],
    "claimName": ["disk", "pod-data", "pod-cache"], "driver": ["disk.example.com"],
    "expirationSeconds": [3600], "maxExpirationSeconds": [3600], "signerName": [SIGNER],
    "keyType": ["ED25519"], "keyPath": ["key"], "certificateChainPath": ["chain"],
    "credentialBundlePath": ["bundle", "one"], "iqn": ["iqn.2001-04.com.example:disk"],
    "initiatorName": ["iqn.2001-04.com.example:node"], "registry": ["registry.example.com:7861"],
    "diskURI": ["https://example.com/a.vhd"], "AzureDiskVolumeSource.kind": ["Shared"],
    "accessModes": ["ReadWriteOnce", "ReadOnlyMany"], "apiGroup": ["example.com"],
    # Scheduling and names
    "LabelSelectorRequirement.key": LABEL_KEYS, "matchLabelKeys": LABEL_KEYS,
    "LabelSelectorRequirement.operator": ["In", "In", "NotIn", "Exists"],
    "mismatchLabelKeys": LABEL_KEYS, "topologyKey": ["zone", "kubernetes.io/hostname"],
    "NodeSelectorRequirement.key": ["pool", "metadata.name", "metadata.name"],
    "NodeSelectorRequirement.operator": ["In", "In", "In", "NotIn", "Exists"],
    "NodeSelectorRequirement.values": ["node-a", "node-b"], "nodeName": ["node-a", "node-b"],
    "Toleration.key": ["pool", "pool", "disk", "", NOT_READY],
    "priorityClassName": PRIORITY_CLASSES, "priority": [0], "runtimeClassName": RUNTIME_CLASSES,
    "serviceAccountName": SERVICE_ACCOUNTS, "serviceAccount": SERVICE_ACCOUNTS,
    "nameservers": ADDRESSES, "ip": ADDRESSES[:2], "finalizers": ["example.com/a"],
    "searches": [f"{number}.{'.'.join(['a' * 60] * 4)}" for number in range(12)],
    "OwnerReference.apiVersion": ["apps/v1"], "controller": [True],
    "OwnerReference.kind": ["DaemonSet", "DaemonSet", "StatefulSet", "ReplicaSet"],
    "generateName": ["pod-"],
}

# Each of these holds exactly one of its members that are objects.
UNIONS = {"Volume", "VolumeProjection", "Probe", "LifecycleHandler", "EnvVarSource",
          "EnvFromSource", "DownwardAPIVolumeFile"}
# And exactly one of each of these pairs.
PAIRS = {"FlockerVolumeSource": ("datasetName", "datasetUUID"),
         "FCVolumeSource": ("targetWWNs", "wwids"), "EnvVar": ("value", "valueFrom"),
         "ClusterTrustBundleProjection": ("name", "signerName"),
         "PodResourceClaim": ("resourceClaimName", "resourceClaimTemplateName")}
# The server demands these, or nearly always does, though its OpenAPI doesn't say so.
ALSO_REQUIRED = {
    "Container.image", "PodTemplateSpec.spec", "PodTemplateSpec.metadata", "Toleration.key",
    "LocalObjectReference.name", "ImageVolumeSource.reference", "PodDNSConfigOption.name",
    "EphemeralVolumeSource.volumeClaimTemplate", "PersistentVolumeClaimSpec.accessModes",
    "PersistentVolumeClaimSpec.resources", "VolumeResourceRequirements.requests",
    "ExecAction.command", "TopologySpreadConstraint.labelSelector", "PodAffinityTerm.labelSelector",
    "LabelSelectorRequirement.values", "NodeSelectorRequirement.values",
    "ContainerRestartRule.exitCodes", "ResourceFieldSelector.containerName",
    "FCVolumeSource.lun", "PodCertificateProjection.keyPath"}
LONGEST_LISTS = {"searches": 6, "nameservers": 3, "volumes": 3, "ownerReferences": 1}


def values_for(field: Field) -> list[Any]:
    return (BY_NAME.get(field.id) or BY_NAME.get(field.name) or list(field.enum)
            or BY_TYPE[field.type])


def entries_for(field: Field) -> dict[str, list[str]]:
    return MAPS.get(field.id) or MAPS.get(field.name) or LABELS


def is_alternative(field: Field) -> bool:
    """Whether it is among the members of which its holder has exactly one."""
    return (field.name in PAIRS.get(field.holder, ())
            or field.holder in UNIONS and field.type not in BY_TYPE)


def is_required(field: Field) -> bool:
    return field.required or field.id in ALSO_REQUIRED
