name: a request is doubled once, through admissions and for the pod's life
object: {spec: {containers: [{name: app, resources: {requests: {cpu: 100m}}}]}}
policies: &policies
  p:
    overlays:
    - &double
      name: r
      onConflict: Overwrite
      container: {resources: {requests: {cpu: {$cel: "quantity(container.resources.requests.cpu).add(quantity(container.resources.requests.cpu))"}}}}
changes: {spec: {containers: [&app {name: app, resources: {requests: {cpu: 200m}}}]}}
then:
- {at: reconcile, notes: [], counts: [p changed]}
- edit: {spec: {containers: [*app, {name: late, resources: {requests: {cpu: "1"}}}]}}
  changes: {spec: {containers: [*app, &late {name: late, resources: {requests: {cpu: "2"}}}]}}
- edit: {spec: {containers: [{name: app, resources: {requests: {cpu: 150m}}}, *late]}}
  changes: {spec: {containers: [{name: app, resources: {requests: {cpu: 300m}}}, *late]}}
- {at: reconcile, edit: {spec: {containers: [{name: app, resources: {requests: {cpu: "5"}}}, *late]}}, notes: []}
- {at: reconcile, policies: {p: {overlays: [*double]}, q: {overlays: [{name: r, pod: {hostname: h}}]}}, notes: [q NeedsRecreation]}
- {at: reconcile, policies: {renamed: {overlays: [{<<: *double, name: s}]}}, notes: [], counts: [renamed changed]}
- at: reconcile
  policies: {renamed: {overlays: [{name: s, onConflict: Overwrite, container: {resources: {requests: {cpu: {$cel: container.resources.requests.cpu}}}}}]}}
  notes: ["renamed NeedsRecreation overlays[s]"]
- {at: reconcile, policies: {renamed: {}}, notes: ["renamed Leftover overlays[s]: the rule was removed"]}
---
name: a record that is copied to another pod doesn't keep its request from being doubled
object: {spec: {containers: [{name: app, resources: {requests: {cpu: 100m}}}]}}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, container: {resources: {requests: {cpu: {$cel: "quantity(object.spec.containers[0].resources.requests.cpu).add(1)"}}}}}]}}
changes: {spec: {containers: [{name: app, resources: {requests: {cpu: 1100m}}}]}}
then:
- {edit: {spec: {containers: [{name: app, resources: {requests: {cpu: "3"}}}]}}, changes: {spec: {containers: [{name: app, resources: {requests: {cpu: "4"}}}]}}}
---
name: what grows from itself grows once, and outranks a later rule each time
object: {spec: {containers: [{name: app, args: [a], env: [{name: A, value: a}]}]}}
policies:
  a:
    overlays:
    - name: r
      onConflict: Overwrite
      container:
        args: {$cel: 'container.args + ["b"]'}
        env: {$cel: 'container.env.map(e, {"name": "X_" + e.name, "value": e.value})'}
  b: {overlays: [{name: r, onConflict: Overwrite, container: {args: [c]}}]}
changes: {spec: {containers: [{name: app, args: [a, b], env: [{name: A, value: a}, {name: X_A, value: a}]}]}}
notes: [a Changed, b Outranked]
then:
- {notes: [b Outranked]}
- {at: reconcile, notes: [b Outranked]}
---
name: a later change of the inputs makes no pod stale, but an edit of the rule or its variable does
objects: [{kind: Namespace, metadata: {name: shop, annotations: {tz: CET}}}]
policies:
  p: &p
    variables: [&zone {name: zone, expression: 'namespaceObject.metadata.annotations["tz"]'}, {name: other, expression: "'a'"}]
    overlays: [{name: r, container: {env: [{name: TZ, value: {$cel: variables.zone}}]}}]
    labels: [{key: tz, valueExpression: variables.zone}]
changes: {metadata: {labels: {tz: CET}}, spec: {containers: [{name: app, image: "app:1", env: [{name: TZ, value: CET}]}]}}
then:
- at: reconcile
  objects: [{kind: Namespace, metadata: {name: shop, annotations: {tz: UTC}}}]
  changes: {metadata: {labels: {tz: UTC}}}
  notes: ["p Pending labels[tz]"]
  counts: [p changed]
- {at: reconcile, policies: {p: {<<: *p, variables: [*zone]}}, notes: []}
- {at: reconcile, objects: [{kind: Namespace, metadata: {name: shop}}], notes: ["p ExpressionFailed labels[tz]: valueExpression: variables.zone: column"]}
- at: reconcile
  objects: [{kind: Namespace, metadata: {name: shop}}]
  policies: {p: {variables: [*zone, {name: outer, expression: variables.zone}], labels: [{key: tz, valueExpression: variables.outer}]}}
  notes: ["p Leftover", "p ExpressionFailed labels[tz]: valueExpression: variables.zone: column"]
- at: reconcile
  policies: {p: {<<: *p, variables: [{name: zone, expression: '"UTC"'}]}}
  notes: ["p NeedsRecreation overlays[r]"]
- at: reconcile
  policies: {p: {<<: *p, variables: [{name: zone, expression: '["UTC"][1]'}]}}
  notes: ["p ExpressionFailed overlays[r]", p NeedsRecreation, p Leftover, "p ExpressionFailed labels[tz]"]
- at: reconcile
  objects: [{kind: Namespace, metadata: {name: shop, annotations: {tz: UTC}}}]
  policies: {a: {overlays: [{name: r, container: {env: [{name: TZ, value: EST}]}}]}, p: *p}
  notes: [a NeedsRecreation, p Outranked, p Leftover]
---
name: null and none leave a member or an entry out
policies:
  p:
    overlays:
    - name: r
      pod: {hostname: {$cel: "null"}, subdomain: {$cel: 'optional.of("s")'}, tolerations: [{$cel: optional.none()}], nodeSelector: {a: {$cel: 'object.metadata.?labels.a'}}}
      container: {args: [a, {$cel: "null"}, {$cel: '"c"'}], env: {$cel: '[]'}}
    labels: [{key: a, valueExpression: object.metadata.?labels.other}]
changes: {spec: {subdomain: s, containers: [{name: app, image: "app:1", args: [a, c]}]}}
---
name: a result is data
object:
  metadata: {annotations: {text: '$(SECRET) ${X} {"$cel": "1"}'}}
  spec: {containers: [{name: app, args: [$(OWN)], env: [{name: OWN, value: $(A)}]}]}
policies:
  p:
    variables: [{name: text, expression: object.metadata.annotations.text}]
    overlays:
    - name: r
      onConflict: Overwrite
      container:
        args: {$cel: 'container.args + [variables.text]'}
        env: [{name: A, value: {$cel: variables.text}}, {name: B, value: $(A)}]
        workingDir: {$cel: variables.text}
changes:
  spec:
    containers:
    - name: app
      args: [$(OWN), &doubled '$$(SECRET) $${X} {"$$cel": "1"}']
      env: [{name: A, value: *doubled}, {name: OWN, value: $(A)}, {name: B, value: $(A)}]
      workingDir: '$(SECRET) ${X} {"$cel": "1"}'
---
name: a result that doesn't suit its field skips its rule, and is not quoted
object: {metadata: {annotations: {v: Secret Value}}}
policies:
  p:
    variables: [{name: v, expression: object.metadata.annotations.v}]
    overlays:
    - {name: quantity, container: {resources: {limits: {cpu: &v {$cel: variables.v}}}}}
    - {name: name, pod: {hostname: *v}}
    - {name: label, pod: {nodeSelector: {a: *v}}}
    - {name: key, pod: {nodeSelector: {$cel: '{variables.v: "a"}'}}}
    - {name: image, pod: {containers: [{name: s, image: *v}]}}
    - {name: choice, onConflict: Overwrite, pod: {dnsPolicy: *v}}
    - {name: range, container: {ports: [{containerPort: {$cel: 70000 + size(variables.v)}}]}}
    - {name: type, container: {tty: {$cel: dyn(variables.v)}}}
    - {name: field, container: {securityContext: {$cel: 'dyn({variables.v: 1})'}}}
    - {name: twice, container: {env: {$cel: '[{"name": "A"}, {"name": "A"}]'}}}
    - {name: required, container: {env: [{name: {$cel: "null"}, value: a}]}}
    - {name: together, pod: {tolerations: [{key: a, operator: Exists, value: {$cel: '"b"'}}]}}
    - {name: nul, container: {args: [{$cel: '"\u0000"'}]}}
    - {name: error, container: {workingDir: {$cel: 'string(int(variables.v))'}}}
    - {name: good, pod: {subdomain: s}}
    labels: [{key: a, valueExpression: variables.v}, {key: b, valueExpression: dyn(1)}]
    annotations: [{key: a, onConflict: Append, valueExpression: 'variables.v + ",b"'}]
changes: {spec: {subdomain: s}}
notes:
- 'p ExpressionFailed overlays[quantity]: container.resources.limits["cpu"], for container "app": bad result: must be a quantity'
- "p ExpressionFailed overlays[name]: pod.hostname: bad result: must be"
- 'p ExpressionFailed overlays[label]: pod.nodeSelector["a"]: bad result: must be'
- "p ExpressionFailed overlays[key]: pod.nodeSelector: bad result: [*]: must be"
- "p ExpressionFailed overlays[image]: pod.containers[0].image: bad result: is not a reference to an image"
- "p ExpressionFailed overlays[choice]: pod.dnsPolicy: bad result: unsupported value; expected ClusterFirst"
- 'p ExpressionFailed overlays[range]: container.ports[0].containerPort, for container "app": bad result: must be a whole number from 1 to 65535'
- 'p ExpressionFailed overlays[type]: container.tty, for container "app": bad result: must be a boolean'
- 'p ExpressionFailed overlays[field]: container.securityContext, for container "app": bad result: has an unknown field'
- 'p ExpressionFailed overlays[twice]: container.env, for container "app": bad result: has the same entry twice'
- 'p ExpressionFailed overlays[required]: container.env[0].name, for container "app": bad result: name: is required'
- "p ExpressionFailed overlays[together]: pod.tolerations[0].value: bad result: value: must be empty with the operator Exists"
- 'p ExpressionFailed overlays[nul]: container.args[0], for container "app": bad result: has a NUL character'
- 'p ExpressionFailed overlays[error]: container.workingDir, for container "app": column'
- p Changed overlays[good]
- "p ExpressionFailed labels[a]: valueExpression: bad result: must be"
- "p ExpressionFailed labels[b]: valueExpression: bad result: must be a string"
- "p ExpressionFailed annotations[a]: valueExpression: bad result: must be one list item"
---
name: a value from a label that the next pod lacks gives the default, or skips the rule
object: {metadata: {labels: {tz: CET}}}
policies:
  p:
    overlays:
    - {name: default, pod: {hostname: {$cel: 'object.metadata.?labels.tz.orValue("utc").lowerAscii()'}}}
    - {name: plain, pod: {subdomain: {$cel: object.metadata.labels.tz.lowerAscii()}}}
changes: {spec: {hostname: cet, subdomain: cet}}
then:
- {object: {}, changes: {spec: {hostname: utc}}, notes: ["p Changed overlays[default]", "p ExpressionFailed overlays[plain]"]}
---
name: an injection, a sidecar and a volume overlay have computed values
object: {spec: {containers: [{name: app}], volumes: [{name: own, emptyDir: {}}]}}
policies:
  p:
    volumeInjections:
    - name: r
      volumes: [{name: logs, hostPath: {path: {$cel: '"/logs/" + object.metadata.namespace'}}}]
      volumeMounts: [{name: logs, mountPath: /logs, subPath: {$cel: container.name}}]
      safeToEvict: true
    overlays:
    - {name: side, pod: {containers: [{name: side, image: {$cel: '"side:" + workload.kind'}}]}}
    - {name: cap, volume: {emptyDir: {sizeLimit: {$cel: size(volume.name) * 1024}}}}
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: logs}}
  spec:
    containers:
    - {name: app, volumeMounts: [{name: logs, mountPath: /logs, subPath: app}]}
    - {name: side, image: "side:Pod", volumeMounts: [{name: logs, mountPath: /logs, subPath: side}]}
    volumes: [{name: own, emptyDir: {sizeLimit: 3072}}, {name: logs, hostPath: {path: /logs/shop}}]
then:
- {at: reconcile, defaulted: true, notes: []}
- {defaulted: true, edit: {spec: {automountServiceAccountToken: false}}, notes: []}
---
name: a computed join builds on an Overwrite, once
object: {spec: {containers: [{name: app, env: [{name: O, value: own}]}, {name: bare}]}}
policies:
  a: &a {overlays: [{name: r, onConflict: Overwrite, container: {env: [{name: O, value: a}]}}]}
  b: &b {overlays: [{name: r, onConflict: Append, container: {env: [{name: O, value: {$cel: '"-n" + string(size(container.env[0].value))'}}]}}]}
changes: {spec: {containers: [{name: app, env: &joined [{name: O, value: a -n1}]}, {name: bare, env: *joined}]}}
then:
- {at: reconcile, notes: []}
- {at: reconcile, policies: {a: *a, b: *b, c: {overlays: [{name: r, pod: {hostname: h}}]}}, notes: [c NeedsRecreation]}
---
name: a removal leaves what its own policy has computed
object: {spec: {containers: [{name: app, env: [{name: OLD, value: x}]}]}}
policies:
  p:
    removals: [{name: r, containerFields: [env]}]
    overlays: [{name: r, container: {env: [{name: NAME, value: {$cel: container.name}}]}}]
changes: {spec: {containers: [{name: app, env: [{name: NAME, value: app}]}]}}
then:
- {at: reconcile, notes: []}
---
name: a container is read as the server will have it
objects: [{kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, default: {memory: 1Gi}}]}}]
object: {spec: {containers: [{name: app}]}}
policies:
  a: {overlays: [{name: r, pod: {containers: [{name: side, image: s, resources: {limits: {cpu: 0.5}}}]}}]}
  b:
    overlays:
    - name: r
      containerSelector: {names: [side]}
      container: {args: [{$cel: container.resources.requests.cpu}, {$cel: container.resources.limits.memory}, {$cel: container.imagePullPolicy}]}
changes: {spec: {containers: [{name: app}, {name: side, image: s, resources: {limits: {cpu: 0.5}}, args: [500m, 1Gi, Always]}]}}
---
name: a value from request is set at every creation, and never backfilled or recomputed
user: first
policies:
  p: &p
    annotations: [{key: by, onConflict: Overwrite, valueExpression: request.userInfo.username}]
    overlays: [{name: r, onConflict: Overwrite, container: {env: [{name: BY, value: {$cel: request.userInfo.username}}]}}]
  q: &q {overlays: [{name: r, container: {env: [{name: BY, value: nobody}]}}]}
changes: {metadata: {annotations: {by: first}}, spec: {containers: [{name: app, image: "app:1", env: [{name: BY, value: first}]}]}}
notes: [p Changed, p Changed, q Outranked]
then:
- {at: reconcile, notes: [q Outranked]}
- {at: binding, node: a, notes: []}
- user: second
  policies: {p: *p}
  changes: {metadata: {annotations: {by: second}}, spec: {containers: [{name: app, image: "app:1", env: [{name: BY, value: second}]}]}}
- {at: reconcile, policies: {p: {}}, changes: {metadata: {annotations: {by: null}}}, notes: [p Leftover, p Revert]}
- {at: reconcile, object: {}, policies: {p: *p}, notes: []}
---
name: a label that reads the node is given at binding, and follows it
objects: [{kind: Node, metadata: {name: a, labels: {zone: z1}, annotations: {rack: r1}}}]
policies: {p: {labels: [{key: place, valueExpression: 'node.labels.zone + "." + node.annotations.rack'}, {key: on-a, when: 'node.name == "a"'}]}}
notes: []
then:
- {at: binding, node: a, changes: {metadata: {labels: {place: z1.r1, on-a: ""}}}}
- {at: reconcile, notes: []}
- at: reconcile
  edit: {spec: {nodeName: a}}
  objects: [{kind: Node, metadata: {name: a, labels: {zone: z1}, annotations: {rack: r2}}}]
  changes: {metadata: {labels: {place: z1.r2}}}
---
name: labels follow the workload, and an appended item is replaced
object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, controller: true}, {kind: Other, name: o}]}}
objects:
- &set {kind: ReplicaSet, metadata: {name: web-5d4f, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}, spec: {selector: {matchLabels: {app: web}}}}
- {kind: Deployment, metadata: {name: web, annotations: {cost: a}}}
policies:
  p:
    labels: [{key: owner, valueExpression: 'workload.kind + "." + workload.name + string(size(object.metadata.ownerReferences))'}]
    annotations: [{key: tags, onConflict: Append, valueExpression: workload.annotations.cost}]
changes: {metadata: {labels: {owner: Deployment.web2}, annotations: {tags: a}}}
then:
- {at: reconcile, objects: [*set, {kind: Deployment, metadata: {name: web, annotations: {cost: b}}}], changes: {metadata: {annotations: {tags: b}}}}
- {at: reconcile, objects: [*set], notes: [p LookupFailed, p LookupFailed]}
---
name: the caches keep the name of the token's volume for an expression that reads it
object: {spec: {containers: [{name: app}], volumes: [{name: kube-api-access-abcde, projected: {}}]}}
policies: {p: {labels: [{key: v, valueExpression: "object.spec.volumes[0].name"}]}}
changes: {metadata: {labels: {v: kube-api-access-abcde}}}
then:
- {at: reconcile, notes: []}
---
name: an explanation says where a value comes from, and which container a condition left out
object: {spec: {containers: [{name: a}, {name: b}]}}
explain: true
policies:
  p:
    variables: [{name: own, expression: container.name}]
    overlays: [{name: r, containerSelector: {when: 'container.name == "a"'}, container: {workingDir: {$cel: '"/" + variables.own'}}}]
    labels: [{key: k, valueExpression: workload.kind}]
changes: {metadata: {labels: {k: Pod}}, spec: {containers: [{name: a, workingDir: /a}, {name: b}]}}
notes:
- 'p NoMatch overlays[r]: containerSelector.when is false for b: container.name == "a"'
- p Changed overlays[r]
- 'p Computed overlays[r]: container.workingDir comes from "/" + variables.own; variables.own is container.name'
- "p Computed labels[k]: valueExpression comes from workload.kind"
- p Changed labels[k]
differences: ['spec.containers[a].workingDir: none -> "/a"', 'metadata.labels[k]: none -> "Pod"']
---
name: an Audit policy says what it would compute, and changes nothing
policies: {p: {mode: Audit, overlays: [{name: r, pod: {hostname: {$cel: namespaceObject.metadata.name}}}]}}
notes: [p Changed]
differences: ['spec.hostname: none -> "shop"']
---
name: a debug container gets computed values
object: {spec: {containers: [{name: app, image: i}]}}
at: debug
then:
- at: debug
  user: admin
  edit: {spec: {ephemeralContainers: [{name: new, image: busybox}]}}
  policies: {p: {overlays: [{name: r, containerSelector: {types: [Ephemeral]}, container: {env: [{name: A, value: {$cel: container.name + request.userInfo.username}}]}}]}}
  changes: {spec: {ephemeralContainers: [{name: new, image: busybox, env: [{name: A, value: newadmin}]}]}}
---
name: variables that double each other run out of steps, and hold up no other rule
policies:
  p:
    variables:
    - {name: a, expression: '"0123456789".replace("", "0123456789")'}
    - {name: b, expression: 'variables.a.replace("", variables.a)'}
    - {name: c, expression: 'variables.b.replace("", variables.b)'}
    overlays:
    - {name: a, pod: {hostname: {$cel: variables.c}}}
    - {name: b, pod: {hostname: {$cel: variables.c}}}
    - {name: c, pod: {hostname: {$cel: variables.c}}}
    - {name: usual, pod: {subdomain: {$cel: object.metadata.namespace}}}
changes: {spec: {subdomain: shop}}
notes:
- "p ExpressionFailed overlays[a]: pod.hostname: the expression takes more work than it may"
- p ExpressionFailed overlays[b]
- p ExpressionFailed overlays[c]
- p Changed overlays[usual]
---
name: a computed request for a GPU goes by the container's own limit
object: {spec: {containers: [{name: app, resources: {limits: &limits {cpu: "2", example.com/gpu: "1"}, requests: {cpu: "1"}}}]}}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, container: {resources: {requests: {$cel: container.resources.limits}}}}]}}
changes: {spec: {containers: [{name: app, resources: {limits: *limits, requests: *limits}}]}}
then:
- object: {}
  policies:
    p:
      overlays:
      - {name: own, container: {resources: {requests: &gpu {$cel: '{"example.com/gpu": 1}'}}}}
      - {name: added, pod: {containers: [{name: side, image: s, resources: {requests: *gpu}}]}}
  notes: ["p SettingConflict overlays[own]", "p SettingConflict overlays[added]"]
---
name: what a policy removes and gives again stays, though the rule found it there and computed another value
object: {spec: {containers: [{name: app, args: [a]}]}}
policies:
  p:
    removals: [{name: r, containerFields: [args]}]
    overlays: [{name: o, onConflict: Prepend, container: {args: [a], workingDir: {$cel: '"/" + container.name'}}}]
changes: {spec: {containers: [{name: app, args: [a], workingDir: /app}]}}
