# A team's own defaults for the pods of its namespace: a label and two variables.
#
# It does nothing until an administrator has turned tenants' policies on: see docs/tenants.md.
# A pod's own values stay, and so do those that the cluster's policies give.
apiVersion: podmutator.dev/v1alpha1
kind: NamespacedPodMutationPolicy
metadata:
  name: defaults
  namespace: shop
spec:
  match: {}    # every pod in shop
  labels:
  - {key: team, value: shop}
  overlays:
  - name: settings
    container:
      env:
      - {name: TZ, value: Europe/Paris}
      - {name: LOG_FORMAT, value: json}
