# Copied by hack/generate-chart from config/rbac/service-account.yaml: do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podmutator
  namespace: podmutator-system
