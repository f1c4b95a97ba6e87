# tests/e2e/overlay_cases.yaml has more, which the API server judges.
name: a taken name gets the whole rule skipped
object: {spec: {containers: [{name: c, image: own}]}}
policies: {p: {overlays: [{name: r, onConflict: Overwrite, pod: {hostname: h, containers: [{name: b, image: i}, {name: c, image: i}]}}]}}
notes: ['p NameTaken overlays[r]: the pod has its own container "c"']
then:
- object: {spec: {containers: [{name: c, image: i}]}}
  policies: {p: {overlays: [{name: r, pod: {initContainers: [{name: c, image: i}]}}]}}
  notes: ['p NameTaken overlays[r]: the pod has its own container "c"']
- object: {spec: {volumes: [{name: v, secret: {secretName: own}}], containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {volumes: [{name: v, emptyDir: {}}]}, container: {volumeMounts: [{name: v, mountPath: /v}]}}]}}
  notes: ['p NameTaken overlays[r]: the pod has another volume named "v"']
- object: {spec: {volumes: [{name: v, secret: {secretName: own}}], containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {volumes: [{name: v, emptyDir: {}}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}}]}}
  notes: ['p NameTaken overlays[r]: the pod has another volume named "v"']
---
name: what other rules gave a container goes with it, when its own rule is skipped
policies:
  a: {overlays: [{name: r, container: {tty: true}, containerSelector: {names: [c]}}]}
  b: {overlays: [{name: r, pod: {containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}}]}
notes: ['b SettingConflict overlays[r]: the pod has no volume "v"']
record: {}
---
name: a container isn't left without its volume when an earlier rule changes what is selected
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, container: {image: other}}]}
  b:
    overlays:
    - name: r
      containerSelector: {images: ["app:*"]}
      pod: {volumes: [{name: v}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}
changes: {spec: {containers: [{name: app, image: other}]}}
notes: ["a Changed", "b SettingConflict"]
---
name: of two rules that add different containers of one name, the first wins
policies:
  a: {overlays: [{name: r, pod: {containers: [{name: c, image: a}]}}]}
  b: {overlays: [{name: r, pod: {hostname: h, containers: [{name: c, image: b}]}}]}
changes: {spec: {containers: [{name: app, image: "app:1"}, {name: c, image: a}]}}
notes: ["a Changed", "b Outranked overlays[r]: container c goes to overlays[r] of policy a"]
---
name: mounts, devices and claims must fit the pod
object: {spec: {volumes: [{name: v}], containers: [{name: app, volumeMounts: [{name: v, mountPath: /a/b}]}]}}
policies: {p: {overlays: [{name: r, container: {volumeMounts: [{name: v, mountPath: /a, readOnly: true}]}}]}}
notes: ['p ReadOnlyParent overlays[r]: in container']
then:
- object: {spec: {volumes: [{name: v}], containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {volumeDevices: [{name: v, devicePath: /d}]}}]}}
  notes: ['p SettingConflict overlays[r]: container app: no claim']
- object: {spec: {volumes: [{name: v}, {name: d, ephemeral: {}}], containers: [{name: app, volumeMounts: [{name: v, mountPath: /d}]}]}}
  policies: {p: {overlays: [{name: r, container: {volumeDevices: [{name: d, devicePath: /d}]}}]}}
  notes: ['p PathTaken overlays[r]: container app would have a mount and a device']
- object: {spec: {volumes: [{name: d, ephemeral: {}}], containers: [{name: app, volumeMounts: [{name: d, mountPath: /m}]}]}}
  policies: {p: {overlays: [{name: r, container: {volumeDevices: [{name: d, devicePath: /d}]}}]}}
  notes: ['p SettingConflict overlays[r]: container app: a mount and a device']
- object: {spec: {volumes: [{name: d, ephemeral: {}}], containers: [{name: app, volumeDevices: [{name: d, devicePath: /d}]}]}}
  policies: {p: {overlays: [{name: r, pod: {hostUsers: false}}]}}
  notes: ['p SettingConflict overlays[r]: container app: hostUsers: false excludes']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {resources: {claims: [{name: gpu}]}}}]}}
  notes: ['p SettingConflict overlays[r]: container app: the pod has no resource claim']
---
name: requests and limits are compared as amounts
object: {spec: {containers: [{name: app, resources: {requests: {memory: 1Gi}}}]}}
policies: {p: {overlays: [{name: r, container: {resources: {limits: {memory: 1G}}}}]}}
notes: ['p RequestAboveLimit overlays[r]: the memory request of container app']
then:
- object: {spec: {containers: [{name: app, resources: {requests: {cpu: 300m}}}]}}
  policies: {p: {overlays: [{name: r, container: {resources: {limits: {cpu: 0.3}}}}]}}
  changes: {spec: {containers: [{name: app, resources: {requests: {cpu: 300m}, limits: {cpu: 0.3}}}]}}
- object: {spec: {containers: [{name: app, resources: {requests: {example.com/gpu: "1"}, limits: {example.com/gpu: "1"}}}]}}
  policies: {p: {overlays: [{name: r, onConflict: Overwrite, container: {resources: {limits: {example.com/gpu: 2}}}}]}}
  notes: ['p SettingConflict overlays[r]: the example.com/gpu request of container app would differ']
- object: {spec: {resources: {requests: {cpu: "1"}}, containers: [{name: a}, {name: b}]}}
  policies: {p: {overlays: [{name: r, container: {resources: {requests: {cpu: 600m}}}}]}}
  notes: ['p RequestAboveLimit overlays[r]: the containers']
- object: {spec: {resources: {requests: {cpu: "1"}}, initContainers: [{name: a}], containers: [{name: b}]}}
  policies: {p: {overlays: [{name: r, container: {resources: &some {requests: {cpu: 600m}}}}]}}
  changes: {spec: {initContainers: [{name: a, resources: *some}], containers: [{name: b, resources: *some}]}}
- object: {spec: {resources: {limits: {cpu: "1"}}, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {resources: {requests: {cpu: 1}, limits: {cpu: 2}}}}]}}
  notes: ['p RequestAboveLimit overlays[r]: the cpu limit of container app']
---
name: settings that exclude each other
object: {spec: {containers: [{name: app, securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}}]}}
policies: {p: {overlays: [{name: r, container: {securityContext: {allowPrivilegeEscalation: false}}}]}}
notes: ['p PrivilegeConflict overlays[r]: container app: CAP_SYS_ADMIN']
then:
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {securityContext: {procMount: Unmasked}}}]}}
  notes: ['p PrivilegeConflict overlays[r]: container app: procMount']
- object: {spec: {hostIPC: true, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {hostUsers: false}}]}}
  notes: ['p SettingConflict overlays[r]: hostUsers: false excludes']
- object: {spec: {hostIPC: true, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {securityContext: {sysctls: [{name: kernel.sem}]}}}]}}
  notes: ['p SettingConflict overlays[r]: hostIPC excludes']
- object: {spec: {hostNetwork: true, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {hostnameOverride: h}}]}}
  notes: ['p SettingConflict overlays[r]: hostnameOverride excludes']
- object: {spec: {restartPolicy: Never, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}}]}}
  notes: ['p SettingConflict overlays[r]: container app: a pod that never restarts']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {lifecycle: {postStart: {sleep: {seconds: 31}}}}}]}}
  notes: ['p SettingConflict overlays[r]: container app: the grace period']
- object: {spec: {os: {name: linux}, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {securityContext: {windowsOptions: {runAsUserName: u}}}}]}}
  notes: ['p SettingConflict overlays[r]: a Linux pod']
- object: {spec: {os: {name: windows}, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {resources: {limits: {cpu: 1}}}}]}}
  notes: ['p Windows overlays[r]: a Windows pod']
- object: {spec: {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, onConflict: Overwrite, container: {securityContext: {windowsOptions: {hostProcess: false}}}}]}}
  notes: ['p Windows overlays[r]: a container']
- object: {metadata: {ownerReferences: [{kind: DaemonSet, name: d, controller: true}]}, spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {nodeName: other}}]}}
  notes: ['p SettingConflict overlays[r]: a DaemonSet']
---
name: the baseline level forbids only what the rule itself would add
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}]
object: {spec: {containers: [{name: app}]}}
policies: {p: {overlays: [{name: r, container: {securityContext: {privileged: true}}}]}}
notes: ['p PodSecurity overlays[r]: the namespace enforces Pod Security "baseline"']
then:
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {securityContext: {capabilities: {add: [NET_ADMIN]}}}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {securityContext: {seccompProfile: {type: Unconfined}}}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {containers: [{name: c, image: i, securityContext: {privileged: true}}]}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {hostPID: true, containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {securityContext: {runAsUser: 0, capabilities: {add: [CHOWN]}}}}]}}
  changes: {spec: {containers: [{name: app, securityContext: {runAsUser: 0, capabilities: {add: [CHOWN]}}}]}}
---
name: the restricted level forbids more
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
object: {spec: {containers: [{name: app}]}}
policies: {p: {overlays: [{name: r, container: {securityContext: {runAsUser: 0}}}]}}
notes: ['p PodSecurity overlays[r]: the namespace enforces Pod Security "restricted"']
then:
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, container: {securityContext: {capabilities: {add: [CHOWN]}}}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {volumes: [{name: v, nfs: {server: s, path: /}}]}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {containers: [{name: c, image: i}]}}]}}
  notes: ['p PodSecurity overlays[r]: the namespace']
- object: {spec: {containers: [{name: app}]}}
  policies: {p: {overlays: [{name: r, pod: {containers: [&hardened {name: c, image: i, securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}}]}}
  changes: {spec: {containers: [{name: app}, *hardened]}}
---
name: under restricted, a later rule may harden an added container, but it must do so
objects: [{kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
policies:
  a: &adds {overlays: [{name: r, pod: {containers: [{name: c, image: i}]}}]}
  b: {overlays: [{name: r, container: {securityContext: &hardened {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}}]}
changes:
  spec: {containers: [{name: app, image: "app:1", securityContext: *hardened}, {name: c, image: i, securityContext: *hardened}]}
then:
- object: {}
  policies: {a: *adds, b: {overlays: [{name: r, pod: {securityContext: {fsGroup: 1}}}]}}
  changes: {spec: {securityContext: {fsGroup: 1}}}
  notes: ["a PodSecurity overlays[r]", "b Changed"]
---
name: a rule may make room for its own container, but is skipped if it loses that value
object: &brief {spec: {terminationGracePeriodSeconds: 30, containers: [{name: app}]}}
policies:
  b: &drains
    overlays:
    - name: r
      onConflict: Overwrite
      pod:
        terminationGracePeriodSeconds: 60
        initContainers: [&proxy {name: proxy, image: i, restartPolicy: Always, lifecycle: {preStop: {sleep: {seconds: 45}}}}]
changes: {spec: {terminationGracePeriodSeconds: 60, initContainers: [*proxy]}}
then:
- object: *brief
  policies: {a: {overlays: [{name: r, pod: {hostname: h}}]}, b: *drains}
  changes: {spec: {hostname: h, terminationGracePeriodSeconds: 60, initContainers: [*proxy]}}
- object: *brief
  policies: {a: {overlays: [{name: r, onConflict: Overwrite, pod: {terminationGracePeriodSeconds: 30}}]}, b: *drains}
  notes: ["b SettingConflict overlays[r]: container proxy: the grace period is too short"]
---
name: a container that is taken back is in no other rule's way
policies:
  a: {volumeInjections: [{name: r, volumes: [{name: w}], volumeMounts: [{name: w, mountPath: /v}]}]}
  b: {overlays: [{name: r, pod: {containers: [{name: c, image: i, volumeMounts: [{name: missing, mountPath: /v}]}]}}]}
changes: {spec: {volumes: [{name: w}], containers: [{name: app, image: "app:1", volumeMounts: [{name: w, mountPath: /v}]}]}}
notes: [a Changed, b SettingConflict]
---
name: a rule that a later injection clears the way for applies at once
object: {spec: {volumes: [{name: v, secret: {}}], containers: [{name: app}]}}
policies:
  a: {overlays: [{name: r, pod: {hostname: h, volumes: [{name: v, emptyDir: {}}]}, container: {volumeMounts: [{name: v, mountPath: /v}]}}]}
  b: {volumeInjections: [{name: r, volumes: [{name: w}], volumeMounts: [{name: w, mountPath: /v}]}]}
changes:
  spec: {hostname: h, volumes: [{name: v, secret: {}}, {name: w}], containers: [{name: app, volumeMounts: [{name: w, mountPath: /v}]}]}
---
name: a mount that another rule wrote is judged as one that the pod came with
policies:
  a: {volumeInjections: [{name: r, volumes: [{name: v}], volumeMounts: [&mount {name: v, mountPath: /v}]}]}
  b: {overlays: [{name: r, pod: {hostname: h, volumes: [{name: v, secret: {}}]}, container: {volumeMounts: [*mount]}}]}
changes: {spec: {hostname: h, volumes: [{name: v}], containers: [{name: app, image: "app:1", volumeMounts: [*mount]}]}}
notes: [a Changed, b Outranked, b Changed]
---
name: a rule that a later one's pod-level setting clears the way for applies at once
object: {spec: {containers: [{name: app, securityContext: {runAsNonRoot: true}}]}}
policies:
  a: {overlays: [{name: r, pod: {hostname: h}, container: {securityContext: {runAsUser: 0}}}]}
  b: {overlays: [{name: r, onConflict: Overwrite, pod: {securityContext: {runAsUser: 1000}}}]}
changes: {spec: {hostname: h, securityContext: {runAsUser: 1000}}}
notes: [a Changed, b Changed]
---
name: a profile that the server will copy from its annotation is kept now as it would be then
object:
  metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/own}}
  spec: {containers: [{name: app}]}
policies:
  a: {overlays: [{name: r, container: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}]}
  b: {overlays: [{name: r, onConflict: Overwrite, container: {tty: true, securityContext: {appArmorProfile: {type: Unconfined}}}}]}
changes: {spec: {containers: [{name: app, tty: true, securityContext: {appArmorProfile: {type: Localhost, localhostProfile: own}}}]}}
notes: [b Outranked, b Changed]
