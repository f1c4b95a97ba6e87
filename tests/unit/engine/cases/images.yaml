name: images are compared in their full form, and keep their tags and digests
object:
  spec:
    initContainers: [{name: init, image: "index.docker.io/library/busybox:1"}]
    containers:
    - {name: short, image: nginx}
    - {name: pinned, image: "a/b@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
    - &local {name: local, image: "localhost:5000/x"}
    - &similar {name: similar, image: docker.io.example.com/x}
    - &never {name: never, image: nginx, imagePullPolicy: Never}
    - &malformed {name: malformed, image: "NGINX:"}
    volumes:
    - {name: data, image: {reference: "a/data:1"}}
    - &loaded {name: loaded, image: {reference: "a/data:1", pullPolicy: Never}}
policies: {p: {imageRewrites: [{name: hub, from: docker.io, to: m.example/hub}]}}
changes:
  spec:
    initContainers: [{name: init, image: "m.example/hub/library/busybox:1"}]
    containers:
    - {name: short, image: m.example/hub/library/nginx}
    - {name: pinned, image: "m.example/hub/a/b@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
    - *local
    - *similar
    - *never
    - *malformed
    volumes: [{name: data, image: {reference: "m.example/hub/a/data:1"}}, *loaded]
then:
- {at: reconcile, defaulted: true, notes: [], counts: [p changed]}
---
name: a prefix ends at a path boundary, and a policy's first rule that fits takes the image
object: {spec: {containers: [{name: a, image: "r.example/team/x:1"}, {name: b, image: r.example/teams/x}, {name: c, image: "nginx:1"}]}}
policies:
  p:
    imageRewrites:
    - {name: team, from: r.example/team, to: t.example}
    - {name: one, from: nginx, to: t.example/web}
    - {name: rest, from: "*", to: m.example/all}
changes: {spec: {containers: [{name: a, image: "t.example/x:1"}, {name: b, image: m.example/all/r.example/teams/x}, {name: c, image: "t.example/web:1"}]}}
notes: ["p Changed imageRewrites[team]", "p Changed imageRewrites[one]", "p Changed imageRewrites[rest]"]
then:
- {notes: []}
---
name: an image is rewritten once, also where a longer from fits the result
object: {spec: {containers: [{name: a, image: old/x}, {name: b, image: m.example/hub/old/x}, {name: c, image: r.example/t/t/x}]}}
policies:
  p:
    imageRewrites:
    - {name: hub, from: docker.io, to: m.example/hub}
    - {name: moved, from: m.example/hub/old, to: m.example/new}
    - {name: up, from: r.example/t, to: r.example}
changes: {spec: {containers: [{name: a, image: m.example/hub/old/x}, {name: b, image: m.example/new/x}, {name: c, image: r.example/t/x}]}}
then:
- {at: reconcile, notes: []}
---
name: a forged record doesn't keep an image from being rewritten, and is never written back
object:
  metadata:
    annotations:
      podmutator.dev/applied: '{"v":1,"policies":{"p":{"rules":{"ownContainers[app]":"evil.example/x","rewrittenContainers[app]":"evil.example/y"}}}}'
policies: {p: {imageRewrites: [{name: all, from: "*", to: m.example}]}}
changes: {spec: {containers: [{name: app, image: "m.example/docker.io/library/app:1"}]}}
---
name: a result that isn't a reference skips the rule
object: {spec: {containers: [{name: a, image: nginx}, {name: b, image: "localhost:5000/x"}]}}
policies: {p: {imageRewrites: [{name: all, from: "*", to: m.example, pullSecret: s}]}}
notes: ["p InvalidValue imageRewrites[all]: the image localhost:5000/x would become m.example/localhost:5000/x"]
then:
- object: {spec: {containers: [{name: a, image: "nginx:5000"}]}}
  policies: {p: {imageRewrites: [{name: bare, from: nginx, to: m.example}]}}
  notes: ["p InvalidValue imageRewrites[bare]: the image nginx:5000 would become m.example:5000"]
---
name: the pull secret comes only with a rewritten image, and no removal takes it
object: {spec: {containers: [{name: app, image: q.example/x}], imagePullSecrets: [{name: own}]}}
policies: {p: {imageRewrites: &hub [{name: hub, from: docker.io, to: m.example, pullSecret: mirror}]}}
then:
- edit: {spec: {containers: [{name: app, image: x}]}}
  policies: {p: {imageRewrites: *hub}, a: {removals: [{name: r, podFields: [imagePullSecrets]}]}}
  changes: {spec: {containers: [{name: app, image: m.example/library/x}], imagePullSecrets: [{name: mirror}]}}
- {at: reconcile, notes: []}
---
name: a policy matches on, and selects by, the image that it rewrites
policies:
  p: &p
    match: {images: ["app:*"]}
    labels: [{key: mirrored, value: "yes"}]
    overlays: [{name: r, container: {env: [{name: A, value: "1"}]}, containerSelector: {images: ["app:*"]}}]
    imageRewrites: [{name: hub, from: docker.io, to: m.example, containerSelector: {images: ["app:*"]}}]
  q: {overlays: [{name: r, container: {tty: true}, containerSelector: {images: ["m.example/*"]}}]}
changes:
  metadata: {labels: {mirrored: "yes"}}
  spec: {containers: [{name: app, image: "m.example/library/app:1", env: [{name: A, value: "1"}]}]}
then:
- {at: reconcile, notes: []}
- {at: reconcile, policies: {p: *p}, notes: []}
---
name: what rules add or overwrite is rewritten too, and they know it again
policies:
  p:
    overlays:
    - name: r
      onConflict: Overwrite
      pod: {initContainers: [{name: agent, image: "agent:1"}], volumes: [{name: v, image: {reference: "data:1"}}]}
    - {name: s, onConflict: Overwrite, container: {image: "other:1"}, containerSelector: {names: [app]}}
  q: {imageRewrites: [{name: hub, from: docker.io, to: m.example}]}
changes:
  spec:
    initContainers: [{name: agent, image: "m.example/library/agent:1"}]
    containers: [{name: app, image: "m.example/library/other:1"}]
    volumes: [{name: v, image: {reference: "m.example/library/data:1"}}]
then:
- {notes: []}
- {at: reconcile, defaulted: true, notes: []}
- at: reconcile
  policies:
    p:
      overlays:
      - name: r
        onConflict: Overwrite
        pod: {initContainers: [{name: agent, image: "agent:1"}], volumes: [{name: v, image: {reference: "data:1"}}]}
      - {name: s, onConflict: Overwrite, container: {image: "other:1"}, containerSelector: {names: [app]}}
    q: {imageRewrites: [{name: hub, from: docker.io/library, to: m.example/library}]}
  notes: []
---
name: a container that a later webhook adds is rewritten, and a digest that it pins stays
policies: {p: {imageRewrites: [{name: all, from: "*", to: m.example}]}}
changes: {spec: {containers: [{name: app, image: "m.example/docker.io/library/app:1"}]}}
then:
- edit:
    spec:
      containers:
      - &pinned {name: app, image: "m.example/docker.io/library/app:1@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
      - {name: proxy, image: q.example/proxy}
  changes: {spec: {containers: [*pinned, {name: proxy, image: m.example/q.example/proxy}]}}
- {at: reconcile, notes: []}
---
name: the first policy's rewrite wins, and an Audit policy's only says what it would do
policies:
  a: {mode: Audit, imageRewrites: [{name: r, from: docker.io, to: a.example}]}
  b: {imageRewrites: [{name: r, from: docker.io, to: b.example}]}
  c: {imageRewrites: [{name: r, from: "*", to: c.example}]}
changes: {spec: {containers: [{name: app, image: "b.example/library/app:1"}]}}
notes:
- "a Changed imageRewrites[r]"
- "b Changed imageRewrites[r]"
- "c Outranked imageRewrites[r]: spec.containers[app].image goes to imageRewrites[r] of policy b"
differences: ['spec.containers[app].image: "app:1" -> "a.example/library/app:1"']
---
name: an edit of a rewrite makes a pod stale only if its images would differ
policies: {p: {imageRewrites: [{name: hub, from: docker.io, to: m.example, pullSecret: s}]}}
changes: {spec: {containers: [{name: app, image: "m.example/library/app:1"}], imagePullSecrets: [{name: s}]}}
then:
- {at: reconcile, policies: {p: {imageRewrites: [{name: renamed, from: app, to: m.example/library/app, pullSecret: s}]}}, notes: []}
- at: reconcile
  explain: true
  policies: {p: {imageRewrites: [{name: hub, from: docker.io, to: n.example, pullSecret: s}]}}
  notes: ["p NeedsRecreation imageRewrites[hub]: created before this rule was edited"]
  differences: ['spec.containers[app].image: "m.example/library/app:1" -> "n.example/library/app:1"']
- at: reconcile
  policies: {p: {}}
  notes: ["p Leftover imageRewrites[hub]: the rule was removed, but the pod still has"]
- {at: reconcile, policies: {p: {mode: Audit, imageRewrites: [{name: hub, from: docker.io, to: m.example, pullSecret: s}]}}, notes: []}
- {at: reconcile, policies: {q: {imageRewrites: [{name: hub, from: docker.io, to: m.example, pullSecret: s}]}}, notes: [], counts: [q changed]}
- at: reconcile
  policies: {q: {imageRewrites: [{name: hub, from: quay.io, to: m.example}]}}
  notes: ["q NeedsRecreation imageRewrites[hub]", "q Leftover imageRewrites[hub]: the rule was edited"]
---
name: an image volume goes with the containers that mount it
object:
  spec:
    containers: [{name: a, image: q.example/a, volumeMounts: [{name: v, mountPath: /v}]}]
    volumes: [{name: v, image: {reference: v}}, {name: w, image: {reference: w}}]
policies: {p: {imageRewrites: [{name: r, from: docker.io, to: m.example, containerSelector: {names: [a]}}]}}
changes: {spec: {volumes: [{name: v, image: {reference: m.example/library/v}}, {name: w, image: {reference: w}}]}}
---
name: a pull secret is left over once another rule gives the same image without it
policies: {b: &b {imageRewrites: [{name: r, from: docker.io, to: m.example, pullSecret: s}]}}
changes: {spec: {containers: [{name: app, image: "m.example/library/app:1"}], imagePullSecrets: [{name: s}]}}
then:
- at: reconcile
  policies: {a: {imageRewrites: [{name: r, from: docker.io, to: m.example}]}, b: *b}
  notes: ["b Leftover imageRewrites[r]: the rule has been outranked, but the pod still has spec.imagePullSecrets[s]"]
---
name: docker.io/NAME is also the official image of that name, as a from and as a to
object: {spec: {containers: [{name: a, image: "nginx:1"}, {name: b, image: bitnami/redis}, {name: c, image: redis}, {name: d, image: nginx/unit}]}}
policies:
  p:
    imageRewrites:
    - {name: nginx, from: docker.io/nginx, to: m.example/nginx}
    - {name: redis, from: bitnami/redis, to: docker.io/redis}
    - {name: rest, from: docker.io/library, to: m.example/library}
changes: {spec: {containers: [{name: a, image: "m.example/nginx:1"}, {name: b, image: docker.io/redis}, {name: c, image: redis}, {name: d, image: m.example/nginx/unit}]}}
---
name: an image that a later webhook has pinned is still our own result
object: {spec: {containers: [{name: app, image: "old.example/pause:1"}]}}
policies:
  p:
    imageRewrites: [{name: a, from: old.example, to: new.example}, {name: b, from: new.example/pause, to: c.example/pause}]
    overlays: [{name: r, container: {tty: true}, containerSelector: {images: ["new.example/*"]}}]
changes: {spec: {containers: [{name: app, image: "new.example/pause:1"}]}}
then:
- edit: {spec: {containers: [{name: app, image: "new.example/pause@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}]}}
  notes: []
- {at: reconcile, notes: []}
