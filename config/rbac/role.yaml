# This role owns the Lease, the Secret and the revisions, so deleting it also removes them.
# `patch` gives an owner to one that has none. Where OwnerReferencesPermissionEnforcement is on, that
# takes `delete` as well.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podmutator
  namespace: podmutator-system
rules:
# Dry runs, in which the API server judges a policy's volumes and overlays.
- apiGroups: [""]
  resources: [podtemplates]
  verbs: [create]

# The last valid generation of each policy. Their names can't be known beforehand.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [list, watch, create, patch, delete]

# Leader election. RBAC cannot limit a plain `create` to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [podmutator]
  verbs: [get, update, patch, delete]

# The certificate that the replicas share.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [podmutator-tls]
  verbs: [get, list, watch, update, patch, delete]

# The uid for those objects' owner references.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles]
  resourceNames: [podmutator]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podmutator
  namespace: podmutator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: podmutator
subjects:
- kind: ServiceAccount
  name: podmutator
  namespace: podmutator-system
