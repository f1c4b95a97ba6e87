# Spreads an application's pods over the zones, unless they have a spread constraint of their own.
#
# Pods belong to one application if they have the same label app.kubernetes.io/name.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: default-spread
spec:
  match:
    namespaces: [shop, "team-*"]
    # So the expression below always finds its label.
    podSelector:
      matchExpressions:
      - {key: app.kubernetes.io/name, operator: Exists}
    when: '!has(object.spec.topologySpreadConstraints)'
  overlays:
  - name: zones
    pod:
      topologySpreadConstraints:
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name:
              $cel: object.metadata.labels["app.kubernetes.io/name"]
