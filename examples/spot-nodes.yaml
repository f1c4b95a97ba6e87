# Keeps pods on spot nodes, if they or their namespace have the label example.com/spot: "true".
#
# Use the label and the taint that your spot nodes have. Without such a node, these pods stay Pending.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: spot-nodes
spec:
  match:
    anyOf:
    - podSelector:
        matchLabels: {example.com/spot: "true"}
    - namespaceSelector:
        matchLabels: {example.com/spot: "true"}
    exclude:
    - workloadKinds: [DaemonSet, StatefulSet]
  overlays:
  - name: spot
    # A pod's own required affinity must hold too: this test is added to each of its terms.
    onConflict: Append
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: example.com/capacity, operator: In, values: [spot]}
      tolerations:
      - {key: example.com/capacity, operator: Equal, value: spot, effect: NoSchedule}
