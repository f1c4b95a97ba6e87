# Labels pods with where they run, for Istio's metrics.
#
# examples/istio-locality/ has the Telemetry resource that puts the label into those metrics.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: istio-locality
spec:
  match:
    namespaces: [shop, "team-*"]
  # Both write "locality", and the first that yields a value wins.
  labelTransfers:
  - name: region-on-aws
    sourceKey: topology.kubernetes.io/region
    # Use a label that only your AWS nodes have.
    sourceSelector:
      matchLabels:
        example.com/cloud: aws
    targetKey: locality
  - name: zone
    sourceKey: topology.kubernetes.io/zone
    targetKey: locality
  annotations:
  # For proxies that keep only the tags listed here. Istio has deprecated the annotation.
  - key: sidecar.istio.io/extraStatTags
    value: destination_locality
    # Tags that the pod already lists stay.
    onConflict: Append
    # Webhooks run in the order of their names, so Istio's injector sees a pod before podmutator
    # does. An annotation on the template is on the pod by then.
    alsoOnTemplatesOf: [Deployment]
