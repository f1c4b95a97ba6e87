# The zone and the region that Kubernetes itself copies from a node. No field manager claims them.
name: Kubernetes' copy follows the node, also after the node has lost it, and outlasts the policy
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/*}]}}
objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z}}}]
object:
  metadata: {labels: {topology.kubernetes.io/zone: z}, managedFields: [{fieldsV1: {"f:spec": {}}}]}
  spec: {nodeName: a, containers: [{name: app}]}
record: {v: 1, policies: {p: {rules: {"fromKubernetes[topology.kubernetes.io/zone]": z}}}}
then:
- at: reconcile
  objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: moved}}}]
  changes: {metadata: {labels: {topology.kubernetes.io/zone: moved}}}
  record: &moved
    v: 1
    policies:
      p:
        labels: {topology.kubernetes.io/zone: moved}
        replacedLabels: {topology.kubernetes.io/zone: z}
        rules: {"fromKubernetes[topology.kubernetes.io/zone]": z}
- at: reconcile
  edit: {metadata: {managedFields: [{fieldsV1: {"f:metadata": {"f:labels": {"f:topology.kubernetes.io/zone": {}}}}}]}}
  objects: []
  notes: [p LookupFailed]
  record: *moved
- at: reconcile
  objects: [{kind: Node, metadata: {name: a}}]
  changes: {metadata: {labels: null}}
  notes: [p Revert]
- at: reconcile
  objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: moved}}}]
  changes: {metadata: {labels: {topology.kubernetes.io/zone: moved}}}
  record: *moved
- at: reconcile
  policies: {renamed: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone}]}}
- at: reconcile
  objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: again}}}]
  changes: {metadata: {labels: {topology.kubernetes.io/zone: again}}}
- {at: reconcile, policies: {}, notes: [], record: {}}
---
name: a Binding that brings the label leaves nothing to write, and nothing behind if it fails
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone, onConflict: Overwrite}]}}
objects:
- {kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z}}}
- {kind: Node, metadata: {name: bare}}
object: {metadata: {labels: {topology.kubernetes.io/zone: mine}}}
at: binding
node: a
onBinding: {topology.kubernetes.io/zone: z}
record: &noted {v: 1, policies: {p: {rules: {"fromKubernetes[topology.kubernetes.io/zone]": z}}}}
then:
- {at: reconcile, record: *noted}
- {at: binding, node: bare, record: {}}
# This release ignores a Binding's labels.
- at: binding
  kubernetes: 32
  node: a
  onBinding: {topology.kubernetes.io/zone: z}
  changes: {metadata: {labels: {topology.kubernetes.io/zone: z}}}
---
name: a pod that is first seen after its node was relabelled catches up, as far as the policy allows
at: reconcile
policies: {p: {mode: Audit, labelTransfers: &transfers [{name: t, sourceKey: topology.kubernetes.io/*}]}}
objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: moved}}}]
object:
  metadata:
    labels: {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}
    managedFields: [{fieldsV1: {"f:spec": {}}}]
  spec: {nodeName: a, containers: [{name: app}]}
notes: [p Revert, p Pending]
record: {}
then:
- {at: reconcile, policies: {p: {labelTransfers: *transfers, reconcile: {pods: Report}}}, notes: [p Revert, p Pending], record: {}}
- {at: reconcile, kubernetes: 32, policies: {p: {labelTransfers: *transfers}}, notes: [p ValueKept], record: {}}
- at: reconcile
  kubernetes: 33
  policies: {p: {labelTransfers: *transfers, reconcile: {onRemoval: Retain}}}
  changes: {metadata: {labels: {topology.kubernetes.io/zone: moved}}}
- at: reconcile
  policies: {p: {labelTransfers: *transfers}}
  changes: {metadata: {labels: {topology.kubernetes.io/region: null}}}
---
name: a label that its author or another webhook may have set is kept
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone}]}}
objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z}}}]
object:
  metadata:
    labels: {topology.kubernetes.io/zone: z}
    managedFields: [{fieldsV1: {"f:metadata": {"f:labels": {"f:topology.kubernetes.io/zone": {}}}}}]
  spec: {nodeName: a, containers: [{name: app}]}
record: {}
then:
- {at: reconcile, edit: {metadata: {managedFields: null}}, record: {}}
- at: reconcile
  edit: {metadata: {labels: {topology.kubernetes.io/zone: other}, managedFields: [{fieldsV1: {"f:spec": {}}}]}}
  notes: [p ValueKept]
  record: {}
---
name: the region shows that Kubernetes wrote the zone too, until somebody changes it
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone}]}}
objects: [{kind: Node, metadata: {name: a, labels: &labels {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}}}]
object:
  metadata:
    labels: *labels
    managedFields: [{fieldsV1: {"f:metadata": {"f:labels": {"f:topology.kubernetes.io/zone": {}}}}}]
  spec: {nodeName: a, containers: [{name: app}]}
then:
- at: reconcile
  objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: moved, topology.kubernetes.io/region: other}}}]
  changes: {metadata: {labels: {topology.kubernetes.io/zone: moved}}}
- {at: reconcile, edit: {metadata: {labels: {topology.kubernetes.io/zone: mine}}}, notes: [p ValueKept]}
- {at: reconcile, objects: [{kind: Node, metadata: {name: a}}], notes: []}
---
name: a label that we wrote just before Kubernetes did outlasts the policy too
at: reconcile
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone}]}}
objects: [{kind: Node, metadata: {name: a, labels: &labels {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}}}]
object:
  metadata:
    labels: *labels
    annotations: {podmutator.dev/applied: '{"v":1,"policies":{"p":{"labels":{"topology.kubernetes.io/zone":"z"}}}}'}
    managedFields: [{fieldsV1: {"f:metadata": {"f:labels": {"f:topology.kubernetes.io/zone": {}}}}}]
  spec: {nodeName: a, containers: [{name: app}]}
then:
- {at: reconcile, policies: {}, notes: [], record: {}}
---
name: only a transfer of the same label takes up Kubernetes' copy, and a fallback steps in for a lost one
policies:
  p:
    labelTransfers:
    - {name: t, sourceKey: topology.kubernetes.io/zone}
    - {name: other, sourceKey: rack, targetKey: topology.kubernetes.io/region}
    labels: [{key: topology.kubernetes.io/zone, value: unknown}]
objects: [{kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r, rack: r1}}}]
object:
  metadata:
    labels: {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}
    managedFields: [{fieldsV1: {"f:spec": {}}}]
  spec: {nodeName: a, containers: [{name: app}]}
notes: [p ValueKept]
then:
- at: reconcile
  objects: [{kind: Node, metadata: {name: a}}]
  changes: {metadata: {labels: {topology.kubernetes.io/zone: unknown}}}
- {at: reconcile, policies: {}, changes: {metadata: {labels: {topology.kubernetes.io/zone: null}}}, record: {}}
---
name: a copy that the pod's controller selects on is left alone
at: reconcile
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/*}]}}
objects:
- {kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: moved}}}
- kind: ReplicaSet
  metadata: {name: web, namespace: shop, uid: u}
  spec: {selector: {matchLabels: &labels {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}}}
object:
  metadata:
    labels: *labels
    managedFields: [{fieldsV1: {"f:spec": {}}}]
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]
  spec: {nodeName: a, containers: [{name: app}]}
notes: [p SelectorKey, p SelectorKey]
---
name: a forged record's value is never written
at: reconcile
policies: {p: {labelTransfers: [{name: t, sourceKey: topology.kubernetes.io/zone}]}}
objects: [{kind: Node, metadata: {name: a}}]
object:
  metadata:
    annotations: {podmutator.dev/applied: '{"v":1,"policies":{"p":{"rules":{"fromKubernetes[topology.kubernetes.io/zone]":"forged"}}}}'}
  spec: {nodeName: a, containers: [{name: app}]}
then:
- {at: reconcile, policies: {}, record: {}}
