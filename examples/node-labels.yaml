# Copies labels from nodes to their pods.
#
# A new pod has them by the moment it is bound, so the downward API gives them to its containers at
# their first start. Running pods get them too, and follow when their node is relabelled. Deleting
# the policy takes them off again, except the zone and the region where Kubernetes copies those
# itself.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: node-labels
spec:
  match: {}
  labelTransfers:
  # A final * copies every label that starts so: here the zone and the region.
  - name: topology
    sourceKey: topology.kubernetes.io/*
  - name: instance-type
    sourceKey: node.kubernetes.io/instance-type
