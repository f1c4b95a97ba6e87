name: an overlay merges into the volumes that have its source, and may mark them safe to evict
object:
  spec:
    containers: [{name: app}]
    volumes: [{name: a, emptyDir: {}}, &own {name: own, emptyDir: {sizeLimit: 5Gi}}, &other {name: other, emptyDir: {}}, &host {name: ah, hostPath: {path: /}}]
policies: {p: {overlays: [{name: r, safeToEvict: true, volumeSelector: {names: ["a*", own]}, volume: {emptyDir: {sizeLimit: 1024Mi}}}]}}
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: "a,own"}}
  spec: {volumes: [{name: a, emptyDir: {sizeLimit: 1024Mi}}, *own, *other, *host]}
then:
- {at: reconcile, defaulted: true, notes: [], counts: [p changed, p keptOwn]}
- {at: reconcile, policies: {p: {overlays: [{name: r, safeToEvict: true, volumeSelector: {names: [a, own]}, volume: {emptyDir: {sizeLimit: 1Gi}}}]}}, notes: []}
- at: reconcile
  policies: {p: {overlays: [{name: r, safeToEvict: true, onConflict: Overwrite, volumeSelector: {names: [a, own]}, volume: {emptyDir: {sizeLimit: 1Gi}}}]}}
  notes: ["p NeedsRecreation overlays[r]"]
---
name: volumes that rules give are merged into, in either order, and those rules know them again
policies:
  a: &a {volumeInjections: [{name: r, volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /a}]}]}
  b: &b {overlays: [{name: r, onConflict: Overwrite, pod: {volumes: [{name: b, emptyDir: {medium: Memory}}]}}]}
  c: {overlays: [{name: cap, volume: {emptyDir: {sizeLimit: 1Gi}}}]}
  d: &d {overlays: [{name: r, onConflict: Overwrite, pod: {volumes: [{name: d}]}}]}
changes:
  spec:
    containers: [{name: app, image: "app:1", volumeMounts: [{name: a, mountPath: /a}]}]
    volumes: [{name: a, emptyDir: {sizeLimit: 1Gi}}, {name: b, emptyDir: {medium: Memory, sizeLimit: 1Gi}}, {name: d, emptyDir: {sizeLimit: 1Gi}}]
then:
- {defaulted: true, notes: []}
- {at: reconcile, notes: []}
- {at: reconcile, policies: {a: *a, b: *b, c: {}, d: *d}, notes: ["c Leftover overlays[cap]"]}
---
name: an overlay on a volume is skipped if the pod couldn't have the result
object:
  metadata: {name: db-0, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}
  spec:
    containers: [{name: app, volumeMounts: [{name: h, mountPath: /h, subPath: x}]}]
    volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}, {name: h, hostPath: {path: /h}}]
policies:
  p:
    overlays:
    - {name: r, onConflict: Overwrite, volume: {persistentVolumeClaim: {claimName: other}}}
    - {name: s, onConflict: Overwrite, volume: {hostPath: {type: File}}}
notes: ['p SettingConflict overlays[r]: volume "data" must stay', "p SettingConflict overlays[s]"]
---
name: an overlay marks its own volumes as safe to evict, but not a namesake that the pod keeps
object: {spec: {containers: [{name: app}], volumes: [&own {name: own, hostPath: {path: /data}}]}}
policies: {p: {overlays: [{name: r, safeToEvict: true, pod: {volumes: [{name: own, emptyDir: {}}, &ours {name: ours, emptyDir: {}}]}}]}}
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: ours}}
  spec: {volumes: [*own, *ours]}
then:
- {at: reconcile, notes: []}
