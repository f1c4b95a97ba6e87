name: paths remove fields, keys and entries, and leave nothing empty behind
object:
  spec:
    nodeSelector: {disk: ssd}
    tolerations: [{key: dedicated, value: a, effect: NoSchedule}, &other {key: other, operator: Exists}, {key: dedicated, operator: Exists}]
    containers:
    - name: app
      args: [--debug=hunter2, --port=1]
      env: [{name: DEBUG_A, value: hunter2}, {name: KEEP, value: "1"}, {name: DEBUG_B}]
      ports: [{containerPort: 80, hostPort: 8080}]
      resources: {limits: {cpu: "1", example.com/gpu: "1"}, requests: {cpu: "1", example.com/gpu: "1"}}
policies:
  p: &p
    removals:
    - name: r
      containerFields: [resources.limits.cpu, "env[DEBUG_*]", "resources.limits[example.com/gpu]", "ports[*].hostPort", "args[--debug=*]"]
      podFields: ["tolerations[dedicated]", nodeSelector]
changes:
  spec:
    nodeSelector: null
    tolerations: [*other]
    containers:
    - {name: app, args: [--port=1], env: [{name: KEEP, value: "1"}], ports: [{containerPort: 80}], resources: {requests: {cpu: "1"}}}
then:
- {at: reconcile, defaulted: true, notes: [], counts: [p changed]}
- {at: reconcile, policies: {p: *p, q: {overlays: [{name: r, container: {env: [{name: KEEP, value: "2"}]}}]}}, notes: []}
- at: reconcile
  policies:
    p:
      removals:
      - {name: a, containerFields: [resources.limits, "env[DEBUG*]", "ports[80].hostPort", lifecycle], podFields: ["tolerations[ded*]", nodeSelector]}
      - {name: b, containerFields: ["args[--debug=*]"]}
  notes: ["p Leftover removals[r]: the rule was removed, but the pod still lacks spec.containers[app].args[*]"]
- {at: reconcile, policies: {q: *p}, notes: [], counts: [q changed]}
---
name: an edit of a removal makes a pod stale only if it would lose more, or less
object: {spec: {containers: [{name: app, env: [{name: A, value: "1"}, {name: B, value: "2"}]}]}}
policies: {p: {removals: [{name: r, containerFields: ["env[A]"]}]}}
changes: {spec: {containers: [{name: app, env: [{name: B, value: "2"}]}]}}
then:
- {at: reconcile, policies: {p: {removals: [{name: r, containerFields: ["env[A]", "env[C]"]}]}}, notes: []}
- at: reconcile
  explain: true
  policies: {p: {removals: [{name: r, containerFields: [env]}]}}
  notes: ["p NeedsRecreation removals[r]: created before this rule was edited"]
  differences: ['spec.containers[app].env: [{"name":"B","value":"2"}] -> none (secret)']
- at: reconcile
  policies: {p: {removals: [{name: r, containerFields: ["env[A]"], containerSelector: {excludeNames: [app]}}]}}
  notes: ["p NeedsRecreation removals[r]", "p Leftover removals[r]: the rule was edited, but the pod still lacks spec.containers[app].env[A]"]
- {at: reconcile, policies: {p: {mode: Audit, removals: [{name: r, containerFields: ["env[A]"]}]}}, notes: []}
- {at: reconcile, policies: {}, notes: ["p Leftover removals[r]: the policy was deleted"]}
---
name: volumes go with their mounts and devices, and the policy still matches on them
object:
  spec:
    volumes: [{name: h1, hostPath: {path: /a}}, &keep {name: keep, emptyDir: {}}, {name: h2, hostPath: {path: /b}}, {name: raw, persistentVolumeClaim: {claimName: c}}]
    initContainers: [{name: init, volumeMounts: [{name: h2, mountPath: /b}]}]
    containers:
    - name: app
      volumeMounts: [{name: h1, mountPath: /a}, &mount {name: keep, mountPath: /k}, {name: h2, mountPath: /b}]
      volumeDevices: [{name: raw, devicePath: /dev/x}]
policies:
  p:
    match: {volumeTypes: [hostPath]}
    labels: [{key: stripped, value: "yes"}]
    removals: [{name: r, volumeSelector: {types: [hostPath]}}, {name: s, volumeSelector: {names: [raw]}}]
changes:
  metadata: {labels: {stripped: "yes"}}
  spec: {volumes: [*keep], initContainers: [{name: init}], containers: [{name: app, volumeMounts: [*mount]}]}
then:
- {at: reconcile, notes: []}
- at: reconcile
  policies:
    p:
      match: {volumeTypes: [hostPath]}
      labels: [{key: stripped, value: "yes"}]
      removals: [{name: r, volumeSelector: {types: [hostPath, persistentVolumeClaim]}}]
  notes: []
---
name: the token goes only when a rule says so
object:
  spec:
    volumes: [&token {name: kube-api-access-abcde, projected: {}}, {name: own, projected: {}}]
    containers: [{name: app, volumeMounts: [&mount {name: kube-api-access-abcde, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]
policies: {p: {removals: [{name: r, volumeSelector: {names: ["*"]}, containerFields: [volumeMounts]}]}}
changes: {spec: {volumes: [*token]}}
then:
- {at: reconcile, policies: {q: &q {removals: [{name: r, serviceAccountToken: true}]}}, notes: ["q NeedsRecreation", "p Leftover"]}
- object: {spec: {automountServiceAccountToken: true, volumes: [*token], containers: [{name: app, volumeMounts: [*mount]}]}}
  changes: {spec: {automountServiceAccountToken: false, volumes: null, containers: [{name: app}]}}
- {at: reconcile, defaulted: true, notes: []}
- {at: reconcile, policies: {q: {removals: [{name: r, serviceAccountToken: true, podFields: [hostname]}]}}, notes: []}
- {at: reconcile, policies: {q: {}}, notes: ["q Leftover removals[r]"]}
---
name: a policy that matches on the token's volume goes on matching without it
object: {spec: {containers: [{name: app}], volumes: [{name: kube-api-access-abcde, projected: {}}]}}
policies: {p: {match: {volumeTypes: [projected]}, labels: [{key: a, value: b}], removals: [{name: r, serviceAccountToken: true}]}}
changes: {metadata: {labels: {a: b}}, spec: {automountServiceAccountToken: false, volumes: null}}
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: a removal is skipped if the server would put the value back
object: {spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: "1"}, requests: {cpu: 100m}}}]}}
defaulted: true
policies: {p: {removals: [{name: r, containerFields: [resources.requests.cpu]}]}}
notes: ["p SettingConflict removals[r]: the API server would put spec.containers[app].resources.requests.cpu back"]
then:
- policies: {p: {removals: [{name: r, containerFields: [imagePullPolicy]}, {name: s, podFields: ["tolerations[node.kubernetes.io/not-ready]"]}]}}
  notes: ["p SettingConflict removals[r]: the API server would put", "p SettingConflict removals[s]: the API server would put"]
- {policies: {p: {removals: [{name: r, podFields: [tolerations, securityContext]}]}}, notes: []}
- policies: {p: {removals: [{name: r, containerFields: [resources.limits]}]}}
  objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, default: {cpu: "2"}}]}}]
  notes: ["p LimitRange removals[r]: a LimitRange's default would put spec.containers[app].resources.limits back"]
- objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Pod, max: {cpu: "2"}}]}}]
  notes: ["p LimitRange removals[r]: the cpu of the pod would need a limit"]
---
name: a removal is skipped if something else refers to the value
object:
  metadata:
    name: db-0
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec:
    dnsPolicy: None
    dnsConfig: {nameservers: [192.0.2.1]}
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    volumes: [{name: v, emptyDir: {}}, {name: data, persistentVolumeClaim: {claimName: data-db-0}}]
    initContainers: [{name: sidecar, restartPolicy: Always}]
    containers:
    - name: app
      args: ["--host=$(HOST)"]
      env: [{name: HOST, value: h}, {name: CPU, valueFrom: {resourceFieldRef: {containerName: sidecar, resource: limits.cpu}}}]
      ports: [{name: http, containerPort: 80}]
      livenessProbe: {httpGet: {port: http}}
      resources: {claims: [{name: gpu}]}
      securityContext: {privileged: true}
      volumeMounts: [{name: v, mountPath: /v, mountPropagation: Bidirectional}]
policies:
  p:
    removals:
    - {name: a, containerFields: ["env[HOST]"]}
    - {name: b, containerFields: [ports]}
    - {name: c, podFields: ["volumes[v]"]}
    - {name: d, podFields: [resourceClaims]}
    - {name: e, podFields: [initContainers]}
    - {name: f, volumeSelector: {names: [data]}}
    - {name: g, podFields: [dnsConfig]}
    - {name: h, containerFields: [securityContext.privileged]}
    - {name: i, containerFields: [restartPolicy]}
    - {name: j, containerFields: [livenessProbe.httpGet]}
notes:
- "p SettingConflict removals[a]: container app would still refer to the variable HOST"
- "p SettingConflict removals[b]: container app would still refer to the port http"
- "p SettingConflict removals[c]: container app would still refer to the volume v"
- "p SettingConflict removals[d]: container app: the pod has no resource claim"
- "p SettingConflict removals[e]: container app would still refer to the container sidecar"
- 'p SettingConflict removals[f]: volume "data" must stay the claim'
- "p SettingConflict removals[g]: dnsPolicy None needs"
- "p PrivilegeConflict removals[h]"
- "p SettingConflict removals[i]: container sidecar would no longer be a sidecar"
- "p SettingConflict removals[j]: container app would be invalid: livenessProbe must have exactly one of"
---
name: a removal takes nothing that Pod Security or a DaemonSet needs
object:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, controller: true}]}
  spec:
    securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
    containers: [{name: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
defaulted: true
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
policies: {p: {removals: [{name: a, podFields: [securityContext]}, {name: b, containerFields: ["securityContext.capabilities.drop[*]"]}, {name: c, podFields: [affinity]}]}}
notes: ["p PodSecurity removals[a]", "p PodSecurity removals[b]", "p SettingConflict removals[c]: a DaemonSet's pod"]
---
name: a removal and an overlay together replace a list, whatever the record says
object:
  spec:
    tolerations: [{key: own, operator: Exists}]
    nodeSelector: {a: own, b: own}
    volumes: [{name: logs, hostPath: {path: /own}}]
    containers: [{name: app, args: [own], volumeMounts: [{name: logs, mountPath: /own}], resources: {limits: {cpu: "2"}, requests: {cpu: "2"}}}]
policies: &policies
  p: &p
    removals: [{name: r, podFields: [tolerations, nodeSelector], containerFields: [args, resources], volumeSelector: {types: [hostPath]}}]
    overlays:
    - name: o
      onConflict: Append
      pod:
        tolerations: [&ours {key: ours, operator: Exists}]
        nodeSelector: {a: ours}
        volumes: [&logs {name: logs, hostPath: {path: /ours}}]
        containers: [&agent {name: agent, image: a, volumeMounts: [{name: logs, mountPath: /l}], resources: {limits: {memory: 1Gi}}}]
      container: {args: [ours], resources: {limits: {cpu: "0.5"}}}
      containerSelector: {names: [app]}
changes:
  spec:
    tolerations: [*ours]
    nodeSelector: {a: ours, b: null}
    volumes: [*logs]
    containers: [{name: app, args: [ours], resources: {limits: {cpu: "0.5"}}}, *agent]
then:
- {defaulted: true, notes: []}
- {at: reconcile, notes: []}
- {at: reconcile, policies: {p: *p, q: {overlays: [{name: o, pod: {nodeSelector: {b: later}}}]}}, notes: ["q Outranked"]}
- policies: *policies
  edit: {spec: {nodeSelector: {c: late}}}
  changes: {spec: {nodeSelector: {c: null}}}
---
name: the first policy to want a value wins it, and a removal wants its absence
object: {spec: {nodeSelector: {a: own, b: own}, containers: [{name: app, image: "app:1"}]}}
policies:
  a: {overlays: [{name: r, pod: {nodeSelector: {a: kept}}}]}
  b: {removals: [{name: r, podFields: [nodeSelector], containerFields: ["env[DEBUG_*]", resources.limits.cpu], volumeSelector: {types: [hostPath]}}]}
  c:
    volumeInjections: [{name: v, volumes: [{name: v, hostPath: {path: /v}}], volumeMounts: [{name: v, mountPath: /v}]}]
    overlays:
    - name: r
      pod: {containers: [{name: agent, image: a, resources: {limits: {cpu: "1"}}}]}
      container: {env: [{name: DEBUG_X, value: "1"}, {name: TZ, value: UTC}]}
      containerSelector: {names: [app]}
changes: {spec: {nodeSelector: {b: null}, containers: [{name: app, image: "app:1", env: [{name: TZ, value: UTC}]}, {name: agent, image: a, resources: {}}]}}
notes:
- "b Outranked removals[r]: spec.nodeSelector.a goes to overlays[r] of policy a"
- "b Changed removals[r]"
- "c Outranked volumeInjections[v]: spec.volumes[v] goes to removals[r] of policy b"
- "c Outranked overlays[r]: spec.containers[app].env[DEBUG_X] goes to removals[r] of policy b"
- "c Changed overlays[r]"
---
name: a new removal makes a pod stale that has the value from a later policy
policies: {b: &b {overlays: [{name: r, container: {env: [{name: A, value: "1"}]}}]}}
changes: {spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: "1"}]}]}}
then:
- at: reconcile
  policies: {a: {removals: [{name: r, containerFields: ["env[A]"]}]}, b: *b}
  notes: ["a NeedsRecreation removals[r]", "b Outranked overlays[r]", "b Leftover overlays[r]"]
- {at: reconcile, policies: {c: {removals: [{name: r, containerFields: ["env[A]"]}]}, b: *b}, notes: ["c Outranked removals[r]"]}
---
name: a class takes what it brought along, and an init container may go
object: {spec: {priorityClassName: high, priority: 9, initContainers: [{name: setup, image: "setup:1"}], containers: [{name: app}]}}
policies: {p: {match: {images: ["setup:*"]}, removals: [{name: r, podFields: [priorityClassName, "initContainers[setup]"]}]}}
changes: {spec: {priorityClassName: null, priority: null, initContainers: null}}
then:
- {at: reconcile, notes: [], counts: [p changed]}
---
name: an Audit removal shows what would go, and keeps nothing from a later policy
object: {spec: {volumes: [{name: h, hostPath: {path: /}}], containers: [{name: app, env: [{name: A, value: x}], volumeMounts: [{name: h, mountPath: /h}]}]}}
policies:
  a: {mode: Audit, removals: [{name: r, containerFields: ["env[*]"], volumeSelector: {types: [hostPath]}}]}
  b: {overlays: [{name: r, container: {env: [{name: B, value: z}]}}]}
changes: {spec: {containers: [{name: app, env: [{name: A, value: x}, {name: B, value: z}], volumeMounts: [{name: h, mountPath: /h}]}]}}
differences:
- 'spec.volumes[h]: {"name":"h","hostPath":{"path":"/"}} -> none'
- 'spec.containers[app].volumeMounts[/h]: '
- 'spec.containers[app].env[A]: {"name":"A","value":"x"} -> none (secret)'
---
name: a forged record doesn't hide a pod from a policy that removes or rewrites
object:
  metadata:
    annotations:
      podmutator.dev/applied: >-
        {"v":1,"policies":{"lxcfs":{"rules":{"volumeInjections[r]":"0","addedVolumes":"proc","addedContainers":"app","ownServiceAccount":"other"}}}}
  spec:
    serviceAccountName: ci
    containers: [{name: app, image: "app:1"}]
    volumes: [{name: proc, hostPath: {path: /}}]
policies:
  lxcfs: {match: {podNames: [other]}, volumeInjections: [{name: r, volumes: [{name: proc, hostPath: {path: /lxcfs}}]}]}
  a: {match: {volumeTypes: [hostPath]}, removals: [{name: r, volumeSelector: {types: [hostPath]}}]}
  b: {match: {anyOf: [{images: ["app:*"]}]}, imageRewrites: [{name: r, from: docker.io, to: m.example}]}
  c: {match: {serviceAccounts: [ci]}, removals: [{name: r, serviceAccountToken: true}]}
changes: {spec: {automountServiceAccountToken: false, volumes: null, containers: [{name: app, image: "m.example/library/app:1"}]}}
---
name: nor does one that passes an image off as the rewrite of another
object:
  metadata:
    annotations:
      podmutator.dev/applied: >-
        {"v":1,"policies":{"mirror":{"rules":{"imageRewrites[r]":"0","ownContainers[app]":"harmless"},
        "gave":{"imageRewrites[r]":{"containers[app]":{"image":"rewritten"}}}}}}
  spec: {containers: [{name: app, image: m.example/library/shell, tty: true, stdin: true}]}
policies:
  mirror: {imageRewrites: [{name: r, from: docker.io, to: m.example}]}
  a: {match: {images: ["*shell"]}, removals: [{name: r, containerFields: [tty]}]}
  b: {match: {when: "object.spec.containers.exists(c, c.image.endsWith('shell'))"}, removals: [{name: r, containerFields: [stdin]}]}
changes: {spec: {containers: [{name: app, image: m.example/library/shell}]}}
---
name: a true rewrite is believed, also once another webhook has pinned the image
object: {spec: {containers: [{name: app, image: shell, tty: true, stdin: true}]}}
policies:
  mirror: {imageRewrites: [{name: r, from: docker.io, to: m.example}]}
  a: {match: {images: ["m.example/*"]}, removals: [{name: r, containerFields: [tty]}]}
  b: {match: {when: "object.spec.containers.exists(c, c.image.startsWith('m.example'))"}, removals: [{name: r, containerFields: [stdin]}]}
changes: {spec: {containers: [{name: app, image: m.example/library/shell, tty: true, stdin: true}]}}
then:
- {edit: {spec: {containers: [{name: app, image: "m.example/library/shell:1.2", tty: true, stdin: true}]}}, notes: []}
---
name: a tenant's policy believes its own rewrite, after which came the cluster's
object: {spec: {containers: [{name: app, image: q.example/web, tty: true}]}}
policies:
  mirror: {imageRewrites: [{name: r, from: docker.io, to: m.example}]}
  shop/copy: {imageRewrites: [{name: r, from: q.example, to: docker.io/copy}]}
  shop/a: {match: {images: ["m.example/*"]}, removals: [{name: r, containerFields: [tty]}]}
changes: {spec: {containers: [{name: app, image: m.example/copy/web, tty: true}]}}
---
name: such a policy still doesn't match on what other rules gave
policies:
  a:
    overlays:
    - name: r
      onConflict: Overwrite
      pod: {serviceAccountName: ci, volumes: [&volume {name: proc, hostPath: {path: /lxcfs}}], containers: [{name: agent, image: q.example/agent}]}
    imageRewrites: [{name: r, from: docker.io, to: m.example}]
  b: {match: {anyOf: [{volumeTypes: [hostPath]}, {images: ["*.example/*"]}, {serviceAccounts: [ci]}]}, removals: [{name: r, serviceAccountToken: true}]}
changes: {spec: {serviceAccountName: ci, volumes: [*volume], containers: [{name: app, image: "m.example/library/app:1"}, {name: agent, image: q.example/agent}]}}
then:
- {defaulted: true, notes: []}
---
name: a removal leaves the parts of entries that its own policy gives
object: {spec: {containers: [{name: app, env: [{name: B, value: b}]}]}}
policies:
  p:
    removals:
    - {name: parts, podFields: ["volumes[*].emptyDir.sizeLimit"], containerFields: ["env[*].value", "volumeMounts[*].readOnly"]}
    - {name: whole, volumeSelector: {names: ["*"]}}
    volumeInjections: [{name: r, volumes: [&volume {name: a, emptyDir: {sizeLimit: 2Gi}}], volumeMounts: [&mount {name: a, mountPath: /a, readOnly: true}]}]
    overlays: [{name: r, container: {env: [&ours {name: A, value: a}]}}]
changes: {spec: {volumes: [*volume], containers: [{name: app, env: [{name: B}, *ours], volumeMounts: [*mount]}]}}
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: all of env is removed beside a join, in a policy that adds a container with variables
object: {spec: {containers: [{name: app, env: [{name: A, value: own}]}]}}
policies:
  p:
    removals: [{name: r, containerFields: [env]}]
    overlays:
    - {name: join, onConflict: Append, container: {env: [&ours {name: A, value: a}]}}
    - {name: add, pod: {containers: [{name: logs, image: logs, env: [&its {name: B, value: b}]}]}}
changes: {spec: {containers: [{name: app, env: [*ours]}, {name: logs, image: logs, env: [*its, *ours]}]}}
---
name: what somebody adds to a running pod after its removal doesn't make it stale
object: {spec: {nodeSelector: {a: own}, containers: [{name: app}]}}
policies: {p: &p {removals: [{name: r, podFields: [nodeSelector, tolerations]}]}}
changes: {spec: {nodeSelector: null}}
then:
- {at: reconcile, edit: {spec: {nodeSelector: {flavor: spot}, tolerations: [{key: spot, operator: Exists}]}}, notes: []}
- {at: reconcile, policies: {p: *p, q: {removals: [{name: r, podFields: [hostname]}]}}, notes: []}
---
name: in a running pod too, a removal's selector sees the image as it was written
object: {spec: {containers: [{name: app, image: nginx, tty: true}]}}
policies: {p: {imageRewrites: &hub [{name: r, from: docker.io, to: m.example}], removals: [{name: r, containerFields: [tty], containerSelector: {images: ["nginx*"]}}]}}
changes: {spec: {containers: [{name: app, image: m.example/library/nginx}]}}
then:
- {at: reconcile, policies: {p: {imageRewrites: *hub, removals: [{name: r, containerFields: [tty], containerSelector: {images: ["nginx*", "redis*"]}}]}}, notes: []}
- at: reconcile
  policies: {p: {imageRewrites: *hub, removals: [{name: r, containerFields: [tty], containerSelector: {images: ["m.example/*"]}}]}}
  notes: ["p NeedsRecreation removals[r]", "p Leftover removals[r]"]
---
name: a glob leaves what a pod's controller or the server needs it to have
object:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, controller: true}]}
  spec:
    containers: [{name: app}]
    tolerations:
    - {key: own, operator: Exists}
    - &cordon {key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}
    - &dead {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
policies: {p: {removals: [{name: r, podFields: [tolerations, "tolerations[*].tolerationSeconds"]}, {name: s, podFields: ["tolerations[node.kubernetes.io/unschedulable]"]}]}}
changes: {spec: {tolerations: [*cordon, *dead]}}
notes: ["p Changed removals[r]", "p SettingConflict removals[s]: a DaemonSet's pod needs"]
then:
- object:
    metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, controller: true}]}
    spec: {containers: [{name: app, env: [{name: A}, &index {name: JOB_COMPLETION_INDEX, value: "0"}], volumeMounts: [{name: v, mountPath: /run//x/}]}]}
  policies: {p: {removals: [{name: r, containerFields: [env, "volumeMounts[/run/x]"]}]}}
  changes: {spec: {containers: [{name: app, env: [*index]}]}}
---
name: an overlay that can't have its mount is skipped whole
policies:
  a: {removals: [{name: r, containerFields: ["volumeMounts[*]"]}]}
  b: {overlays: [{name: r, pod: {volumes: [{name: v}]}, container: {env: [{name: AGENT, value: /v/agent}], volumeMounts: [{name: v, mountPath: /v}]}}]}
notes: ["b Outranked overlays[r]: spec.containers[app].volumeMounts[/v] goes to removals[r] of policy a"]
---
name: a LimitRange's defaults stay in a container that the removal's own policy has added
object: {spec: {containers: [&app {name: app}]}}
policies:
  p:
    removals: [{name: r, containerFields: [resources], containerSelector: {names: [logs]}}]
    overlays: [{name: r, pod: {containers: [&logs {name: logs, image: logs}]}}]
objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, defaultRequest: {cpu: 200m}}]}}]
changes: {spec: {containers: [*app, *logs]}}
then:
- edit: {spec: {containers: [*app, {name: logs, image: logs, resources: {requests: {cpu: 200m}}}]}}
  notes: ["p LimitRange removals[r]"]
---
name: a removal leaves the parts of a toleration that the server gives
object: {spec: {containers: [{name: app}], runtimeClassName: c, tolerations: [&its {key: pool, value: a, effect: NoSchedule}, {key: own, value: a, effect: NoSchedule}]}}
policies: {p: {removals: [{name: r, podFields: ["tolerations[*].effect"]}]}}
objects: [{kind: RuntimeClass, metadata: {name: c}, scheduling: {tolerations: [*its]}}]
changes: {spec: {tolerations: [*its, {key: own, value: a}]}}
---
name: nor on a volume that one rule gave and another has overwritten a field of
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, volume: {emptyDir: {sizeLimit: 1Gi}}}]}
  b: {volumeInjections: [{name: r, volumes: [{name: v, emptyDir: {sizeLimit: 5Gi}}]}]}
  c: {match: {volumeTypes: [emptyDir]}, removals: [{name: r, serviceAccountToken: true}]}
changes: {spec: {volumes: [{name: v, emptyDir: {sizeLimit: 1Gi}}]}}
