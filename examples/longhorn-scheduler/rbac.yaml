apiVersion: v1
kind: ServiceAccount
metadata:
  name: longhorn-scheduler
  namespace: kube-system
---
# Kubernetes' own roles, since each release adds to them what its scheduler needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: longhorn-scheduler
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler"}
subjects:
- {kind: ServiceAccount, name: longhorn-scheduler, namespace: kube-system}
---
# To bind the claims that wait for their first pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: longhorn-scheduler-volumes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler"}
subjects:
- {kind: ServiceAccount, name: longhorn-scheduler, namespace: kube-system}
---
# To check who calls its HTTPS port.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: longhorn-scheduler-authentication
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
- {kind: ServiceAccount, name: longhorn-scheduler, namespace: kube-system}
---
# system:kube-scheduler may create any Lease, but renew only the one named kube-scheduler.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: longhorn-scheduler-lease
  namespace: kube-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [longhorn-scheduler]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: longhorn-scheduler-lease
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: longhorn-scheduler-lease}
subjects:
- {kind: ServiceAccount, name: longhorn-scheduler, namespace: kube-system}
