# Copied by hack/generate-chart from config/manager/disruption-budget.yaml: do not edit.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podmutator
  namespace: podmutator-system
spec:
  maxUnavailable: 1
  # A replica that isn't ready answers nothing, so it must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: podmutator
