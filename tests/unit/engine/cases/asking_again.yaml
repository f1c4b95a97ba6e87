name: a removal leaves what its policy computed from the value that it removed
object: {spec: {containers: [{name: app, args: [--debug, --port=1]}], tolerations: [{key: own}]}}
policies:
  p:
    removals: [{name: r, containerFields: [args], podFields: [tolerations]}]
    overlays:
    - name: r
      pod: {tolerations: [{key: ours}]}
      container: {args: {$cel: 'object.spec.containers[0].args.filter(a, a != "--debug")'}}
changes: {spec: {containers: [{name: app, args: [--port=1]}], tolerations: [{key: ours}]}}
then:
- {notes: []}
- {at: reconcile, notes: []}
---
name: a condition that held goes on holding when what it read is lost, also for a later container
object: {spec: {containers: [{name: app, args: [own]}]}}
policies:
  p:
    removals: [{name: r, containerFields: [args]}]
    overlays: [{name: r, when: '"own" in object.spec.containers[0].args', container: {args: [ours]}}]
changes: {spec: {containers: [&app {name: app, args: [ours]}]}}
then:
- {edit: {spec: {containers: [*app, {name: late}]}}, changes: {spec: {containers: [*app, {name: late, args: [ours]}]}}}
- {at: reconcile, notes: []}
---
name: a policy that matched by a lost value still gets its turn at binding
object: {spec: {containers: [{name: app, env: [{name: O, value: own}]}]}}
objects: [{kind: Node, metadata: {name: a, labels: {zone: z}}}]
policies:
  a: {overlays: [{name: r, onConflict: Append, container: {env: [{name: O, value: ours}]}}]}
  b: {match: {when: 'object.spec.containers[0].env[0].value == "own"'}, labelTransfers: [{name: t, sourceKey: zone}]}
changes: {spec: {containers: [{name: app, env: [{name: O, value: own ours}]}]}}
then:
- {at: reconcile, notes: [], counts: [a changed]}
- {at: binding, node: a, changes: {metadata: {labels: {zone: z}}}}
---
name: what a removal took before any expression read it is unknown, and not absent
object: {spec: {containers: [{name: app, resources: {limits: {cpu: "1", memory: 1Gi}}}], tolerations: [{key: a}, {key: b}]}}
policies: {p: &p {removals: [{name: r, containerFields: [resources.limits.cpu], podFields: ["tolerations[a]"]}]}}
changes: {spec: {containers: [{name: app, resources: {limits: {memory: 1Gi}}}], tolerations: [{key: b}]}}
then:
- at: reconcile
  policies:
    p:
      <<: *p
      match: {when: "object.spec.containers.exists(c, has(c.resources.limits.cpu))"}
      labels:
      - {key: tolerations, valueExpression: string(size(object.spec.tolerations))}
      - {key: memory, valueExpression: "object.spec.containers[0].resources.limits.memory"}
  changes: {metadata: {labels: {memory: 1Gi}}}
  notes: ["p Pending labels[memory]"]
---
name: old values alone, or a rule of another namespace, hide nothing from a removal
object:
  metadata: {annotations: {podmutator.dev/applied: '{"v":1,"had":{"spec":{"volumes":[]}}}'}}
  spec: {containers: [{name: app}], volumes: [{name: h, hostPath: {path: /}}]}
policies:
  p: {removals: [{name: r, when: 'object.spec.?volumes.orValue([]).exists(v, has(v.hostPath))', volumeSelector: {types: [hostPath]}}]}
changes: {spec: {volumes: null}}
then:
- object: &claims
    metadata: {annotations: {podmutator.dev/applied: '{"v":1,"policies":{"a":{"rules":{"overlays[r]":"0"},"gave":{"overlays[r]":{"spec":{"hostPID":"added"}}}}}}'}}
    spec: {containers: [{name: app}], hostPID: true}
  policies:
    a: {match: {namespaces: [other]}, overlays: [{name: r, pod: {hostPID: true}}]}
    p: &p {removals: [{name: r, when: has(object.spec.hostPID), podFields: [hostPID]}]}
  changes: {spec: {hostPID: null}}
- object: *claims
  policies: {a: {match: {podNames: [other]}, overlays: [{name: r, pod: {hostPID: {$cel: "false"}}}]}, p: *p}
  changes: {spec: {hostPID: null}}
---
name: a value from request is applied again in a sidecar, a volume, and beside a lost value
user: first
object: {spec: {containers: [{name: app, args: [a]}]}}
policies:
  p:
    annotations: [{key: by, onConflict: Overwrite, valueExpression: 'request.userInfo.username + object.spec.containers[0].args[0]'}]
    volumeInjections: [{name: r, volumes: [{name: v, hostPath: {path: {$cel: '"/" + request.userInfo.username'}}}]}]
    overlays:
    - {name: side, pod: {containers: [{name: side, image: s, env: [{name: BY, value: {$cel: request.userInfo.username}}]}]}}
    - {name: args, onConflict: Append, containerSelector: {names: [app]}, container: {args: [b]}}
changes:
  metadata: {annotations: {by: firsta}}
  spec:
    containers: [&app {name: app, args: [a, b]}, {name: side, image: s, env: [{name: BY, value: first}]}]
    volumes: [{name: v, hostPath: {path: /first}}]
then:
- user: second
  changes:
    metadata: {annotations: {by: seconda}}
    spec:
      containers: [*app, {name: side, image: s, env: [{name: BY, value: second}]}]
      volumes: [{name: v, hostPath: {path: /second}}]
- {at: reconcile, notes: []}
---
name: a rule that read request and changed nothing still outranks in a running pod
policies:
  p: {removals: [{name: r, when: request.userInfo.username == "someone", podFields: [hostname]}]}
  q: {overlays: [{name: r, pod: {hostname: h}}]}
notes: [q Outranked]
then:
- {at: reconcile, notes: [q Outranked], counts: []}
- {object: {}, user: other, changes: {spec: {hostname: h}}}
- {at: reconcile, notes: [], counts: [q changed]}
---
name: a renamed policy keeps what its predecessor took from request
policies: {old: &spec {labels: [{key: by, valueExpression: request.userInfo.username}]}}
changes: {metadata: {labels: {by: someone}}}
then:
- {at: reconcile, policies: {new: *spec}, notes: [], record: {v: 1, policies: {new: {labels: {by: someone}}}}}
---
name: whether a computed value or its fallback won isn't asked again
objects: &without [{kind: Namespace, metadata: {name: shop}}]
policies:
  a: {overlays: [{name: r, pod: {hostname: {$cel: namespaceObject.metadata.annotations.?host}}}]}
  b: {overlays: [{name: r, pod: {hostname: fallback}}]}
changes: {spec: {hostname: fallback}}
then:
- {at: reconcile, objects: [{kind: Namespace, metadata: {name: shop, annotations: {host: own}}}], notes: [], counts: [b changed]}
- {object: {}, changes: {spec: {hostname: own}}, notes: [a Changed, b Outranked]}
- {at: reconcile, notes: [b Outranked], counts: [a changed]}
- {at: reconcile, objects: *without, notes: [], counts: [a changed]}
---
name: going back to a rule that fails for the pod rolls it back, and so does removing one under a match that fails
object: {metadata: {labels: {t: x}}}
policies: {p: {match: &match {when: 'object.metadata.labels.t == "x"'}, overlays: [{name: r, pod: {hostname: {$cel: 'object.metadata.labels.?u.orValue("bad")'}}}]}}
changes: {spec: {hostname: bad}}
then:
- at: reconcile
  policies: {p: {match: *match, overlays: [{name: r, pod: {hostname: {$cel: object.metadata.labels.u}}}]}}
  notes: [p ExpressionFailed, p NeedsRecreation, p Leftover]
- {at: reconcile, edit: {metadata: {labels: null}}, policies: {p: {match: *match}}, notes: [p ExpressionFailed, p Leftover]}
---
name: a StatefulSet's pod has its name
object: {metadata: {name: db-0, generateName: db-, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}}
policies: {p: {annotations: [{key: ordinal, valueExpression: 'object.metadata.name.find("[0-9]+$")'}]}}
changes: {metadata: {annotations: {ordinal: "0"}}}
then:
- {at: reconcile, notes: []}
---
name: a rule that is listed though it changed nothing has no claim to the pod's own volume
object: {spec: {containers: [{name: app, image: app}], volumes: [{name: cache, emptyDir: {medium: Memory}}]}}
policies:
  p:
    labels: [{key: a, value: b}]
    volumeInjections:
    - name: r
      containerSelector: {when: container.name == "late"}
      volumes: [{name: cache, emptyDir: {}}]
      volumeMounts: [{name: cache, mountPath: /cache}]
      safeToEvict: true
changes: {metadata: {labels: {a: b}}}
then:
- {at: reconcile, notes: []}
- {edit: {spec: {containers: [{name: app, image: app}, {name: late, image: late}]}}, notes: [p NameTaken]}
