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
---
name: an overlay on a volume is skipped if the server would refuse the merged source
object:
  spec:
    containers: [{name: app}]
    volumes:
    - {name: claim, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: a}}}}}
    - {name: files, projected: {sources: [{secret: {name: a}}]}}
    - {name: fibre, fc: {wwids: [a]}}
    - {name: disk, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}
    - {name: inline, csi: {driver: a}}
policies:
  p:
    overlays:
    - {name: kind, onConflict: Overwrite, volume: {ephemeral: {volumeClaimTemplate: {spec: {dataSource: {kind: Snapshot}}}}}}
    - {name: two, volume: {ephemeral: {volumeClaimTemplate: {spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: b}}}}}}
    - {name: empty, onConflict: Overwrite, volume: {ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: "0"}}}}}}}
    - {name: named, volume: {ephemeral: {volumeClaimTemplate: {metadata: {name: a}}}}}
    - {name: twice, onConflict: Overwrite, volume: {projected: {sources: [&one {secret: {name: a, items: [{key: a, path: a}]}}, *one]}}}
    - {name: both, volume: {fc: {targetWWNs: [a], lun: 1}}}
    - {name: chap, volume: {iscsi: {chapAuthSession: true}}}
    - {name: secret, volume: {csi: {nodePublishSecretRef: {name: A}}}}
notes:
- 'p SettingConflict overlays[kind]: in volume "claim", ephemeral.volumeClaimTemplate.spec.dataSource must be a PersistentVolumeClaim'
- 'p SettingConflict overlays[two]: in volume "claim", ephemeral.volumeClaimTemplate.spec has a dataSource that differs'
- 'p SettingConflict overlays[empty]: in volume "claim", ephemeral.volumeClaimTemplate.spec.resources must request storage'
- 'p SettingConflict overlays[named]: in volume "claim", ephemeral.volumeClaimTemplate.metadata can have only labels'
- 'p SettingConflict overlays[twice]: in volume "files", projected has two files'
- 'p SettingConflict overlays[both]: in volume "fibre", fc must have either'
- 'p SettingConflict overlays[chap]: in volume "disk", iscsi needs a secretRef'
- 'p SettingConflict overlays[secret]: in volume "inline", csi.nodePublishSecretRef must name'
---
name: a zero value in a volume that another rule gives is as absent as it will be on the server
policies:
  a: {overlays: [{name: r, pod: {volumes: [{name: a, persistentVolumeClaim: {claimName: a, readOnly: false}}]}}]}
  b: {overlays: [{name: r, volume: {persistentVolumeClaim: {readOnly: true}}}]}
changes: {spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: a, readOnly: true}}]}}
then:
- {defaulted: true, notes: []}
---
name: an overlay that was skipped on a volume of ours stays so once the server has given that its defaults
policies:
  p:
    volumeInjections:
    - name: r
      volumes: [&claim {name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]
      volumeMounts: [&mount {name: a, mountPath: /a}]
    overlays: [{name: r, volume: {ephemeral: {volumeClaimTemplate: {spec: {volumeMode: Block, storageClassName: raw}}}}}]
changes: {spec: {containers: [{name: app, image: "app:1", volumeMounts: [*mount]}], volumes: [*claim]}}
notes: ["p Changed", &skip 'p SettingConflict overlays[r]: volume "a" would be both']
then:
- {defaulted: true, notes: [*skip]}
---
name: an overlay that is skipped for a later rule's volume doesn't mark it as safe to evict
policies:
  a: {overlays: [{name: r, safeToEvict: true, volume: {iscsi: {chapAuthSession: true}}}]}
  b: {overlays: [{name: r, pod: {volumes: [&disk {name: a, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}]}}]}
changes: {spec: {volumes: [*disk]}}
notes: ["a SettingConflict", "b Changed"]
---
name: a volume stays safe to evict when an earlier rule keeps it as the pod's own
object: {spec: {containers: [{name: app}], volumes: [&own {name: a, secret: {secretName: a}}]}}
policies:
  a: {overlays: [{name: r, pod: {volumes: [{name: a}, {name: b}]}, container: {volumeMounts: [{name: a, mountPath: /a}]}}]}
  b: {overlays: [{name: r, safeToEvict: true, pod: {volumes: [&ours {name: b, emptyDir: {medium: Memory}}]}, container: {volumeMounts: [&mount {name: b, mountPath: /a}]}}]}
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: b}}
  spec: {containers: [{name: app, volumeMounts: [*mount]}], volumes: [*own, *ours]}
notes: ["a NameTaken", "b Changed", "b Changed"]
---
name: a removal leaves its policy's volume, also once an overlay has overwritten a part of it
policies:
  p:
    removals: [{name: r, volumeSelector: {names: ["*"]}}]
    overlays:
    - {name: mode, onConflict: Overwrite, volume: {secret: {defaultMode: 288}}}
    - {name: give, pod: {volumes: [{name: a, secret: {secretName: a, defaultMode: 256}}]}}
changes: {spec: {volumes: [{name: a, secret: {secretName: a, defaultMode: 288}}]}}
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: another rule's volume stays a namesake, though an overlay forces all in which they differ
policies:
  a: {overlays: [{name: give, pod: {volumes: [&first {name: a, secret: {secretName: a}}]}}, {name: force, onConflict: Overwrite, volume: {secret: {secretName: a}}}]}
  b: {overlays: [{name: r, safeToEvict: true, pod: {hostname: b, volumes: [{name: a, secret: {secretName: b}}]}}]}
changes: {spec: {hostname: b, volumes: [*first]}}
notes: [a Changed, b Outranked, b Changed]
---
name: a volume stays safe to evict though a later round would skip the rule that gave it
object: {spec: {containers: [{name: app, securityContext: {allowPrivilegeEscalation: false}}]}}
policies:
  a: {volumeInjections: [{name: r, safeToEvict: true, volumes: [&v {name: v, emptyDir: {}}], volumeMounts: [&mount {name: v, mountPath: /v}]}]}
  b:
    overlays:
    - name: r
      pod: {volumes: [&w {name: w, emptyDir: {}}], containers: [{name: agent, image: a, volumeMounts: [&other {name: w, mountPath: /v}]}]}
      container: {securityContext: {privileged: true}}
  c: {overlays: [{name: r, onConflict: Overwrite, container: {securityContext: {allowPrivilegeEscalation: true}}}]}
changes:
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: v}}
  spec:
    volumes: [*v, *w]
    containers:
    - {name: app, securityContext: &both {allowPrivilegeEscalation: true, privileged: true}, volumeMounts: [*mount]}
    - {name: agent, image: a, securityContext: *both, volumeMounts: [*other]}
notes: [a PathTaken, a Changed, a Changed, b Changed, c Changed, c Changed]
