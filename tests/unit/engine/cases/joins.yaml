name: a variable is joined as a whole item, once
object:
  spec:
    containers:
    - {name: own, env: [{name: OPTS, value: -Xmx1g}]}
    - {name: none}
    - {name: empty, env: [{name: OPTS}]}
    - &has {name: has, env: [{name: OPTS, value: "-a\n-agent -b"}]}
    - {name: longer, env: [{name: OPTS, value: -agent2}]}
    - {name: source, env: [&source {name: OPTS, valueFrom: {configMapKeyRef: {name: c, key: k}}}, &user {name: USER, value: $(OPTS)}]}
policies: {p: {overlays: [{name: r, onConflict: Append, container: {env: [{name: OPTS, value: -agent}]}}]}}
changes:
  spec:
    containers:
    - {name: own, env: [{name: OPTS, value: -Xmx1g -agent}]}
    - {name: none, env: [{name: OPTS, value: -agent}]}
    - {name: empty, env: [{name: OPTS, value: -agent}]}
    - *has
    - {name: longer, env: [{name: OPTS, value: -agent2 -agent}]}
    - {name: source, env: [*source, {name: OPTS, value: $(OPTS) -agent}, *user]}
then:
- {at: reconcile, defaulted: true, notes: [], counts: [p changed]}
- {at: reconcile, policies: {p: {overlays: [{name: s, onConflict: Append, container: {env: [{name: OPTS, value: -agent}]}, containerSelector: {excludeNames: [x]}}]}}, notes: []}
---
name: what another webhook does to a joined variable brings no second item
object: {spec: {containers: [{name: app, env: [{name: P, value: /own}]}]}}
policies: {p: {overlays: [{name: r, onConflict: Prepend, separator: ":", container: {env: [{name: P, value: /ours}]}}]}}
changes: {spec: {containers: [{name: app, env: [{name: P, value: "/ours:/own"}]}]}}
recordText: '{"v":1,"policies":{"p":{"rules":{"overlays[r]":"368e19170545"},"gave":{"overlays[r]":{"containers[app]":{"env[P]":"joined 433fea30"}}}}}}'
then:
- {edit: {spec: {containers: [{name: app, env: [{name: P, value: "/late:/ours:/own"}]}]}}, notes: []}
- {edit: {spec: {containers: [{name: app, env: [{name: P, value: "/ours:/own"}, {name: P, value: "$(P):/late"}]}]}}, notes: []}
- {at: reconcile, notes: []}
---
name: an edit of what is joined makes the pod stale, and leaves the old item over
object: {spec: {containers: [{name: app, args: [own], env: [{name: O, value: own}]}]}}
policies: &policies {p: {overlays: [{name: r, onConflict: Append, container: {args: [-x], env: [{name: O, value: -a -b}]}}]}}
changes: {spec: {containers: [{name: app, args: [own, -x], env: [{name: O, value: own -a -b}]}]}}
then:
- at: reconcile
  policies: {p: {overlays: [{name: r, onConflict: Append, container: {args: [-x], env: [{name: O, value: -a}]}}]}}
  notes: ["p NeedsRecreation overlays[r]", "p Leftover overlays[r]: the rule was edited, but the pod still has its part of spec.containers[app].env[O]"]
- at: reconcile
  policies: {p: {overlays: [{name: r, onConflict: Prepend, container: {args: [-x], env: [{name: O, value: -a -b}]}}]}}
  notes: ["p NeedsRecreation overlays[r]", "p Leftover overlays[r]"]
- {at: reconcile, policies: *policies, notes: []}
- {at: reconcile, policies: {q: {overlays: [{name: a, onConflict: Append, container: {args: [-x]}}, {name: b, onConflict: Append, container: {env: [{name: O, value: -a -b}]}}]}}, notes: [], counts: [q changed]}
- {at: reconcile, policies: {q: {}}, notes: ["q Leftover overlays[a]", "q Leftover overlays[b]"]}
---
name: an optional source can't be joined
object: {spec: {containers: [{name: app, env: [{name: O, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}]}]}}
policies: {p: {overlays: [{name: r, onConflict: Append, container: {env: [{name: O, value: x}, {name: B, value: "1"}]}}]}}
notes: ['p SettingConflict overlays[r]: container "app" has O from an optional source']
---
name: joins compose, also onto what Keep and Overwrite give, and outrank a later Overwrite or removal
object: {spec: {containers: [{name: app, args: [own], env: [{name: O, value: own}, {name: J, value: own}]}]}}
policies:
  a: &a
    overlays:
    - {name: r, onConflict: Overwrite, container: {args: [a], env: [{name: O, value: a}, &s {name: S, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}}
    - {name: k, container: {env: [{name: K, value: a}]}}
  b: &b {overlays: [{name: r, onConflict: Append, container: &all {args: [b], env: [{name: O, value: b}, {name: J, value: b}, {name: K, value: b}, {name: S, value: b}]}}]}
  c: &c {overlays: [{name: r, onConflict: Prepend, container: {args: [c], env: [{name: O, value: c}, {name: J, value: c}]}}]}
  d:
    removals: [{name: r, containerFields: [args]}]
    overlays: [{name: r, onConflict: Overwrite, container: {env: [{name: J, value: d}]}}]
changes:
  spec:
    containers:
    - name: app
      args: [c, a, b]
      env: [{name: O, value: c a b}, {name: J, value: c own b}, *s, {name: S, value: $(S) b}, {name: K, value: a b}]
notes: [a Changed, a Changed, b Changed, c Changed, "d Outranked removals[r]", "d Outranked overlays[r]"]
then:
- {at: reconcile, defaulted: true, notes: [d Outranked, d Outranked]}
- {at: reconcile, policies: {a: *a, b: *b, c: *c}, notes: []}
---
name: arguments join as one run, and DNS settings and affinity terms one by one
object:
  spec:
    dnsConfig: {searches: [own.example, both.example], nameservers: [192.0.2.1]}
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [&own {topologyKey: own}]}}
    containers: [{name: app, command: [java], args: [--flag, own, x]}]
policies:
  p:
    overlays:
    - name: r
      onConflict: Prepend
      pod:
        dnsConfig: {searches: [a.example, both.example, b.example]}
        affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [&ours {topologyKey: ours}, *own]}}
      container: {command: [tini, --], args: [--flag, x]}
changes:
  spec:
    dnsConfig: {searches: [a.example, b.example, own.example, both.example]}
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [*ours, *own]}}
    containers: [{name: app, command: [tini, --, java], args: [--flag, x, --flag, own, x]}]
then:
- {at: reconcile, notes: []}
- policies: {p: {overlays: [{name: s, onConflict: Append, pod: {dnsConfig: {nameservers: [192.0.2.2, 192.0.2.3, 192.0.2.4]}}}]}}
  notes: ["p SettingConflict overlays[s]: dnsConfig takes at most 3 nameservers"]
---
name: required node affinity is ANDed into each term
object:
  spec:
    containers: [{name: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - {matchExpressions: [&a {key: a, operator: Exists}]}
          - &implied {matchExpressions: [{key: b, operator: Exists}, &y {key: "y", operator: Exists}]}
          - {}
policies:
  p:
    overlays:
    - name: r
      onConflict: Append
      pod: &spot
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [&x {key: x, operator: Exists}]}, {matchExpressions: [*y]}]
changes:
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [*a, *x]}, {matchExpressions: [*a, *y]}, *implied, {}]
then:
- {at: reconcile, notes: []}
- {at: reconcile, policies: {p: {overlays: [{name: r, onConflict: Prepend, pod: *spot}]}}, notes: []}
---
name: a DaemonSet's pod gets required affinity only if its node passes
object:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, controller: true}]}
  spec:
    containers: [{name: app}]
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: &pin [{key: metadata.name, operator: In, values: [node]}]}]}}}
objects: [{kind: Node, metadata: {name: node}}]
policies:
  p:
    overlays:
    - name: r
      onConflict: Append
      pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: &spot [{key: spot, operator: Exists}]}]}}}}
notes: ["p SettingConflict overlays[r]: the node affinity would rule out the pod's own node"]
then:
- objects: [{kind: Node, metadata: {name: node, labels: {spot: "true"}}}]
  changes: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: *pin, matchExpressions: *spot}]}}}}}
---
name: added containers go after or before the pod's own
object: {spec: {initContainers: [{name: init}], containers: [{name: app}]}}
policies:
  p: {overlays: [{name: r, onConflict: Append, pod: &last {initContainers: [&i {name: i, image: a}], containers: [&c {name: c, image: a}]}}]}
  q: &q {overlays: [{name: r, onConflict: Prepend, pod: {initContainers: [&j {name: j, image: a}], containers: [&d {name: d, image: a}]}}]}
changes: {spec: {initContainers: [*j, {name: init}, *i], containers: [*d, {name: app}, *c]}}
then:
- {at: reconcile, notes: []}
- {at: reconcile, policies: {p: {overlays: [{name: r, pod: *last}]}, q: *q}, notes: ["p NeedsRecreation overlays[r]"]}
---
name: first is the first of the author's, regular ones ahead, and stays that container
object: {spec: {initContainers: [{name: init, image: "java:1"}], containers: [{name: proxy, image: p}, {name: a, image: "java:1"}, {name: b, image: "java:1"}]}}
policies:
  p:
    overlays:
    - {name: sidecar, onConflict: Prepend, pod: {containers: [&ours {name: ours, image: "java:1"}]}}
    - {name: r, onConflict: Overwrite, container: {image: other}, containerSelector: {first: true, images: ["java:*"]}}
    - {name: s, container: {tty: true}, containerSelector: {first: true}}
changes: {spec: {containers: [*ours, &proxy {name: proxy, image: p, tty: true}, &a {name: a, image: other}, &b {name: b, image: "java:1"}]}}
then:
- {edit: {spec: {containers: [{name: late, image: "java:1"}, *ours, *proxy, *a, *b]}}, notes: []}
- {at: reconcile, notes: []}
---
name: joins with different separators each know their item again
object: {spec: {containers: [{name: app, env: [{name: A, value: own}]}]}}
policies:
  p:
    overlays:
    - {name: a, onConflict: Append, container: {env: [{name: A, value: a}]}}
    - {name: b, onConflict: Append, separator: ",", container: {env: [{name: A, value: b}]}}
    - {name: c, onConflict: Append, separator: "", container: {env: [{name: A, value: c}]}}
    - {name: d, onConflict: Prepend, separator: ":", container: {env: [{name: A, value: d}]}}
    - {name: e, onConflict: Prepend, container: {env: [{name: A, value: e}]}}
changes: {spec: {containers: [{name: app, env: [{name: A, value: "e d:own a,bc"}]}]}}
then:
- {at: reconcile, notes: []}
---
name: a list has our items in any order, and joining the pod's own variable hides nothing new
object: {spec: {containers: [{name: app, envFrom: &sources [{configMapRef: {name: c}}], env: [{name: NO_PROXY, value: aa}]}]}}
policies: {p: {overlays: [{name: r, onConflict: Append, separator: ",", container: {env: [{name: NO_PROXY, value: "a,b"}]}}]}}
changes: {spec: {containers: [{name: app, envFrom: *sources, env: [{name: NO_PROXY, value: "aa,a,b"}]}]}}
notes: [p Changed]
then:
- {edit: {spec: {containers: [{name: app, env: [{name: NO_PROXY, value: "a,aa,b"}]}]}}, notes: []}
