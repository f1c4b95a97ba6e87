apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: entries}
spec:
  match:
    serviceAccounts: ["*"]
    anyOf:
    - {workloadKinds: [Deployment, Pod], workloadSelector: {matchLabels: {app: web}}}
    - {podSelector: {matchExpressions: [{key: app, operator: Exists}]}}
    exclude:
    - {podSelector: {matchLabels: {app: changed}}}
    - {namespaces: [bank], images: ["*"]}
  labels: [{key: app, value: changed, onConflict: Overwrite}]
  labelTransfers:
  - {name: a, source: Workload, sourceKey: app, targetKey: was, onConflict: Overwrite}
  - {name: b, source: Workload, sourceType: Annotation, sourceKey: "*"}
  - {name: c, source: Namespace, sourceType: Annotation, sourceKey: "*", targetType: Annotation}
