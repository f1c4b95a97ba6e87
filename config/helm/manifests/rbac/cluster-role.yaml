# Copied by hack/generate-chart from config/rbac/cluster-role.yaml: do not edit.
# This role owns the webhook configurations, so deleting it also removes them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podmutator
rules:
# Tenants' policies are read even without --tenant-policies, so that their status can say so.
- apiGroups: [podmutator.dev]
  resources: [podmutationpolicies, namespacedpodmutationpolicies]
  verbs: [get, list, watch]
- apiGroups: [podmutator.dev]
  resources: [podmutationpolicies/status, namespacedpodmutationpolicies/status]
  verbs: [patch]

# Labels and annotations of running pods.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch]

# Selectors, label transfers and Pod Security levels.
- apiGroups: [""]
  resources: [namespaces, nodes]
  verbs: [get, list, watch]

# The storage driver behind a pod's volumes.
- apiGroups: [""]
  resources: [persistentvolumeclaims, persistentvolumes]
  verbs: [get, list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [get, list, watch]

# What would get a pod refused once a rule has changed it. The operator can do without these.
- apiGroups: [""]
  resources: [limitranges]
  verbs: [get, list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list, watch]

# The selector of a pod's controller, and workloads' templates.
- apiGroups: [""]
  resources: [replicationcontrollers]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [get, list, watch]

- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]

# Tells a deleted policy, which is reverted, from an uninstall, which is not.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [podmutationpolicies.podmutator.dev, namespacedpodmutationpolicies.podmutator.dev]
  verbs: [get]

# Server-side apply names its object, so even `create` is limited to these two. Nothing is deleted,
# but where OwnerReferencesPermissionEnforcement is on, correcting an owner takes that permission.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [podmutator]
  verbs: [get, list, watch, create, patch, delete]

# The uid for the webhook configurations' owner reference.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: [podmutator]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podmutator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podmutator
subjects:
- kind: ServiceAccount
  name: podmutator
  namespace: podmutator-system
