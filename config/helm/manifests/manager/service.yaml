# Copied by hack/generate-chart from config/manager/service.yaml: do not edit.
apiVersion: v1
kind: Service
metadata:
  name: podmutator
  namespace: podmutator-system
spec:
  selector:
    app.kubernetes.io/name: podmutator
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
  - name: metrics
    port: 8080
    targetPort: metrics
