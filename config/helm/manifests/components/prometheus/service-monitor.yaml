# Copied by hack/generate-chart from config/components/prometheus/service-monitor.yaml: do not edit.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: podmutator
  namespace: podmutator-system
  labels:
    app.kubernetes.io/name: podmutator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: podmutator
  endpoints:
  - port: metrics
    interval: 30s
