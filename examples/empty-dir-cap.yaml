# Gives a size limit to every emptyDir that has none, so that one pod can't fill its node's disk.
#
# The kubelet evicts a pod that goes over the limit. A volume's own limit stays, even a larger one.
# With onConflict: Overwrite every emptyDir gets this one, even if its own is smaller.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: empty-dir-cap
spec:
  match:
    namespaces: [shop, "team-*"]
  overlays:
  - name: size-limit
    volumeSelector: {types: [emptyDir]}
    volume:
      emptyDir: {sizeLimit: 1Gi}
