# Fills in what the Pod Security level "restricted" demands, where a namespace enforces it.
#
# Only absent settings are filled in, so a pod that asks for more than the level allows is still
# refused. An image that runs as root is admitted, and then fails to start: give it a runAsUser.
#
# From Kubernetes 1.35, the level lets a pod with hostUsers: false run as root, so such a pod isn't
# given runAsNonRoot. A policy can't see the cluster's release: on an older one, delete the "when"
# below, or pin each namespace's enforce-version. Otherwise those pods are refused.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: restricted-defaults
spec:
  # Last, so that other policies' security settings win over these defaults.
  priority: -100
  match:
    namespaceSelector:
      matchLabels:
        pod-security.kubernetes.io/enforce: restricted
  variables:
  # "latest", or a release such as "v1.34".
  - name: version
    expression: >-
      namespaceObject.metadata.labels[?"pod-security.kubernetes.io/enforce-version"]
      .orValue("latest")
  overlays:
  - name: restricted
    pod:
      securityContext:
        seccompProfile: {type: RuntimeDefault}
    # A pod has no such settings of its own, so each container gets them.
    container:
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    # With Ephemeral, so do those that `kubectl debug` adds.
    containerSelector:
      types: [Regular, Init, Sidecar, Ephemeral]
  - name: non-root
    when: >-
      object.spec.?hostUsers.orValue(true) ||
      (variables.version != "latest" && int(variables.version.split(".")[1]) < 35)
    pod:
      securityContext:
        runAsNonRoot: true
