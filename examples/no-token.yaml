# Takes the API token away from pods that run as their namespace's default service account.
#
# A pod that needs the API server should have an account of its own. Tokens that a pod projects
# itself, as for a cloud's workload identity, stay.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: no-token
spec:
  match:
    namespaces: [shop, "team-*"]
    serviceAccounts: [default]
  removals:
  - name: token
    serviceAccountToken: true
