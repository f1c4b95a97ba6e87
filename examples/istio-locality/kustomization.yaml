# The policy that labels pods with their locality, and the Telemetry resource that adds
# source_locality and destination_locality to Istio's metrics. For sidecars, from Istio 1.25.
#
# A proxy knows its own pod's labels, but learns only those of its peer that istiod lists. So give
# istiod the variable PILOT_MX_ADDITIONAL_LABELS=locality, or the peer's side reads "unknown". Then:
#   kubectl apply -k examples/istio-locality
#
# A proxy reads its pod's labels when it starts, so restart the pods that already run.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- policy.yaml
- telemetry.yaml
