# Sets GOMEMLIMIT to 90% of each container's memory limit, so that Go collects its garbage before
# the kernel kills it.
#
# A pod opts in with the label example.com/runtime: go. A container's own GOMEMLIMIT stays. The
# value is computed when the pod is created, and doesn't follow a resize.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: gomemlimit
spec:
  match:
    podSelector:
      matchLabels:
        example.com/runtime: go
  variables:
  # In bytes. After a "?" a field may be absent, and orValue() says what to take then.
  - name: limit
    expression: quantity(container.resources.?limits.memory.orValue("0")).asApproximateFloat()
  overlays:
  - name: gomemlimit
    containerSelector:
      when: variables.limit > 0
    container:
      env:
      - name: GOMEMLIMIT
        value: {$cel: string(int(variables.limit * 0.9))}
