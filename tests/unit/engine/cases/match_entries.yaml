name: anyOf needs one entry to hold, and an entry all of its tests
object: {metadata: {labels: {inject: "true"}}}
objects: [{kind: Namespace, metadata: {name: shop, labels: {env: prod}}}]
explain: true
policies:
  a:
    match:
      anyOf:
      - {namespaceSelector: {matchLabels: {inject: "true"}}}
      - {podSelector: {matchLabels: {inject: "true"}}}
    annotations: [{key: a}]
  b:
    match:
      anyOf:
      - {podSelector: {matchLabels: {inject: "true"}}, images: ["db:*"]}
      - {namespaceSelector: {matchLabels: {env: dev}}}
    annotations: [{key: b}]
  c: {match: {namespaces: [bank], anyOf: [{}]}, annotations: [{key: c}]}
  d: {match: {anyOf: [{namespaces: [bank]}, {excludeNamespaces: [bank]}]}, annotations: [{key: d}]}
  e: {match: {anyOf: [], exclude: []}, annotations: [{key: e}]}
  f: {match: {anyOf: [{podNames: [x]}, {namespaceSelector: {matchLabels: {env: prod}}}]}, annotations: [{key: f}]}
changes: {metadata: {annotations: {a: "", d: "", e: "", f: ""}}}
notes:
- a Changed
- >-
  b NoMatch match.anyOf: no entry holds: [0] images: lists "db:*"; no container has such an image;
  [1] namespaceSelector: wants env In "dev", but it is "prod"
- c NoMatch match.namespaces
- d Changed
- e Changed
- f Changed
---
name: exclude takes a pod out if all the tests of one entry hold
object: {metadata: {labels: {tier: web}}}
explain: true
policies:
  a: {match: {exclude: [{images: ["app:*"], podSelector: {matchLabels: {tier: db}}}]}, annotations: [{key: a}]}
  b:
    match:
      exclude:
      - {namespaces: [bank]}
      - {namespaces: [shop], images: ["app:*"], podSelector: {matchLabels: {tier: web}}}
  c: {match: {exclude: [{}]}}
  d: {match: {anyOf: [{namespaces: [shop]}], exclude: [{workloadKinds: [Pod]}]}}
changes: {metadata: {annotations: {a: ""}}}
notes:
- a Changed
- "b NoMatch match.exclude[1]: takes the pod out by namespaces, podSelector and images"
- "c NoMatch match.exclude[0]: has no test"
- "d NoMatch match.exclude[0]: takes the pod out by workloadKinds"
---
name: a look-up that fails leaves a policy undecided only if the answer depends on it
object: {metadata: {name: solo}}
unreadable: [Namespace]
policies:
  another-holds: {match: {anyOf: [&prod {namespaceSelector: {matchLabels: {env: prod}}}, {podNames: [solo]}]}, annotations: [{key: a}]}
  entry-fails: {match: {exclude: [{<<: *prod, workloadKinds: [Job]}]}, annotations: [{key: b}]}
  excluded: {match: {<<: *prod, exclude: [*prod, {podNames: [solo]}]}}
  none-holds: {match: {<<: *prod, anyOf: [{podNames: [other]}]}}
  open-any: {match: {anyOf: [{podNames: [other]}, *prod]}, annotations: [{key: c}]}
  open-exclude: {match: {exclude: [*prod]}, annotations: [{key: d}]}
  past-percent: {match: {<<: *prod, percent: 34}}
changes: {metadata: {annotations: {a: "", b: ""}}}
notes:
- another-holds Changed
- entry-fails Changed
- 'open-any LookupFailed match.anyOf[1].namespaceSelector: Namespace "shop" could not be read'
- "open-exclude LookupFailed match.exclude[0].namespaceSelector"
then:
- {at: reconcile, unreadable: [], changes: {metadata: {annotations: {d: ""}}}}
- {at: reconcile, unreadable: [Namespace], notes: [open-any LookupFailed, open-exclude LookupFailed]}
---
name: serviceAccounts are globs, and a pod that names none has the default one
explain: true
policies:
  a: {match: {serviceAccounts: ["ci-*"]}, annotations: [{key: a}]}
  b: {match: {serviceAccounts: [default]}, annotations: [{key: b}]}
changes: {metadata: {annotations: {b: ""}}}
notes: ['a NoMatch match.serviceAccounts: lists "ci-*"; the service account is default', b Changed]
then:
- at: reconcile
  object: {spec: {serviceAccountName: ci-build, containers: [{name: app}]}}
  changes: {metadata: {annotations: {a: ""}}}
---
name: a Deployment's pod goes by the Deployment's kind and labels, and follows them
object:
  metadata:
    labels: {team: of-the-pod}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, controller: true}]
objects:
- &set
  kind: ReplicaSet
  metadata:
    name: web-5d4f
    labels: {team: of-the-set}
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, controller: true}]
- {kind: Deployment, metadata: {name: web, uid: u1, labels: {team: shop}}}
explain: true
policies:
  a: {match: {workloadKinds: [Deployment], workloadSelector: {matchLabels: {team: shop}}}, annotations: [{key: a}]}
  b: {match: {workloadKinds: [ReplicaSet]}}
changes: {metadata: {annotations: {a: ""}}}
notes: [a Changed, 'b NoMatch match.workloadKinds: lists "ReplicaSet"; the workload is a Deployment']
then:
- at: reconcile
  objects: [*set, {kind: Deployment, metadata: {name: web, uid: namesake}}]
  notes: ['a LookupFailed match.workloadSelector: Deployment "web" was not found']
- at: reconcile
  objects: [*set, {kind: Deployment, metadata: {name: web, uid: u1, labels: {team: bank}}}]
  changes: {metadata: {annotations: {a: null}}}
---
name: each kind of workload has its own labels, but one that isn't built in has none
policies:
  p: {match: {workloadSelector: {matchLabels: {team: shop}}}, annotations: [{key: a}]}
objects:
- {kind: ReplicaSet, metadata: {name: alone, labels: &team {team: shop}}}
- {kind: ReplicationController, metadata: {name: old, labels: *team, ownerReferences: [{apiVersion: example.com/v1, kind: Config, name: c, controller: true}]}}
- {kind: StatefulSet, metadata: {name: db, labels: *team}}
- {kind: DaemonSet, metadata: {name: agent, labels: *team}}
- {kind: Job, metadata: {name: once, labels: *team}}
- {kind: Job, metadata: {name: nightly-1, ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, controller: true}]}}
- {kind: CronJob, metadata: {name: nightly, labels: *team}}
- {kind: ReplicaSet, metadata: {name: canary-1, labels: *team, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: canary, controller: true}]}}
object: {metadata: {labels: *team}}
changes: &given {metadata: {annotations: {a: ""}}}
then:
- {object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: alone, controller: true}]}}, changes: *given}
- {object: {metadata: {ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: old, controller: true}]}}, changes: *given}
- {object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}}, changes: *given}
- {object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true}]}}, changes: *given}
- {object: {metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: once, controller: true}]}}, changes: *given}
- {object: {metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: nightly-1, controller: true}]}}, changes: *given}
- {object: {metadata: {labels: *team, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: canary-1, controller: true}]}}, notes: []}
- {object: {metadata: {labels: *team, ownerReferences: [{apiVersion: example.com/v1, kind: StatefulSet, name: db, controller: true}]}}, notes: []}
---
name: workloadKinds looks above a controller only if that can change the answer
unreadable: [ReplicaSet, Job]
object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, controller: true}]}}
policies:
  a: {match: {exclude: [{workloadKinds: [DaemonSet]}]}, annotations: [{key: a}]}
  b: {match: {workloadKinds: [Job, CronJob]}, annotations: [{key: b}]}
  c: {match: {workloadKinds: [CronJob]}}
  d: {match: {workloadKinds: [Rollout]}}
changes: {metadata: {annotations: {a: ""}}}
notes: [a Changed, "d LookupFailed match.workloadKinds: ReplicaSet"]
then:
- object: {metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: once, controller: true}]}}
  changes: {metadata: {annotations: {a: "", b: ""}}}
  notes: [a Changed, b Changed, "c LookupFailed match.workloadKinds: Job"]
---
name: a template goes by its own workload, and by the account that its pods will have
object:
  kind: CronJob
  metadata: {name: nightly, labels: {team: shop}}
  spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: ci, containers: [{name: app}]}}}}}
policies:
  a:
    match: {workloadKinds: [CronJob], workloadSelector: {matchLabels: {team: shop}}, serviceAccounts: [ci]}
    annotations: [{key: a, alsoOnTemplatesOf: [CronJob]}]
  b: {match: {exclude: [{workloadKinds: [CronJob]}]}, annotations: [{key: b, alsoOnTemplatesOf: [CronJob]}]}
changes: {spec: {jobTemplate: {spec: {template: {metadata: {annotations: {a: ""}}}}}}}
---
name: a binding gets the same answer from the workload
object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}}
objects:
- {kind: Node, metadata: {name: a, labels: {rack: r1}}}
- {kind: StatefulSet, metadata: {name: db, labels: {team: shop}}}
at: binding
node: a
policies:
  a: {match: {workloadSelector: &team {matchLabels: {team: shop}}}, labelTransfers: [{name: r, sourceKey: rack, targetKey: a}]}
  b: {match: {exclude: [{workloadSelector: *team}]}, labelTransfers: [{name: r, sourceKey: rack, targetKey: b}]}
changes: {metadata: {labels: {a: r1}}}
---
name: a policy that changes what it matches on goes on matching, until somebody else changes that
object: {metadata: {labels: {tier: old}, annotations: {tags: a}}}
policies:
  p:
    match:
      podSelector: {matchLabels: {tier: old}}
      annotationSelector: {matchLabels: {tags: a}}
      workloadSelector: {matchLabels: {tier: old}}
      exclude: [{podSelector: {matchLabels: {tier: new}}}]
    labels: [{key: tier, value: new, onConflict: Overwrite}]
    annotations: [{key: tags, value: b, onConflict: Append}]
    schedulerRules: [{name: s, schedulerName: other, podSelector: {matchLabels: {tier: old}}}]
changes: {metadata: {labels: {tier: new}, annotations: {tags: "a,b"}}, spec: {schedulerName: other}}
then:
- {at: reconcile, notes: []}
- {at: reconcile, edit: {metadata: {labels: {tier: old}}}, changes: {metadata: {labels: {tier: new}}}}
- {at: reconcile, edit: {metadata: {labels: {tier: theirs}}}, changes: {metadata: {annotations: {tags: a}}}}
---
name: two policies that each change what the other matches on don't set each other off
object: {metadata: {labels: {side: left}}}
policies:
  a: {match: {podSelector: {matchLabels: {side: left}}}, labels: [{key: side, value: right, onConflict: Overwrite}]}
  b: {match: {podSelector: {matchLabels: {side: right}}}, labels: [{key: side, value: left, onConflict: Overwrite}]}
changes: {metadata: {labels: {side: right}}}
then:
- {at: reconcile, notes: []}
---
name: safeToEvict may add the annotation whose absence the policy matches on
policies:
  p:
    match: {annotationSelector: {matchExpressions: [{key: cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes, operator: DoesNotExist}]}}
    volumeInjections: [{name: r, volumes: [{name: v, emptyDir: {}}], safeToEvict: true}]
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: v}}
  spec: {volumes: [{name: v, emptyDir: {}}]}
then:
- {at: reconcile, notes: []}
---
name: entries see the image, the volume and the account that the policy has changed
object:
  spec:
    containers: [{name: app, image: nginx}]
    volumes: [{name: host, hostPath: {path: /}}]
policies:
  p:
    match:
      anyOf: [{images: [nginx], volumeTypes: [hostPath], serviceAccounts: [default]}]
      exclude: [{images: ["m.example/*"]}, {serviceAccounts: [runner]}]
    imageRewrites: [{name: hub, from: docker.io, to: m.example/hub}]
    removals: [{name: host, volumeSelector: {types: [hostPath]}}]
    overlays: [{name: account, onConflict: Overwrite, pod: {serviceAccountName: runner}}]
    annotations: [{key: a}]
changes:
  metadata: {annotations: {a: ""}}
  spec: {containers: [{name: app, image: m.example/hub/library/nginx}], volumes: null, serviceAccountName: runner}
then:
- {at: reconcile, notes: []}
