# Fills in what the Pod Security level "restricted" demands, where a namespace enforces it.
#
# Only absent settings are filled in, so a pod that asks for more than the level allows is still
# refused. An image that runs as root is admitted, and then fails to start: give it a runAsUser.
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
  overlays:
  - name: restricted
    pod:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
    # A pod has no such settings of its own, so each container gets them.
    container:
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    # With Ephemeral, so do those that `kubectl debug` adds.
    containerSelector:
      types: [Regular, Init, Sidecar, Ephemeral]
