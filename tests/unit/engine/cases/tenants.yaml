name: a tenant's policy reaches only its own namespace, and is recorded and skipped by its whole name
object: {metadata: {annotations: {podmutator.dev/skip: "shop/skipped, kept"}}}
policies:
  shop/kept: {match: {allowOptOut: true}, labels: [{key: a, value: "1"}]}
  shop/skipped: {match: {allowOptOut: true}, labels: [{key: b, value: "1"}]}
  bank/kept: {labels: [{key: c, value: "1"}]}
changes: {metadata: {labels: {a: "1"}}}
record: {v: 1, policies: {shop/kept: {labels: {a: "1"}}}}
---
name: of three policies with one name, only the deleted one's keys revert
object: {}
policies:
  defaults: &cluster {labels: [{key: a, value: "1"}]}
  shop/defaults: {labels: [{key: b, value: "1"}]}
  bank/defaults: &bank {labels: [{key: b, value: "1"}]}
changes: {metadata: {labels: {a: "1", b: "1"}}}
then:
- at: reconcile
  policies: {defaults: *cluster, bank/defaults: *bank}
  changes: {metadata: {labels: {b: null}}}
  notes: ["shop/defaults Revert"]
---
name: a record that names another namespace's policy learns nothing of it, and counts for nothing
object:
  metadata:
    labels: {a: "1", b: "1"}
    annotations:
      podmutator.dev/applied: '{"v":1,"policies":{"bank/gone":{"labels":{"a":"1"},"rules":{"overlays[x]":"0"}},"bank/there":{"labels":{"b":"1"}}}}'
policies: {bank/there: {labels: [{key: c}]}}
at: reconcile
notes: []
---
name: the cluster wins labels and annotations whatever the priority, and its lists aren't joined
object: {}
policies:
  z: {priority: -9, labels: [{key: a, value: cluster}], annotations: [{key: set, value: x}, {key: list, value: x, onConflict: Append}]}
  shop/a:
    priority: 2147483647
    labels: [{key: a, value: tenant, onConflict: Overwrite}]
    annotations: [{key: set, value: t, onConflict: Append}, {key: list, value: t, onConflict: Append}]
changes: {metadata: {labels: {a: cluster}, annotations: {set: x, list: x}}}
notes:
- z Changed
- z Changed
- z Changed
- "shop/a Outranked labels[a]: label a goes to policy z"
- "shop/a Outranked annotations[set]: annotation set goes to policy z"
- "shop/a Outranked annotations[list]: annotation list goes to policy z"
---
name: a cluster policy that comes later takes a tenant's keys, and keeps them while it is invalid
object: {}
policies: {shop/t: &tenant {labels: [{key: a, value: tenant, onConflict: Overwrite}], annotations: [{key: b, value: t, onConflict: Append}]}}
changes: {metadata: {labels: {a: tenant}, annotations: {b: t}}}
then:
- at: reconcile
  policies: {shop/t: *tenant, c: {labels: [{key: a, value: cluster}], annotations: [{key: b, value: c}]}}
  changes: {metadata: {labels: {a: cluster}, annotations: {b: c}}}
  notes: [c Pending, c Pending, shop/t Revert, shop/t Outranked, shop/t Outranked]
- {at: reconcile, policies: {shop/t: *tenant}, invalid: [c], notes: [shop/t Outranked, shop/t Outranked]}
- at: reconcile
  invalid: []
  changes: {metadata: {labels: {a: tenant}, annotations: {b: t}}}
---
name: a cluster rule that found its key in the pod keeps it from a tenant when it can't be evaluated again
object:
  metadata: {namespace: team, labels: {by: someone}, annotations: {list: own}}
  spec: {containers: [{name: app, image: app, args: [--own]}]}
policies:
  c:
    labels: [{key: by, valueExpression: request.userInfo.username, onConflict: Overwrite}]
    annotations: [{key: list, value: own, when: 'object.spec.containers[0].args == ["--own"]'}]
    overlays: [{name: o, onConflict: Overwrite, container: {args: [--given]}}]
  team/t:
    labels: [{key: by, value: another, onConflict: Overwrite}]
    annotations: [{key: list, value: item, onConflict: Append}]
changes: {spec: {containers: [{name: app, image: app, args: [--given]}]}}
notes: [c Changed, "team/t Outranked labels[by]: label by goes to policy c", "team/t Outranked annotations[list]: annotation list goes to policy c"]
then:
- at: reconcile
  notes: ["team/t Outranked labels[by]: label by goes to policy c", "team/t Outranked annotations[list]: annotation list goes to policy c"]
---
name: so does a transfer from a bare pod's label that has been overwritten since
object: {metadata: {labels: {tier: own}, annotations: {tier: kept}}}
policies:
  c:
    labels: [{key: tier, value: c, onConflict: Overwrite}]
    labelTransfers: [{name: r, source: Workload, sourceKey: tier, targetKey: tier, targetType: Annotation}]
  shop/t: {annotations: [{key: tier, value: t, onConflict: Overwrite}]}
changes: {metadata: {labels: {tier: c}}}
notes: [c ValueKept, c Changed, shop/t Outranked]
---
name: such a rule takes no key that a tenant got, that the pod lacks, or that a tenant leaves to the pod
object: {metadata: {namespace: team, labels: {got: own, left: own}}}
policies:
  c: &for-root
    labels:
    - {key: got, value: c, when: request.userInfo.username == "root"}
    - {key: left, value: c, when: request.userInfo.username == "root"}
    - {key: lacked, value: c, when: request.userInfo.username == "root"}
  team/t: {labels: [{key: got, value: t, onConflict: Overwrite}, {key: left, value: t}]}
changes: {metadata: {labels: {got: t}}}
notes: [team/t Changed, team/t ValueKept]
then:
- at: reconcile
  edit: {metadata: {labels: {got: drifted}}}
  policies:
    c: *for-root
    team/t: {labels: [{key: got, value: t, onConflict: Overwrite}, {key: left, value: t}, {key: lacked, value: t}]}
  changes: {metadata: {labels: {got: t, lacked: t}}}
  notes: [team/t Pending, team/t ValueKept, team/t Pending]
---
name: a tenant's label doesn't change which of the cluster's policies match
object: {metadata: {labels: {tier: web}}}
policies:
  for-web: {match: {podSelector: {matchLabels: {tier: web}}}, labels: [{key: web, value: "1"}]}
  for-db: {match: {podSelector: {matchLabels: {tier: db}}}, labels: [{key: db, value: "1"}]}
  shop/t: {labels: [{key: tier, value: db, onConflict: Overwrite}]}
changes: {metadata: {labels: {tier: db, web: "1"}}}
then:
- {at: reconcile, notes: []}
---
name: a tenant can't overwrite, join or remove what the cluster set, nor add what it removes
object: {}
policies:
  c:
    removals: [{name: r, containerFields: ["env[DEBUG]"]}]
    overlays:
    - name: o
      pod: {securityContext: {runAsUser: 5}}
      container: {env: &given [{name: A, value: c}, {name: B, value: c}, {name: C, value: c}, {name: D, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]}
  shop/t:
    removals: [{name: r, containerFields: ["env[C]"]}]
    overlays:
    - {name: over, onConflict: Overwrite, container: {env: [{name: A, value: t}, {name: DEBUG, value: t}], securityContext: {runAsUser: 6}}}
    - {name: join, onConflict: Append, container: {env: [{name: B, value: t}, {name: D, value: t}]}}
changes: {spec: {securityContext: {runAsUser: 5}, containers: [{name: app, image: "app:1", env: *given}]}}
notes:
- c Changed overlays[o]
- "shop/t Outranked removals[r]: spec.containers[app].env[C] goes to policy c"
- "shop/t Outranked overlays[over]: spec.containers[app].env[A] goes to policy c"
- "shop/t Outranked overlays[over]: spec.containers[app].env[DEBUG] goes to policy c"
- "shop/t Outranked overlays[over]: spec.securityContext.runAsUser goes to policy c"
- "shop/t Outranked overlays[join]: spec.containers[app].env[B] goes to policy c"
- "shop/t Outranked overlays[join]: spec.containers[app].env[D] goes to policy c"
---
name: the cluster's rules apply to a tenant's sidecar, but a tenant's leave the cluster's alone
object: {}
policies:
  c: {overlays: [{name: agent, pod: {containers: [{name: agent, image: "agent:1"}]}, container: {env: [&c {name: C, value: c}]}}]}
  shop/t:
    overlays:
    - {name: side, pod: {containers: [{name: side, image: "side:1"}]}, container: {env: [&t {name: T, value: t}]}}
    - {name: aimed, containerSelector: {names: [agent]}, container: {command: [sleep]}}
changes:
  spec:
    containers:
    - {name: app, image: "app:1", env: [*c, *t]}
    - {name: agent, image: "agent:1", env: [*c]}
    - {name: side, image: "side:1", env: [*c, *t]}
notes: [c Changed, "shop/t Changed overlays[side]", "shop/t Outranked overlays[aimed]: spec.containers[agent].command goes to policy c"]
then:
- {at: reconcile, defaulted: true, notes: ["shop/t Outranked overlays[aimed]"]}
---
name: a tenant that takes a cluster rule's volume name or mount path is skipped, and the rest of it applies
object: {}
policies:
  c: &cache {volumeInjections: [{name: cache, volumes: [&volume {name: cache, emptyDir: {}}], volumeMounts: [&mount {name: cache, mountPath: /cache}]}]}
  shop/t: &taker
    volumeInjections: [{name: name, volumes: [{name: cache, configMap: {name: x}}], volumeMounts: [{name: cache, mountPath: /x}]}]
    overlays:
    - {name: path, pod: {volumes: [{name: own, emptyDir: {}}], containers: [{name: side, image: "side:1", volumeMounts: [{name: own, mountPath: /cache}]}]}}
    - {name: fine, container: {env: [&t {name: T, value: t}]}}
changes: {spec: {volumes: [*volume], containers: [{name: app, image: "app:1", volumeMounts: [*mount], env: [*t]}]}}
notes:
- c Changed
- "shop/t Outranked overlays[path]: it would keep policy c from"
- "shop/t Outranked volumeInjections[name]: volume cache goes to policy c"
- shop/t Changed overlays[fine]
then:
- {at: reconcile, defaulted: true, notes: ["shop/t Outranked overlays[path]", "shop/t Outranked volumeInjections[name]"]}
# The other way round, the cluster's policy makes the pod stale, and is never said to be skipped.
- object: {}
  policies: {shop/t: &path {overlays: [{name: path, pod: {volumes: [{name: own, emptyDir: {}}], containers: [&side {name: side, image: "side:1", volumeMounts: [{name: own, mountPath: /cache}]}]}}]}}
  changes: {spec: {volumes: [{name: own, emptyDir: {}}], containers: [{name: app, image: "app:1"}, *side]}}
- at: reconcile
  defaulted: true
  policies: {shop/t: *path, c: *cache}
  notes: [c NeedsRecreation, shop/t Outranked, shop/t Leftover]
# Nor while it audits, though it then bars nothing.
- object: {}
  policies: {shop/t: *path, c: {mode: Audit, volumeInjections: [{name: cache, volumes: [*volume], volumeMounts: [*mount]}]}}
  changes: {spec: {volumes: [{name: own, emptyDir: {}}], containers: [{name: app, image: "app:1"}, *side]}}
  notes: [c Changed, shop/t Changed]
---
name: a tenant's rewrite takes only what none of the cluster's fits, and those apply to its result
object: {spec: {containers: [{name: a, image: "nginx:1"}, {name: b, image: "quay.io/b:1"}, {name: c, image: "m.example/hub/c:1"}, {name: d, image: "gcr.io/d:1"}]}}
policies:
  c: &mirror {imageRewrites: [{name: hub, from: docker.io, to: m.example/hub}]}
  shop/t:
    imageRewrites:
    - {name: quay, from: quay.io, to: docker.io/copy}
    - {name: rest, from: "*", to: t.example}
changes: {spec: {containers: [{name: a, image: "m.example/hub/library/nginx:1"}, {name: b, image: "m.example/hub/copy/b:1"}, {name: c, image: "m.example/hub/c:1"}, {name: d, image: "t.example/gcr.io/d:1"}]}}
notes: [c Changed, "shop/t Changed imageRewrites[quay]", "shop/t Outranked imageRewrites[rest]: spec.containers[a].image goes to policy c", "shop/t Changed imageRewrites[rest]"]
then:
- {at: reconcile, defaulted: true, notes: ["shop/t Outranked imageRewrites[rest]"], counts: [c changed, shop/t changed]}
- {at: reconcile, policies: {c: *mirror}, notes: ["shop/t Leftover imageRewrites[quay]", "shop/t Leftover imageRewrites[rest]"]}
---
name: the cluster's rewrite selects by the tenant's result at a second admission too, and by the tag that the pod has
object: {spec: {containers: [{name: app, image: "app:1"}]}}
policies:
  c: {imageRewrites: [{name: r, from: quay.io, to: m.example, containerSelector: {images: ["app:*", "*:2"]}}]}
  shop/t: {imageRewrites: [{name: r, from: docker.io, to: quay.io}]}
changes: {spec: {containers: [{name: app, image: "quay.io/library/app:1"}]}}
then:
- {at: reconcile, defaulted: true, notes: []}
- object:
    metadata:
      annotations:
        podmutator.dev/applied: >-
          {"v":1,"policies":{"shop/t":{"rules":{"imageRewrites[r]":"000000000000","ownContainers[app]":"web:1"}}}}
    spec: {containers: [{name: app, image: "quay.io/library/web:2"}]}
  changes: {spec: {containers: [{name: app, image: "m.example/library/web:2"}]}}
---
name: a tenant can't shield an image from the cluster's rewrite, by its own `to` or by another image
object: {}
policies:
  c: {imageRewrites: [{name: hub, from: docker.io, to: m.example/hub}]}
  shop/t:
    overlays: [{name: swap, onConflict: Overwrite, container: {image: "t.example/app:1"}}]
    imageRewrites: [{name: shield, from: quay.io, to: docker.io/library}]
changes: {spec: {containers: [{name: app, image: "m.example/hub/library/app:1"}]}}
notes: [c Changed, "shop/t Outranked overlays[swap]: spec.containers[app].image goes to policy c"]
then:
- {at: reconcile, defaulted: true, notes: ["shop/t Outranked overlays[swap]"]}
---
name: a tenant's host path doesn't get past a removal that matches on the author's volumes
object: {}
policies:
  c: {match: {volumeTypes: [hostPath]}, removals: [{name: r, volumeSelector: {types: [hostPath]}}]}
  shop/t: {volumeInjections: [{name: root, volumes: [{name: root, hostPath: {path: /}}]}]}
notes: ["shop/t Outranked volumeInjections[root]: policy c wouldn't leave its result"]
then:
- {at: reconcile, defaulted: true, notes: [shop/t Outranked]}
# Nor does the tenant's rule vouch for one that the author wrote.
- object:
    metadata:
      annotations:
        podmutator.dev/applied: '{"v":1,"policies":{"shop/t":{"rules":{"addedVolumes":"root","volumeInjections[root]":"0"}}}}'
    spec: {containers: [{name: app, image: "app:1"}], volumes: [{name: root, hostPath: {path: /, type: ""}}]}
  changes: {spec: {volumes: null}}
  notes: [c Changed, shop/t Outranked]
---
name: nor does a privilege get past a removal with a condition
object: {}
policies:
  c:
    removals:
    - name: r
      when: object.spec.containers.exists(c, c.?securityContext.?privileged.orValue(false))
      containerFields: [securityContext.privileged]
  shop/t: {overlays: [{name: o, container: {securityContext: {privileged: true}}}]}
notes: ["shop/t Outranked overlays[o]: policy c wouldn't leave its result"]
---
name: a tenant's join doesn't excuse the author's value from the cluster's Overwrite
object: {spec: {containers: [{name: app, image: "app:1", env: [{name: OPTS, value: safe -unsafe}]}]}}
policies:
  c: {overlays: [{name: o, onConflict: Overwrite, container: {env: [{name: OPTS, value: safe}]}}]}
  shop/t: {overlays: [{name: o, onConflict: Append, container: {env: [{name: OPTS, value: -unsafe}]}}]}
changes: {spec: {containers: [{name: app, image: "app:1", env: [{name: OPTS, value: safe}]}]}}
notes: [c Changed, shop/t Outranked]
---
name: a tenant sees only the listed labels of the node, by a transfer, a selector or an expression
object: {spec: {nodeName: one, containers: [{name: app, image: "app:1"}]}}
objects:
- {kind: Node, metadata: {name: one, labels: {topology.kubernetes.io/zone: z, secret: s}, annotations: {note: s}}}
policies:
  c: {annotations: [{key: theirs, valueExpression: 'node.labels.secret + node.annotations.note'}]}
  shop/t:
    labelTransfers:
    - {name: zone, sourceKey: topology.kubernetes.io/zone, targetKey: zone}
    - {name: secret, sourceKey: "sec*"}
    - {name: note, sourceType: Annotation, sourceKey: note}
    - {name: probe, sourceKey: topology.kubernetes.io/zone, targetKey: probe, sourceSelector: {matchLabels: {secret: s}}}
    annotations: [{key: seen, valueExpression: 'node.name + ":" + (node.labels.map(k, k) + node.annotations.map(k, k)).join(",")'}]
    # Whether it is skipped would tell what the label is.
    overlays: [{name: guess, pod: {nodeSelector: {secret: wrong}}}]
changes:
  metadata: {labels: {zone: z}, annotations: {theirs: ss, seen: "one:topology.kubernetes.io/zone"}}
  spec: {nodeSelector: {secret: wrong}}
---
name: nor does a cluster rule that runs again try a tenant's guess at a label
object: {spec: {nodeName: one, containers: [{name: app, image: "app:1"}]}}
objects: [{kind: Node, metadata: {name: one, labels: {secret: s}}}]
policies:
  c: {overlays: [{name: cap, volume: {emptyDir: {sizeLimit: 1Gi}}, volumeSelector: {types: [emptyDir]}}]}
  shop/t: {overlays: [{name: guess, pod: {nodeSelector: {secret: wrong}, volumes: [{name: v, emptyDir: {}}]}}]}
changes: {spec: {nodeSelector: {secret: wrong}, volumes: [{name: v, emptyDir: {sizeLimit: 1Gi}}]}}
notes: [c Changed, shop/t Changed]
---
name: a tenant's defaults and mounts lose nothing to what the cluster's sidecar has for itself
object: {}
policies:
  c:
    overlays:
    - name: agent
      pod:
        volumes: [&theirs {name: theirs, emptyDir: {}}]
        containers: [&agent {name: agent, image: "agent:1", workingDir: /agent, volumeMounts: [{name: theirs, mountPath: /tmp}]}]
  shop/t:
    volumeInjections: [{name: tmp, volumes: [&ours {name: tmp, emptyDir: {}}], volumeMounts: [&tmp {name: tmp, mountPath: /tmp}]}]
    overlays: [{name: default, container: {workingDir: /app}}]
changes: {spec: {volumes: [*theirs, *ours], containers: [{name: app, image: "app:1", workingDir: /app, volumeMounts: [*tmp]}, *agent]}}
notes: [c Changed, shop/t Changed, shop/t Changed]
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: a cluster rule that loses a place to another of the cluster's still loses none to a tenant
object: {}
policies:
  a: {overlays: [{name: o, pod: {initContainers: [&theirs {name: theirs, image: "a:1"}]}}]}
  c: {removals: [{name: r, podFields: [initContainers]}]}
  shop/t: {overlays: [{name: o, pod: {initContainers: [{name: ours, image: "t:1"}]}}]}
changes: {spec: {initContainers: [*theirs]}}
notes: [a Changed, "c Outranked removals[r]: spec.initContainers[theirs]", shop/t Outranked]
---
name: a tenant answers for the QoS class that it lowers
object: {spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: "1"}, requests: {cpu: "1"}}}]}}
policies:
  c: {overlays: [{name: o, pod: {initContainers: [&setup {name: setup, image: "a:1"}]}}]}
  shop/t: {removals: [{name: r, containerFields: [resources]}]}
changes: {spec: {initContainers: [*setup], containers: [{name: app, image: "app:1"}]}}
notes: [c Changed, shop/t Changed, shop/t QoSChanged]
---
name: a condition that holds only by a tenant's change leaves no mark at a second admission
object: {}
policies:
  c: {removals: [{name: r, when: has(object.spec.nodeSelector), podFields: [dnsConfig]}]}
  shop/t: {overlays: [{name: o, pod: {nodeSelector: {disk: a}}}]}
changes: {spec: {nodeSelector: {disk: a}}}
---
name: an Audit policy of the cluster's reports no loss to a tenant at a second admission either
object: {}
policies:
  c: {mode: Audit, overlays: [{name: o, pod: {containers: [{name: proxy, image: "c:1"}]}}]}
  shop/t: {overlays: [{name: o, pod: {containers: [&proxy {name: proxy, image: "t:1"}]}}]}
changes: {spec: {containers: [{name: app, image: "app:1"}, *proxy]}}
notes: [c Changed, shop/t Changed]
then:
- {defaulted: true, notes: [c Changed]}
---
name: a pod is up to date with a tenant's Overwrite that another of its rules has joined to
object: {}
policies:
  c: {overlays: [{name: o, pod: {containers: [&side {name: side, image: "c:1", args: [--b]}]}}]}
  shop/t:
    overlays:
    - {name: over, onConflict: Overwrite, container: {args: [--b], resources: {limits: {cpu: "1"}}}}
    - {name: join, onConflict: Prepend, container: {args: [--a]}}
changes: {spec: {containers: [{name: app, image: "app:1", args: [--a, --b], resources: {limits: {cpu: "1"}}}, *side]}}
notes: [c Changed, shop/t Changed, shop/t Outranked, shop/t Changed]
then:
- {at: reconcile, defaulted: true, notes: [shop/t Outranked]}
---
name: a rule that gave way stays out when the pod no longer shows why, until a policy changes
object: {}
policies:
  c: {imageRewrites: [{name: hub, from: docker.io, to: m.example, containerSelector: {when: "!has(container.workingDir)"}}]}
  shop/t: &dir {overlays: [{name: o, container: {workingDir: /a}}]}
changes: {spec: {containers: [{name: app, image: "m.example/library/app:1"}]}}
notes: [c Changed, "shop/t Outranked overlays[o]: spec.containers[app].image goes to policy c"]
then:
- {at: reconcile, defaulted: true, notes: ["shop/t Outranked overlays[o]: spec.containers[app].image goes to policy c"], counts: [c changed]}
- {at: reconcile, policies: {shop/t: *dir, c: {imageRewrites: [{name: hub, from: docker.io, to: m.example}]}}, notes: [shop/t NeedsRecreation]}
---
name: nor is a rewrite that was let in said to have given way at a second admission
object: {spec: {containers: [{name: app, image: "app:1", workingDir: /own}]}}
policies:
  a: {overlays: [{name: o, containerSelector: {images: ["app:*"]}, container: {env: [&first {name: A, value: a}]}}]}
  b: {overlays: [{name: o, container: {env: [{name: A, value: b}]}}]}
  shop/t: {imageRewrites: [{name: all, from: docker.io, to: t.example}]}
changes: {spec: {containers: [{name: app, image: "t.example/library/app:1", workingDir: /own, env: [*first]}]}}
notes: [a Changed, b Outranked, shop/t Changed]
---
name: what a deleted or audited policy of the cluster's once gave is the pod's own to a tenant
object: {}
policies: {old: {overlays: &utc [{name: o, container: {env: [{name: TZ, value: UTC}]}}]}}
changes: &in-utc {spec: {containers: [{name: app, image: "app:1", env: [{name: TZ, value: UTC}]}]}}
then:
- policies: {shop/t: &paris {overlays: [{name: o, onConflict: Overwrite, container: {env: [{name: TZ, value: Paris}]}}]}}
  changes: &in-paris {spec: {containers: [{name: app, image: "app:1", env: [{name: TZ, value: Paris}]}]}}
- {object: {}, policies: {old: {overlays: *utc}}, changes: *in-utc}
- {policies: {old: {mode: Audit, overlays: *utc}, shop/t: *paris}, changes: *in-paris}
---
name: a tenant's rewrite doesn't make the image that a cluster overlay gave look stale
object: {spec: {containers: [{name: app, image: "n.example/app:1"}]}}
policies:
  c: {overlays: [{name: o, onConflict: Overwrite, container: {image: "quay.io/app:2"}}]}
  shop/t: {imageRewrites: [{name: r, from: n.example, to: quay.io}]}
changes: {spec: {containers: [{name: app, image: "quay.io/app:2"}]}}
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: a bare pod keeps the cluster's copy of a label that a tenant overwrites, under an appended item
object: {metadata: {labels: {tier: a}}}
policies:
  c:
    labelTransfers: [{name: copy, source: Workload, sourceKey: tier, targetType: Annotation}]
    annotations: [{key: tier, value: more, onConflict: Append}]
  shop/t: {labels: [{key: tier, value: b, onConflict: Overwrite}]}
changes: {metadata: {labels: {tier: b}, annotations: {tier: "a,more"}}}
then:
- {at: reconcile, notes: []}
---
name: a tenant may use the path of a mount that the cluster removed, but not bring that mount back
object: {spec: {volumes: [{name: data, hostPath: {path: /}}], containers: [{name: app, image: "app:1", volumeMounts: [{name: data, mountPath: /a}, {name: data, mountPath: /b}]}]}}
policies:
  c:
    removals: [{name: r, volumeSelector: {types: [hostPath]}}]
    volumeInjections: [{name: v, volumes: [&data {name: data, emptyDir: {}}]}]
  shop/t:
    volumeInjections:
    - {name: back, volumes: [*data], volumeMounts: [{name: data, mountPath: /a}]}
    - {name: other, volumes: [&own {name: own, emptyDir: {}}], volumeMounts: [&mount {name: own, mountPath: /b}]}
changes: {spec: {volumes: [*data, *own], containers: [{name: app, image: "app:1", volumeMounts: [*mount]}]}}
notes: [c Changed, c Changed, "shop/t Outranked volumeInjections[back]", "shop/t Changed volumeInjections[other]"]
---
name: a tenant's work has a budget apart from the cluster's
object: {}
policies:
  c: {labels: [{key: a, valueExpression: 'string(lists.range(3000).map(i, i * 2).size())'}]}
  shop/t:
    match: {when: &endless 'lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, true)))'}
    labels: [{key: b}]
  shop/u: {match: {when: *endless}, labels: [{key: b}]}
changes: {metadata: {labels: {a: "3000"}}}
notes: [c Changed, shop/t ExpressionFailed, shop/u ExpressionFailed]
---
name: a tenant's rewrite leaves debug containers out
object: {}
policies: {shop/t: {imageRewrites: [{name: all, from: docker.io, to: t.example}]}}
changes: {spec: {containers: [{name: app, image: "t.example/library/app:1"}]}}
then:
- {at: debug, edit: {spec: {ephemeralContainers: [{name: debug, image: busybox}]}}, notes: []}
