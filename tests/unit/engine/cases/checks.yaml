# What depends on a release that the tests can't run, or on a fact that is missing.
# tests/e2e/check_cases.yaml has the rest, which the API server judges.
name: from 1.35 a pod in a user namespace may be root
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
object: &isolated {spec: {hostUsers: false, containers: [{name: app}]}}
policies: {p: {overlays: [{name: r, pod: {securityContext: &root {runAsUser: 0, runAsNonRoot: false}}}]}}
kubernetes: 34
notes: ["p PodSecurity"]
then:
- {object: *isolated, kubernetes: 35, changes: {spec: {securityContext: *root}}}
- {object: {spec: {containers: [{name: app}]}}, kubernetes: 35, notes: ["p PodSecurity"]}
- object: *isolated
  kubernetes: 36
  objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.34}}}]
  notes: ["p PodSecurity"]
---
name: a sidecar in a user namespace needn't say runAsNonRoot
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
object: &isolated {spec: {hostUsers: false, containers: [{name: app}]}}
policies:
  p:
    overlays:
    - name: r
      pod:
        initContainers:
        - &sidecar {name: s, image: i, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}
kubernetes: 34
notes: ["p PodSecurity"]
then:
- {object: *isolated, kubernetes: 35, changes: {spec: {initContainers: [*sidecar]}}}
---
name: a root pod isn't taken out of the user namespace that excuses it
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
object:
  spec:
    hostUsers: false
    securityContext: {seccompProfile: {type: RuntimeDefault}}
    containers: [{name: app, securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {hostUsers: true}}]}}
notes: ["p PodSecurity"]
then:
- edit: {spec: {securityContext: {runAsNonRoot: true}}}
  changes: {spec: {hostUsers: true}}
---
name: baseline excuses an unmasked /proc in a user namespace, and restricted never does
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}]
object: &isolated {spec: {hostUsers: false, containers: [{name: app}]}}
policies: {p: {overlays: [{name: r, container: {securityContext: {procMount: Unmasked}}}]}}
changes: {spec: {containers: [{name: app, securityContext: {procMount: Unmasked}}]}}
then:
- {object: *isolated, kubernetes: 34, notes: ["p PodSecurity"]}
- object: *isolated
  kubernetes: 37
  objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
  notes: ["p PodSecurity"]
---
name: a sysctl is safe from the release that says so
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}]
policies: {p: {overlays: [{name: r, pod: {securityContext: &sysctls {sysctls: [{name: net.ipv4.tcp_notsent_lowat, value: "1"}]}}}]}}
kubernetes: 36
notes: ['p PodSecurity overlays[r]: the namespace enforces Pod Security "baseline", which forbids the sysctl']
then:
- {kubernetes: 37, changes: {spec: {securityContext: *sysctls}}}
---
name: from 1.37 a pod's own request is its author's, since the server derives one only after us
object: &own
  spec:
    resources: {requests: {cpu: 100m}, limits: {cpu: "1"}}
    containers: [{name: app, resources: {requests: {cpu: 100m}}}]
policies: {p: {overlays: [{name: r, pod: {initContainers: [&sidecar {name: s, image: i, restartPolicy: Always, resources: {requests: {cpu: 10m}}}]}}]}}
kubernetes: 37
notes: ["p RequestAboveLimit"]
then:
- {object: *own, kubernetes: 36, changes: {spec: {resources: {requests: {cpu: null}}, initContainers: [*sidecar]}}}
---
name: from 1.37 an init container's limit must be within the pod's too
object: &own {spec: {resources: {limits: {cpu: "1"}}, containers: [{name: app}]}}
policies: {p: {overlays: [{name: r, pod: {initContainers: [&init {name: s, image: i, resources: {requests: {cpu: 10m}, limits: {cpu: "2"}}}]}}]}}
kubernetes: 37
notes: ["p RequestAboveLimit"]
then:
- {object: *own, kubernetes: 36, changes: {spec: {initContainers: [*init]}}}
---
name: a LimitRange from a file has the defaults that the server would give it
objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, max: {cpu: 500m}}]}}]
policies: {p: {overlays: [{name: r, pod: {containers: [&hungry {name: s, image: i, resources: {requests: {cpu: "1"}}}]}}]}}
notes: ["p RequestAboveLimit overlays[r]: the cpu request of container s would be above the default limit"]
then:
- unreadable: [LimitRange]
  changes: {spec: {containers: [{name: app, image: "app:1"}, *hungry]}}
---
name: two rules may each bring one resource within a LimitRange
objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, max: {cpu: "1", memory: 1Gi}}]}}]
object: {spec: {containers: [{name: app, resources: {requests: &small {cpu: 1m, memory: 1Mi}, limits: {cpu: "2", memory: 2Gi}}}]}}
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, container: {resources: {limits: {cpu: "1"}}}}]}
  b: {overlays: [{name: r, onConflict: Overwrite, container: {resources: {limits: {memory: 1Gi}}}}]}
changes: {spec: {containers: [{name: app, resources: {requests: *small, limits: {cpu: "1", memory: 1Gi}}}]}}
---
name: a runtime class that can't be read is set all the same
object: {spec: {runtimeClassName: old, nodeSelector: {runtime: old}, containers: [{name: app}]}}
unreadable: [RuntimeClass]
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {runtimeClassName: new}}]}}
changes: {spec: {runtimeClassName: new}}
---
name: what the old runtime class brought stays if a rule wants it
object: {spec: {runtimeClassName: old, nodeSelector: {pool: a, runtime: old}, containers: [{name: app}]}}
objects:
- {kind: RuntimeClass, metadata: {name: old}, scheduling: {nodeSelector: {pool: a, runtime: old}}}
- {kind: RuntimeClass, metadata: {name: new}}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {runtimeClassName: new, nodeSelector: {pool: a}}}]}}
changes: {spec: {runtimeClassName: new, nodeSelector: {runtime: null}}}
---
name: a node affinity is tested against the node that the pod names
object: &placed {spec: {nodeName: node, containers: [{name: app}]}}
objects: [{kind: Node, metadata: {name: node, labels: {cores: "8"}}}]
policies: {p: {overlays: [{name: r, pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [&many {matchExpressions: [{key: cores, operator: Gt, values: ["8"]}]}]}}}}}]}}
notes: ["p SettingConflict overlays[r]: the node affinity would rule out"]
then:
- policies: {p: {overlays: [{name: r, pod: &either {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [*many, {matchFields: [{key: metadata.name, operator: In, values: [node]}]}]}}}}}]}}
  changes: {spec: *either}
---
name: a rule that makes a Job's pod restart gets a warning
object: &job
  metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: u, controller: true}]}
  spec: {restartPolicy: Never, containers: [{name: app}]}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {restartPolicy: Always}}]}}
changes: {spec: {restartPolicy: Always}}
notes: ["p Changed", "p MayNeverEnd overlays[r]: restartPolicy Always"]
then:
- object: *job
  policies: {p: {overlays: [{name: r, container: {restartPolicy: Always}}]}}
  changes: {spec: {containers: [{name: app, restartPolicy: Always}]}}
  notes: ["p Changed", "p MayNeverEnd"]
---
name: the warning of a lower QoS class goes to the rule that causes it, in Audit too
object: &guaranteed {spec: {containers: [&app {name: app, resources: &equal {limits: {cpu: "1", memory: 1Gi}}}]}}
policies:
  a: &harmless {overlays: [{name: r, pod: {containers: [&a {name: a, image: i, resources: *equal}]}}]}
  b: &harmful {overlays: [{name: r, pod: {containers: [&b {name: b, image: i}]}}]}
changes: {spec: {containers: [*app, *a, *b]}}
notes: ["a Changed", "b Changed", "b QoSChanged overlays[r]: the pod's QoS class changes from Guaranteed to Burstable"]
then:
- object: *guaranteed
  policies: {a: *harmless, b: {<<: *harmful, mode: Audit}}
  changes: {spec: {containers: [*app, *a]}}
  notes: ["a Changed", "b Changed", "b QoSChanged"]
---
name: at a second call we fill in what the server's plugins no longer will
objects:
- {kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, max: {cpu: "1", memory: 1Gi}}]}}
- {kind: RuntimeClass, metadata: {name: vm}, overhead: {podFixed: {cpu: 10m}}, scheduling: {nodeSelector: {runtime: vm}, tolerations: [{key: vm}]}}
policies:
  first: {labels: [{key: a, value: b}]}
  later:
    match: {podSelector: {matchLabels: {late: "yes"}}}
    overlays: [{name: r, pod: {runtimeClassName: vm, initContainers: [{name: s, image: i, resources: {limits: {cpu: 10m}}}]}}]
changes: {metadata: {labels: {a: b}}}
then:
- edit: {metadata: {labels: {late: "yes"}}}
  changes:
    spec:
      runtimeClassName: vm
      overhead: {cpu: 10m}
      nodeSelector: {runtime: vm}
      tolerations: [{key: vm}]
      initContainers: [{name: s, image: i, resources: {limits: {cpu: 10m, memory: 1Gi}, requests: {memory: 1Gi}}}]
---
name: a rule that applies in a later round still gives a request below another rule's limit
policies:
  a: {overlays: [{name: r, container: {resources: {requests: {cpu: "1"}}, volumeMounts: [&mount {name: v, mountPath: /v}]}}]}
  b: {overlays: [{name: r, pod: {volumes: [{name: v, emptyDir: {}}]}, container: {resources: {limits: {cpu: "4"}}}}]}
changes:
  spec:
    volumes: [{name: v, emptyDir: {}}]
    containers: [{name: app, image: "app:1", resources: {requests: {cpu: "1"}, limits: {cpu: "4"}}, volumeMounts: [*mount]}]
---
name: the first rule wins a node label that went with the old runtime class
object: {spec: {runtimeClassName: old, nodeSelector: {k: old}, containers: [{name: app}]}}
objects:
- {kind: RuntimeClass, metadata: {name: old}, scheduling: {nodeSelector: {k: old}}}
- {kind: RuntimeClass, metadata: {name: new}}
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, pod: {runtimeClassName: new}}]}
  b: {overlays: [{name: r, pod: {nodeSelector: {k: b}}}]}
  c: {overlays: [{name: r, onConflict: Overwrite, pod: {nodeSelector: {k: c}}}]}
changes: {spec: {runtimeClassName: new, nodeSelector: {k: b}}}
notes: ["a Changed", "b Changed", "c Outranked"]
---
name: an Audit policy isn't held to a LimitRange that the enforced rules meet only after its turn
objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, default: {cpu: 50m}}]}}]
object: {spec: {containers: [&app {name: app, resources: {requests: {cpu: 50m}, limits: {cpu: 50m}}}]}}
policies:
  a: {overlays: [{name: r, pod: {containers: [{name: s, image: i, resources: {requests: {cpu: 100m}}}]}}]}
  b: {mode: Audit, overlays: [{name: r, pod: {hostname: h}}]}
  c: {overlays: [{name: r, container: {resources: {limits: {cpu: 200m}}}}]}
changes: {spec: {containers: [*app, {name: s, image: i, resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}}]}}
notes: ["a Changed", "b Changed", "c Changed"]
---
name: a sidecar isn't blamed for the QoS class that a later rule takes from it
object: {spec: {containers: [&app {name: app, resources: &equal {limits: {cpu: "1", memory: 1Gi}}}]}}
policies:
  a: {overlays: [{name: r, pod: {containers: [{name: s, image: i, resources: *equal}]}}]}
  b: {overlays: [{name: r, container: {resources: &lower {requests: {cpu: 10m}}}, containerSelector: {names: [s]}}]}
changes: {spec: {containers: [*app, {name: s, image: i, resources: {<<: [*equal, *lower]}}]}}
notes: ["a Changed", "b Changed", "b QoSChanged"]
---
name: a later rule's host alias doesn't go ahead of an earlier rule's
object: {spec: {hostAliases: [&own {ip: 192.0.2.9, hostnames: [a]}], containers: [{name: app}]}}
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, pod: {hostAliases: [&first {ip: 192.0.2.1, hostnames: [b]}]}}]}
  b: {overlays: [{name: r, onConflict: Overwrite, pod: {hostAliases: [&second {ip: 192.0.2.2, hostnames: [a, b]}]}}]}
changes: {spec: {hostAliases: [*own, *first, *second]}}
---
name: huge pages have the server sum up a pod's requests early, so a new container gets its defaults from us
kubernetes: 34
objects: [{kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, defaultRequest: {cpu: 250m}}]}}]
object: {spec: {containers: [&app {name: app, resources: {requests: {cpu: 250m, hugepages-2Mi: 2Mi}, limits: {hugepages-2Mi: 2Mi}}}]}}
policies: {p: {overlays: [{name: r, pod: {resources: {requests: {memory: 1G}}, containers: [{name: side, image: side}]}}]}}
changes: {spec: {resources: {requests: {memory: 1G}}, containers: [*app, {name: side, image: side, resources: {requests: {cpu: 250m}}}]}}
