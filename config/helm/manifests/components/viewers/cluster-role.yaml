# Copied by hack/generate-chart from config/components/viewers/cluster-role.yaml: do not edit.
# Through a RoleBinding, this gives only that namespace's own policies. The rest is cluster-scoped,
# and takes a ClusterRoleBinding: of `view`, or of this role alone. That shows every tenant's too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podmutator-view
  labels:
    app.kubernetes.io/name: podmutator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [podmutator.dev]
  resources: [podmutationpolicies, namespacedpodmutationpolicies]
  verbs: [get, list, watch]

# The commands read the operator's settings there.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [podmutator]
  verbs: [get]
