# Takes CPU limits off containers, so that they aren't throttled while their node has CPU to spare.
#
# Requests stay. A container that had only a limit keeps the request that the API server copied from
# it. A Guaranteed pod becomes Burstable, and so gets no exclusive cores.
#
# Where a LimitRange gives a default CPU limit, the rule is skipped. Where a ResourceQuota counts
# limits.cpu, pods without one are refused: leave such namespaces out.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: no-cpu-limits
spec:
  match:
    namespaces: [shop, "team-*"]
    # A pod may decline with the annotation podmutator.dev/skip: no-cpu-limits.
    allowOptOut: true
  removals:
  - name: cpu-limits
    containerFields: [resources.limits.cpu]
