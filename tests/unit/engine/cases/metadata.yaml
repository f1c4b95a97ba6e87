name: Keep fills in, Overwrite forces and Append adds once
object:
  metadata:
    labels: {kept: theirs, forced: theirs, same: ours, empty: ""}
    annotations: {tags: "a,b", listed: "a, ours"}
policies:
  p:
    labels:
    - {key: example.com/new, value: ours}
    - {key: kept, value: ours}
    - {key: empty, value: ours}
    - {key: same, value: ours}
    - {key: forced, value: ours, onConflict: Overwrite}
    annotations:
    - {key: tags, value: ours, onConflict: Append}
    - {key: listed, value: ours, onConflict: Append}
    - {key: fresh, value: ours, onConflict: Append}
changes:
  metadata:
    labels: {example.com/new: ours, forced: ours}
    annotations: {tags: "a,b,ours", fresh: ours}
record:
  v: 1
  policies:
    p:
      labels: {example.com/new: ours, forced: ours}
      replacedLabels: {forced: theirs}
      items: {fresh: [ours], tags: [ours]}
notes:
- p Changed labels[example.com/new]
- 'p ValueKept labels[kept]: label kept is already "theirs"'
- p ValueKept labels[empty]
- p Changed labels[forced]
- p Changed annotations[tags]
- p Changed annotations[fresh]
then:
# Deleting the policy takes back what it added. What it overwrote or found there stays.
- at: reconcile
  policies: {}
  changes: {metadata: {labels: {example.com/new: null}, annotations: {tags: "a,b", fresh: null}}}
  record: {}
---
name: priority decides, ties go by name, and Append accumulates
policies:
  a: {labels: [{key: tie, value: a}, {key: ranked, value: a, onConflict: Overwrite}], annotations: [{key: tags, value: a, onConflict: Append}]}
  b: {labels: [{key: tie, value: b}]}
  z: &z {priority: 5, labels: [{key: ranked, value: z}], annotations: [{key: tags, value: z, onConflict: Append}]}
changes: {metadata: {labels: {tie: a, ranked: z}, annotations: {tags: "z,a"}}}
notes:
- z Changed
- z Changed
- a Changed
- "a Outranked labels[ranked]: label ranked goes to labels[ranked] of policy z"
- a Changed
- "b Outranked labels[tie]: label tie goes to labels[tie] of policy a"
then:
# With the winner gone, the key passes to the next, although that one says Keep.
- at: reconcile
  policies: {b: {labels: [{key: tie, value: b}]}, z: *z}
  changes: {metadata: {labels: {tie: b}, annotations: {tags: z}}}
---
name: a key that two policies want stays until both have gone
policies: {a: &same {labels: [{key: k, value: v}], annotations: [{key: tags, value: t, onConflict: Append}]}, b: *same}
changes: {metadata: {labels: {k: v}, annotations: {tags: t}}}
then:
- at: reconcile
  policies: {b: *same}
  record: {v: 1, policies: {b: {labels: {k: v}, items: {tags: [t]}}}}
- at: reconcile
  policies: {}
  changes: {metadata: {labels: null, annotations: {tags: null}}}
---
name: our key follows the policy, is repaired, and is theirs once they change it
policies: {p: {labels: [{key: k, value: one}]}}
changes: {metadata: {labels: {k: one}}}
then:
- at: reconcile
  policies: {p: {labels: [{key: k, value: two}]}}
  changes: {metadata: {labels: {k: two}}}
  notes: [p Pending]
- at: reconcile
  edit: {metadata: {labels: {k: null}}}
  changes: {metadata: {labels: {k: two}}}
- at: reconcile
  edit: {metadata: {labels: {k: theirs}}}
  notes: [p ValueKept]
  record: {}
- {at: reconcile, policies: {}, notes: []}
---
name: Retain, Audit, Report and an invalid policy revert nothing
policies: {p: {labels: &labels [{key: k, value: v}]}}
changes: {metadata: {labels: {k: v}}}
then:
- {at: reconcile, policies: {p: {mode: Audit}}, notes: [p Revert]}
- {at: reconcile, policies: {p: {mode: Audit, match: {namespaces: [other]}, labels: *labels}}, notes: [p Revert]}
- {at: reconcile, policies: {p: {reconcile: {pods: Report}}}, notes: [p Revert]}
- {at: reconcile, policies: {}, invalid: [p], notes: []}
- {at: reconcile, invalid: [], unreadable: [PodMutationPolicy], notes: []}
- at: reconcile
  unreadable: []
  policies: {p: {labels: *labels, reconcile: {onRemoval: Retain}}}
  record: {v: 1, policies: {p: {onRemoval: Retain, labels: {k: v}}}}
- {at: reconcile, policies: {p: {match: {namespaces: [other]}, reconcile: {onRemoval: Retain}}}, notes: []}
- {at: reconcile, policies: {}, notes: []}
---
name: a key goes when the policy stops matching
object: {metadata: {labels: {opt: in}}}
policies: {p: {match: {podSelector: {matchLabels: {opt: in}}}, annotations: [{key: k, value: v}]}}
changes: {metadata: {annotations: {k: v}}}
then:
- at: reconcile
  edit: {metadata: {labels: {opt: out}}}
  changes: {metadata: {annotations: {k: null}}}
  notes: ["p Revert remove annotation k"]
  record: {}
---
name: Report says what a running pod lacks, and writes nothing
at: reconcile
policies: {p: {labels: [{key: k, value: v}], reconcile: {pods: Report}}}
notes: ['p Pending labels[k]: set label k to "v"']
record: {}
---
name: no key of the controller's selector is added, changed or removed
object:
  metadata:
    labels: {app: web, locality: x}
    ownerReferences: &owner [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]
objects:
- kind: ReplicaSet
  metadata: {name: web, uid: u1}
  spec: {selector: {matchLabels: {app: web, locality: x}, matchExpressions: [{key: tier, operator: DoesNotExist}]}}
policies:
  p: {labels: [{key: locality, value: "y", onConflict: Overwrite}, {key: tier, value: web}, {key: free, value: v}]}
changes: {metadata: {labels: {free: v}}}
notes: ["p SelectorKey labels[locality]: label locality is in the selector of the pod's ReplicaSet", p SelectorKey, p Changed]
then:
- at: reconcile
  policies: {}
  objects: [{kind: ReplicaSet, metadata: {name: web, uid: u1}, spec: {selector: {matchLabels: {free: v}}}}]
  notes: [p SelectorKey]
# Another object of the same name says nothing about this pod's controller.
- object: {metadata: {ownerReferences: *owner}}
  objects: [{kind: ReplicaSet, metadata: {name: web, uid: u2}, spec: {selector: {}}}]
  policies: {p: {labels: [{key: free, value: v}], annotations: [{key: a, value: b}]}}
  changes: {metadata: {annotations: {a: b}}}
  notes: ['p LookupFailed labels[free]: ReplicaSet "web" was not found', p Changed]
- object: {metadata: {ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: web, controller: true}]}}
  objects: [{kind: ReplicationController, metadata: {name: web}, spec: {selector: {free: x}}}]
  changes: {metadata: {annotations: {a: b}}}
  notes: [p SelectorKey, p Changed]
---
name: under a controller of unknown kind, labels are only added
object:
  metadata:
    labels: {old: theirs}
    ownerReferences: [{apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, name: db, controller: true}]
policies: {p: {labels: [{key: old, value: ours, onConflict: Overwrite}, {key: new, value: ours}]}}
changes: {metadata: {labels: {new: ours}}}
notes: [p UnknownController, p Changed]
then:
- {at: reconcile, policies: {}, notes: [p UnknownController]}
---
name: an empty annotation that we append to is still the pod's own
object: {metadata: {annotations: {tags: ""}}}
policies:
  appends: {annotations: [{key: tags, value: a, onConflict: Append}]}
  more: {annotations: [{key: tags, value: b, onConflict: Append}]}
  untagged: &untagged
    match: {annotationSelector: {matchExpressions: [{key: tags, operator: DoesNotExist}]}}
    labels: [{key: wrong, value: x}]
changes: {metadata: {annotations: {tags: "a,b"}}}
record:
  v: 1
  policies: {appends: {items: {tags: [a]}, replacedByItems: {tags: ""}}, more: {items: {tags: [b]}, replacedByItems: {tags: ""}}}
then:
- {at: reconcile, policies: {untagged: *untagged}, changes: {metadata: {annotations: {tags: ""}}}, record: {}}
