# podmutator runs once in a cluster, so its objects have the same names under any release name.

image:
  repository: podmutator
  # By default, the chart's appVersion.
  tag: ""
  # "sha256:...". The node pulls by the digest, whatever the tag.
  digest: ""
  # By default Kubernetes chooses: IfNotPresent, or Always for the tag latest.
  pullPolicy: ""
# Such as [{name: registry-credentials}].
imagePullSecrets: []

replicas: 2
# The Deployment's. By default a new replica is ready before an old one stops. With hostNetwork, an
# old one stops first.
strategy: {}
# No CPU limit: throttling would delay every pod's creation.
resources:
  requests:
    cpu: 20m
    memory: 32Mi
  limits:
    memory: 256Mi

# Flags of `podmutator run`, such as [--log-format=json, "--exclude-namespaces=kube-system,ci"].
extraArgs: []
extraEnv: []
# For the files that flags such as --config name.
extraVolumes: []
extraVolumeMounts: []

# For an API server that can't reach pods' addresses. Each replica then needs a node of its own with
# both ports free, and the namespace must allow the Pod Security level privileged.
hostNetwork: false
# By default ClusterFirst, or ClusterFirstWithHostNet with hostNetwork.
dnsPolicy: ""
ports:
  webhook: 9443
  # Also serves the probes.
  metrics: 8080

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints:
- topologyKey: kubernetes.io/hostname
  maxSkew: 1
  whenUnsatisfiable: ScheduleAnyway
  labelSelector:
    matchLabels:
      app.kubernetes.io/name: podmutator
  matchLabelKeys: [pod-template-hash]
priorityClassName: ""
podDisruptionBudget:
  enabled: true

# On every object of the chart, and on the pods.
commonLabels: {}
commonAnnotations: {}
podLabels: {}
podAnnotations: {}

# These name no user id, so that OpenShift can choose one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

crds:
  # Set it to false if you apply the CRDs yourself. In a release that has them, first set `keep`.
  enabled: true
  # Whether `helm uninstall` leaves the CRDs, and with them every policy.
  keep: false

# Each of the rest is a kustomize component.

# Permission to patch workloads, for `reconcile.templates: Patch` and `reconcile.stalePods: Restart`.
workloadChanges:
  enabled: false
# Lets a namespace's admins write NamespacedPodMutationPolicies for their own pods.
tenants:
  enabled: false
# Lets those who have the role `view` read policies.
viewers:
  enabled: false
# cert-manager issues the serving certificate, in place of the operator.
certManager:
  enabled: false
# A ServiceMonitor and alerts, for the Prometheus Operator.
prometheus:
  enabled: false
  # Those by which your Prometheus selects the two, such as {release: kube-prometheus-stack}.
  labels: {}
# Closes the metrics port to all but namespaces labelled `metrics: enabled`.
networkPolicy:
  enabled: false
