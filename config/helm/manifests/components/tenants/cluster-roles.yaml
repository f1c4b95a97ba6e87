# Copied by hack/generate-chart from config/components/tenants/cluster-roles.yaml: do not edit.
# Not for `edit`: a policy changes everybody's pods in the namespace. The status is the operator's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podmutator-tenant-admin
  labels:
    app.kubernetes.io/name: podmutator
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [podmutator.dev]
  resources: [namespacedpodmutationpolicies]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
# `edit` and `admin` include `view`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podmutator-tenant-view
  labels:
    app.kubernetes.io/name: podmutator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [podmutator.dev]
  resources: [namespacedpodmutationpolicies]
  verbs: [get, list, watch]
