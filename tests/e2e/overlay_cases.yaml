# For test_overlays.py, which gives each of these overlays to each of these pods.

# Every one changes the pod "busy". Values are spelled in ways that the server respells.
overlays:
  env: {container: {env: [{name: A, value: ""}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}}
  forced-env: {onConflict: Overwrite, container: {env: [{name: A, value: ""}], envFrom: [{configMapRef: {name: c}, prefix: ""}]}}
  requests: {onConflict: Overwrite, container: {resources: {requests: {cpu: 0.5, memory: 1024Mi}}}}
  limits: {onConflict: Overwrite, container: {resources: {limits: {cpu: "1.0", memory: 1e9}}}}
  huge-pages: {container: {resources: {limits: {hugepages-2Mi: 2Mi}}}}
  probe: {onConflict: Overwrite, container: {livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}}}
  sleep: {container: {lifecycle: {preStop: {sleep: {seconds: 20}}}}}
  short-grace: {onConflict: Overwrite, pod: {terminationGracePeriodSeconds: 0}}
  port: {onConflict: Overwrite, container: {ports: [{name: metrics, containerPort: 9090}]}}
  host-port: {container: {ports: [{containerPort: 81, hostPort: 8081}]}, containerSelector: {names: ["app*"]}}
  zero-values: {onConflict: Overwrite, pod: {hostNetwork: false, hostname: ""}, container: {tty: false}}
  volume:
    onConflict: Overwrite
    pod: {volumes: [{name: data, configMap: {name: c}}]}
    container: {volumeMounts: [{name: data, mountPath: /etc/app/extra, readOnly: false}]}
  mount: {container: {volumeMounts: [{name: cache, mountPath: /var/cache}]}}
  host-path: {pod: {volumes: [{name: host, hostPath: {path: /var/run}}]}}
  sidecar: {pod: {initContainers: [{name: helper, image: helper, restartPolicy: Always, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.1}}}]}}
  container: {onConflict: Overwrite, pod: {containers: [{name: helper, image: helper, tty: false, ports: [{containerPort: 80}]}]}}
  confined: {container: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}}
  privileged: {onConflict: Overwrite, container: {securityContext: {privileged: true}}}
  unprivileged: {onConflict: Overwrite, container: {securityContext: {privileged: false}}}
  non-root: {pod: {securityContext: {runAsNonRoot: true, supplementalGroups: [7]}}}
  profiles: {pod: {securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}}
  container-profiles: {onConflict: Overwrite, container: {securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}}
  sysctl: {pod: {securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}}}
  host-network: {pod: {hostNetwork: true}}
  shared-processes: {pod: {shareProcessNamespace: true}}
  no-dns: {onConflict: Overwrite, pod: {dnsPolicy: None, dnsConfig: {options: [{name: ndots, value: "2"}]}}}
  gate: {pod: {schedulingGates: [{name: example.com/wait}]}}
  placement:
    onConflict: Overwrite
    pod:
      tolerations: [{operator: Exists}, {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}]
      topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1, labelSelector: {}}]
  identity: {onConflict: Overwrite, pod: {priorityClassName: system-node-critical, enableServiceLinks: false, restartPolicy: Never}}

# Specs. Containers get an image, and a pod without any gets one named "app".
pods:
  busy:
    hostname: own
    dnsConfig: {nameservers: [192.0.2.1], options: [{name: ndots, value: "5"}]}
    volumes: [{name: cache}]
    initContainers:
    - {name: setup, resources: {requests: {memory: 1Mi}}}
    - {name: proxy, restartPolicy: Always, resources: {requests: {memory: 1Mi}}}
    containers:
    - name: app
      tty: true
      env: [{name: A, value: first}, {name: A, value: last}]
      resources: {requests: {cpu: 10m}}
      livenessProbe: {exec: {command: ["true"]}}
      lifecycle: {postStart: {exec: {command: ["true"]}}}
  small: {containers: [{name: app, resources: {limits: {cpu: 100m}}}]}
  large: {containers: [{name: app, resources: {requests: {cpu: 2}}}]}
  hasty: {terminationGracePeriodSeconds: 5}
  sleepy: {containers: [{name: app, lifecycle: {preStop: {sleep: {seconds: 5}}}}]}
  twins: {containers: [{name: app-1, ports: [{name: metrics, containerPort: 8080}]}, {name: app-2}]}
  on-host: {hostNetwork: true, hostPID: true, containers: [{name: app, ports: [{containerPort: 80}]}]}
  mapped-port: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 8080}]}]}
  read-only: {volumes: [{name: cache}], containers: [{name: app, volumeMounts: [{name: cache, mountPath: /etc/app, readOnly: true}]}]}
  block-device:
    volumes: [{name: cache}, {name: data, persistentVolumeClaim: {claimName: c}}]
    containers: [{name: app, volumeDevices: [{name: data, devicePath: /var/cache}]}]
  namesake: {initContainers: [{name: helper}]}
  propagating:
    volumes: [{name: cache}]
    containers: [{name: app, securityContext: {privileged: true}, volumeMounts: [{name: cache, mountPath: /m, mountPropagation: Bidirectional}]}]
  root: {containers: [{name: app, securityContext: {runAsUser: 0, allowPrivilegeEscalation: false}}]}
  annotated:
    annotations:
      seccomp.security.alpha.kubernetes.io/pod: unconfined
      container.apparmor.security.beta.kubernetes.io/app: unconfined
  placed: {nodeName: elsewhere}
  windows: {os: {name: windows}}
  host-process: {hostNetwork: true, containers: [{name: app, securityContext: {windowsOptions: {hostProcess: true}}}]}

# To these overlays, the other pods are no different.
onlyFor:
  huge-pages: [busy, small, hasty]
  mount: [busy, small, read-only, block-device]
  no-dns: [busy, small]
  env: [busy, windows]
  forced-env: [busy, windows]
  probe: [busy, windows]
  placement: [busy, windows]
  identity: [busy, windows]

# The pairs in which the rule must be skipped, and why. In all others it must not.
collisions:
  requests: {small: RequestAboveLimit}
  limits: {large: RequestAboveLimit}
  huge-pages: {hasty: SettingConflict}
  sleep: {hasty: SettingConflict}
  short-grace: {sleepy: SettingConflict}
  port: {twins: SettingConflict}
  host-port: {twins: SettingConflict, on-host: SettingConflict, host-process: SettingConflict}
  zero-values: {host-process: Windows}
  volume: {read-only: ReadOnlyParent, block-device: PathTaken}
  mount: {small: SettingConflict, block-device: PathTaken}
  host-path: {windows: Windows}
  sidecar: {on-host: SettingConflict, namesake: NameTaken, host-process: Windows}
  container: {on-host: SettingConflict, namesake: NameTaken, host-process: Windows}
  confined: {propagating: PrivilegeConflict, windows: Windows}
  privileged: {root: PrivilegeConflict, windows: Windows}
  unprivileged: {propagating: PrivilegeConflict, windows: Windows}
  non-root: {root: PrivilegeConflict, windows: Windows}
  profiles: {annotated: SettingConflict, windows: Windows}
  container-profiles: {annotated: SettingConflict, windows: Windows}
  sysctl: {on-host: SettingConflict, windows: Windows, host-process: SettingConflict}
  host-network: {mapped-port: SettingConflict}
  shared-processes: {on-host: SettingConflict, windows: Windows}
  no-dns: {small: SettingConflict}
  gate: {placed: SettingConflict}
