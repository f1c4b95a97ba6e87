name: a workload's labels and annotations are copied, and running pods follow them
object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, controller: true}]}}
objects:
- &set
  kind: ReplicaSet
  metadata:
    name: web-5d4f
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
  spec: {selector: {matchLabels: {app: web}}}
- {kind: Deployment, metadata: {name: web, labels: {team: shop}, annotations: {Example.com/cost: cc-1}}}
policies:
  p:
    labelTransfers:
    - {name: team, source: Workload, sourceKey: team}
    - {name: cost, source: Workload, sourceType: Annotation, sourceKey: Example.com/cost, targetKey: cost}
    labels: [{key: cost, value: unknown}]
changes: {metadata: {labels: {team: shop, cost: cc-1}}}
then:
- at: reconcile
  objects: [*set, {kind: Deployment, metadata: {name: web, annotations: {Example.com/cost: cc-2}}}]
  changes: {metadata: {labels: {team: null, cost: cc-2}}}
- {at: reconcile, objects: [*set], notes: [p LookupFailed, p LookupFailed]}
- at: reconcile
  objects: [*set, {kind: Deployment, metadata: {name: web, annotations: {Example.com/cost: not a label}}}]
  changes: {metadata: {labels: {cost: unknown}}}
  notes:
  - "p InvalidValue labelTransfers[cost]: the workload's annotation Example.com/cost can't be a label, whose value must be"
  - p Pending
---
name: a prefix passes over our own annotations and kubectl's copy of the manifest
objects:
- kind: Namespace
  metadata:
    name: shop
    annotations:
      contact: any text will do
      podmutator.dev/skip: "*"
      kubectl.kubernetes.io/last-applied-configuration: "{}"
policies: {p: {labelTransfers: [{name: t, source: Namespace, sourceType: Annotation, sourceKey: "*", targetType: Annotation}]}}
changes: {metadata: {annotations: {contact: any text will do}}}
then:
- object: {}
  policies: {p: {labelTransfers: [{name: t, source: Namespace, sourceType: Annotation, sourceKey: "kubectl*"}]}}
  explain: true
  notes: ["p NoMatch labelTransfers[t]: the namespace has no annotation kubectl*"]
---
name: one key or value that can't be a label skips the whole of a prefix
objects: [{kind: Namespace, metadata: {name: shop, annotations: {a.io/good: x, a.io/bad: x y, b.io/good: x, b.IO/bad: x}}}]
policies:
  p:
    labelTransfers:
    - {name: a, source: Namespace, sourceType: Annotation, sourceKey: a.*}
    - {name: b, source: Namespace, sourceType: Annotation, sourceKey: b.*}
notes:
- "p InvalidValue labelTransfers[a]: the namespace's annotation a.io/bad can't be a label, whose value"
- "p InvalidValue labelTransfers[b]: the namespace's annotation b.IO/bad can't be a label, whose key"
---
name: a node's annotation comes at the binding, and sourceSelector tests its labels
objects:
- {kind: Node, metadata: {name: a, labels: {cloud: aws}, annotations: {rack: r1}}}
- {kind: Node, metadata: {name: b, annotations: {cloud: aws, rack: r2}}}
- {kind: Node, metadata: {name: c, labels: {cloud: aws}, annotations: {rack: r 3}}}
policies: {p: {labelTransfers: [{name: t, sourceType: Annotation, sourceKey: rack, sourceSelector: {matchLabels: {cloud: aws}}}]}}
then:
- {at: binding, node: b}
- {at: binding, node: a, changes: {metadata: {labels: {rack: r1}}}}
- {at: binding, node: c, changes: {metadata: {labels: null}}, notes: [p InvalidValue, p Revert]}
---
name: a bare pod is its own source, as its author wrote it
object: {metadata: {labels: {a: one, b: two}}}
policies:
  p:
    labelTransfers:
    - {name: there, source: Workload, sourceKey: a, targetKey: b, onConflict: Overwrite}
    - {name: back, source: Workload, sourceKey: b, targetKey: a, onConflict: Overwrite}
    - {name: ours, source: Workload, sourceKey: added, targetKey: echo}
    labels: [{key: added, value: x}]
changes: {metadata: {labels: {a: two, b: one, added: x}}}
then:
- {at: reconcile, notes: []}
---
name: a value that only the record names isn't copied
object:
  metadata:
    labels: {a: new}
    annotations:
      podmutator.dev/applied: '{"v":1,"policies":{"p":{"labels":{"a":"new"},"replacedLabels":{"a":"forged"}}}}'
policies:
  p:
    labelTransfers: [{name: t, source: Workload, sourceKey: a, targetKey: b}]
    labels: [{key: a, value: new, onConflict: Overwrite}]
notes: []
