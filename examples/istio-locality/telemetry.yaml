# In Istio's root namespace, this holds for the whole mesh. Istio heeds only one Telemetry without a
# selector in a namespace: if you have one there already, move these overrides into it.
apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata:
  name: locality
  namespace: istio-system
spec:
  metrics:
  - providers:
    - name: prometheus
    # Where a pod has no such label, the expression fails, and the proxy writes "unknown".
    overrides:
    # The caller's proxy is the source.
    - match: {metric: ALL_METRICS, mode: CLIENT}
      tagOverrides:
        source_locality:
          value: xds.node.metadata['LABELS']['locality']
        destination_locality:
          value: filter_state.upstream_peer.labels['locality']
    # The proxy of the pod that is called is the destination.
    - match: {metric: ALL_METRICS, mode: SERVER}
      tagOverrides:
        source_locality:
          value: filter_state.downstream_peer.labels['locality']
        destination_locality:
          value: xds.node.metadata['LABELS']['locality']
