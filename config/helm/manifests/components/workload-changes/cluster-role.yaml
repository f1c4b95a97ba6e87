# Copied by hack/generate-chart from config/components/workload-changes/cluster-role.yaml: do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podmutator-workload-changes
  labels:
    app.kubernetes.io/name: podmutator
rules:
- apiGroups: [apps]
  resources: [daemonsets, deployments, statefulsets]
  verbs: [patch]
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podmutator-workload-changes
  labels:
    app.kubernetes.io/name: podmutator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podmutator-workload-changes
subjects:
- kind: ServiceAccount
  name: podmutator
  namespace: podmutator-system
