# Raises containers' requests to their limits, so that nodes aren't overcommitted.
#
# It acts in every namespace with a label. A request that has no limit stays. A pod becomes
# Guaranteed if each of its containers has both a CPU and a memory limit.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: requests-equal-limits
spec:
  match:
    namespaceSelector:
      matchLabels:
        example.com/requests-equal-limits: "true"
  overlays:
  - name: requests
    onConflict: Overwrite
    containerSelector:
      when: has(container.resources.limits)
    container:
      resources:
        requests: {$cel: container.resources.limits}
