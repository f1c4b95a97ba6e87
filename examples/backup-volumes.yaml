# Lists a pod's claim volumes in the annotation from which Velero learns what to back up.
#
# Running pods get it too. A pod that has the annotation keeps its own list.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: backup-volumes
spec:
  match:
    namespaces: [shop, "team-*"]
  variables:
  # After a "?" a field may be absent, and orValue() says what to take then.
  - name: claims
    expression: >-
      object.spec.?volumes.orValue([])
      .filter(v, has(v.persistentVolumeClaim))
      .map(v, v.name)
  annotations:
  - key: backup.velero.io/backup-volumes
    when: size(variables.claims) > 0
    valueExpression: variables.claims.join(",")
