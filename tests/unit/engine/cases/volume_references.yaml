name: a variable's file needs an emptyDir, in the pod's containers and in added ones
policies:
  p: {overlays: [{name: r, container: {env: [&variable {name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: A}}}]}}]}
notes: ['p SettingConflict overlays[r]: the pod has no volume "v"']
then:
- object: &secret {spec: {containers: [{name: app}], volumes: [{name: v, secret: {secretName: s}}]}}
  notes: ['p SettingConflict overlays[r]: container "app" reads A from volume "v", which must be an emptyDir']
- object: &empty {spec: {containers: [{name: app}], volumes: [{name: v, emptyDir: {}}]}}
  changes: {spec: {containers: [{name: app, env: [*variable]}]}}
- object: *secret
  policies: {p: {overlays: [{name: r, pod: {containers: [&added {name: c, image: i, env: [*variable]}]}}]}}
  notes: ['p SettingConflict overlays[r]: container "c" reads A']
- object: *empty
  changes: {spec: {containers: [{name: app}, *added]}}
- object: *empty
  policies: {p: {overlays: [{name: r, pod: {containers: [*added], volumes: [{name: v, emptyDir: {medium: Memory}}]}}]}}
  notes: [p NameTaken]
---
name: an image volume has a subPath from 1.33
policies:
  p:
    volumeInjections:
    - {name: r, volumes: &volumes [{name: v, image: {reference: i}}], volumeMounts: &mounts [{name: v, mountPath: /v, subPath: a}]}
kubernetes: 32
notes: ['p SettingConflict volumeInjections[r]: in container "app", volume "v" is an image']
then:
- kubernetes: 33
  changes: {spec: {containers: [{name: app, image: "app:1", volumeMounts: *mounts}], volumes: *volumes}}
- kubernetes: 32
  object: {spec: {containers: [{name: app, volumeMounts: *mounts}], volumes: [{name: v, emptyDir: {}}]}}
  policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {volumes: *volumes}}]}}
  notes: [p SettingConflict]
- kubernetes: 37
  object: {spec: {containers: [{name: app, volumeMounts: [{name: v, mountPath: /v, bindMountOptions: [noexec]}]}], volumes: [{name: v, emptyDir: {}}]}}
  notes: [p SettingConflict]
---
name: a subPathExpr needs its variables, wherever they come from
policies:
  p:
    volumeInjections:
    - {name: r, volumes: &volumes [{name: v, emptyDir: {}}], volumeMounts: &mounts [{name: v, mountPath: /v, subPathExpr: "$$(A)/$(DB_PORT)/$(B)"}]}
notes: ['p SettingConflict volumeInjections[r]: container "app" would have no value of B']
then:
- at: reconcile
  notes: [p SettingConflict]
- object: {spec: {containers: [{name: app, envFrom: &sources [{configMapRef: {name: c}}]}]}}
  changes: {spec: {containers: [{name: app, envFrom: *sources, volumeMounts: *mounts}], volumes: *volumes}}
- object: {spec: {containers: [{name: app, env: [{name: B, value: b}]}]}}
  at: reconcile
  notes: [p NeedsRecreation]
- object: {spec: {containers: [{name: app}]}}
  policies:
    p: {volumeInjections: [{name: r, volumes: *volumes, volumeMounts: *mounts}]}
    q: {overlays: [{name: r, container: {env: &env [{name: B, value: b}]}}]}
  changes: {spec: {containers: [{name: app, env: *env, volumeMounts: *mounts}], volumes: *volumes}}
- object: {spec: {containers: [{name: app, env: *env, volumeMounts: *mounts}], volumes: *volumes}}
  policies: {p: {overlays: [{name: r, onConflict: Overwrite, container: {env: [{name: B, value: ""}]}}]}}
  notes: [p SettingConflict]
---
name: a claim is a block device or a file system
object:
  spec:
    volumes: [{name: d, persistentVolumeClaim: {claimName: c}}]
    containers: [{name: app, volumeDevices: [{name: d, devicePath: /d}]}]
policies: {p: {overlays: [{name: r, pod: {containers: [{name: c, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}]}}
notes: ['p SettingConflict overlays[r]: volume "d" would be both a block device and a mount']
then:
- policies:
    p:
      overlays:
      - name: r
        onConflict: Overwrite
        pod:
          volumes:
          - name: d
            ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
  notes: ['p SettingConflict overlays[r]: container app: only a claim with volumeMode: Block']
---
name: a StatefulSet's claim may change in all but its name
object:
  metadata:
    name: db-0
    generateName: db-
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u, controller: true}]
  spec: {containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: other}}]}}]}}
notes: ['p SettingConflict overlays[r]: volume "data" must stay the claim']
then:
- at: reconcile
  notes: [p SettingConflict]
- policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {volumes: &volumes [{name: data, persistentVolumeClaim: {claimName: data-db-0, readOnly: true}}]}}]}}
  changes: {spec: {volumes: *volumes}}
---
name: /var/run is /run, also among many mounts
object:
  spec:
    volumes: [{name: s, secret: {secretName: s}}]
    containers:
    - name: app
      volumeMounts: [{name: s, mountPath: /run/a}, {name: s, mountPath: /var/run/b/c},
                     {name: s, mountPath: /1}, {name: s, mountPath: /2}, {name: s, mountPath: /3},
                     {name: s, mountPath: /4}, {name: s, mountPath: /5}, {name: s, mountPath: /6},
                     {name: s, mountPath: /7}, {name: s, mountPath: /8}, {name: s, mountPath: /9},
                     {name: s, mountPath: /10}, {name: s, mountPath: /11}, {name: s, mountPath: /12},
                     {name: s, mountPath: /13}, {name: s, mountPath: /14}, {name: s, mountPath: /15}]
policies:
  p:
    overlays:
    - {name: same, container: {volumeMounts: [{name: s, mountPath: /var/run/a}]}}
    - {name: below, container: {volumeMounts: [{name: s, mountPath: /var/run/a/b}]}}
    - {name: above, container: {volumeMounts: [{name: s, mountPath: /run/b}]}}
notes: ['p PathTaken overlays[same]', 'p ReadOnlyParent overlays[below]', 'p ReadOnlyParent overlays[above]']
---
name: a container that we add gets a token only if the pod has one
object: {spec: {containers: [{name: app}]}}
policies:
  p:
    overlays:
    - name: r
      pod:
        volumes: &volumes [{name: s, secret: {secretName: s}}]
        containers: [&added {name: c, image: i, volumeMounts: [{name: s, mountPath: /run/secrets}]}]
changes: {spec: {volumes: *volumes, containers: [{name: app}, *added]}}
then:
- object: {spec: {containers: [{name: app}]}}
  defaulted: true
  notes: ['p ReadOnlyParent overlays[r]: in container "c", /var/run/secrets/kubernetes.io/serviceaccount would be']
---
name: where the pod doesn't tell a file from a directory, the outer mount's readOnly decides
policies:
  p: {volumeInjections: [{name: r, volumes: [&host {name: h, hostPath: {path: /h}}], volumeMounts: [&ours {name: h, mountPath: /a/b}]}]}
object: {spec: {volumes: [&config {name: c, configMap: {name: c}}], containers: [{name: app, volumeMounts: [{name: c, mountPath: /a, readOnly: true}]}]}}
notes: [p ReadOnlyParent]
then:
- object: {spec: {volumes: [*config], containers: [{name: app, volumeMounts: [&own {name: c, mountPath: /a}]}]}}
  changes: {spec: {volumes: [*config, *host], containers: [{name: app, volumeMounts: [*own, *ours]}]}}
---
name: a device or a resource claim of ours means the rule's own
object:
  spec:
    volumes: [{name: d, persistentVolumeClaim: {claimName: theirs}}, {name: e, persistentVolumeClaim: {claimName: e}}]
    resourceClaims: [{name: gpu, resourceClaimName: theirs}, {name: nic, resourceClaimName: nic}]
    containers:
    - name: app
      volumeDevices: [{name: e, devicePath: /dev/e}]
      resources: {claims: [{name: nic}]}
policies:
  p:
    overlays:
    - name: device
      pod: {volumes: [{name: d, persistentVolumeClaim: {claimName: ours}}]}
      container: {volumeDevices: [{name: d, devicePath: /dev/d}]}
    - name: claim
      pod: {resourceClaims: [{name: gpu, resourceClaimName: ours}]}
      container: {resources: {claims: [{name: gpu}]}}
notes: ['p NameTaken overlays[device]', 'p NameTaken overlays[claim]']
---
name: a running pod lacks a directory under its ConfigMap, whether or not the mount says readOnly
policies:
  p: {volumeInjections: [{name: r, volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /a/b}]}]}
object: {spec: {volumes: [&config {name: c, configMap: {name: c}}], containers: [{name: app, volumeMounts: [{name: c, mountPath: /a, readOnly: true}]}]}}
at: reconcile
notes: [p NeedsRecreation]
then:
- object: {spec: {volumes: [*config], containers: [{name: app, volumeMounts: [{name: c, mountPath: /a}]}]}}
  at: reconcile
  notes: [p NeedsRecreation]
