# Hands pods that use Longhorn to a scheduler of their own.
#
# A scheduler named "longhorn" must be running, or these pods stay Pending:
# examples/longhorn-scheduler/ has one. A pod that names another scheduler keeps it.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: longhorn-scheduler
spec:
  match: {}
  schedulerRules:
  # The driver is found through the pod's claims, even those that aren't bound yet.
  - name: longhorn-volumes
    schedulerName: longhorn
    storageDrivers: [driver.longhorn.io]
  # Share managers serve ReadWriteMany volumes, and have no claim of their own.
  - name: share-manager
    schedulerName: longhorn
    podSelector:
      matchLabels:
        longhorn.io/component: share-manager
