# For test_checks.py. Each of `cases` is a policy, and a pod that the API server admits without it.
#
#   in        one of `namespaces`; by default "plain"
#   pod       its spec. A container gets an image, and by default there is one, "app".
#   labels    the pod's; so for `annotations`
#   overlay   the policy's one rule. The pod must then count as skipped or up to date in its status.
#   policy    or else its whole spec
#   warns     the reason of the one warning. Without `has`, the rule must have been skipped.
#   has       a part of the admitted pod. null is a member that it lacks, and a list is all of it.
#   from      the first minor release to which the case applies; so `until` for the last
#   gate      a feature gate that it needs

runtimeClasses:
  sandbox:
    overhead: {podFixed: {cpu: 10m}}
    scheduling:
      nodeSelector: {runtime: sandbox, sandboxed: "true"}
      tolerations: [{key: sandbox, operator: Exists}]
  vm:
    overhead: {podFixed: {memory: 100Mi}}
    scheduling:
      nodeSelector: {runtime: vm}
      tolerations: [{key: vm, operator: Exists}]

namespaces:
  plain: {labels: {controller.kubernetes.io/pod-deletion-cost: high}}
  baseline: {enforce: baseline}
  baseline-1-26: {enforce: baseline, version: v1.26}
  restricted: {enforce: restricted}
  restricted-1-18: {enforce: restricted, version: v1.18}
  restricted-1-99: {enforce: restricted, version: v1.99}
  defaults:
    limitRanges:
    - [{type: Container, default: {cpu: 500m, memory: 128Mi}}]
  rival-defaults:
    limitRanges:
    - [{type: Container, default: {cpu: "2"}, defaultRequest: {cpu: 10m}}]
    - [{type: Container, default: {cpu: 500m}, defaultRequest: {cpu: 10m}}]
  bounded:
    limitRanges:
    - [{type: Container, min: {cpu: 50m}, max: {cpu: "1"}, defaultRequest: {cpu: 250m}, maxLimitRequestRatio: {cpu: 4}}]
  pod-bounded:
    limitRanges:
    - [{type: Container, default: {memory: 100Mi}}, {type: Pod, max: {memory: 150Mi}}]

anchors:
- &hardened
  securityContext:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
- &guaranteed {resources: {limits: {cpu: 100m, memory: 64Mi}}}
- &sidecar {name: side, image: example.com/side:1, restartPolicy: Always}
- &spread {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, matchLabelKeys: [app]}
- &apart
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 1
      podAffinityTerm:
        topologyKey: zone
        matchLabelKeys: [app]
        labelSelector: {matchExpressions: [{key: app, operator: Exists}]}

cases:
  # Pod Security
  selinux-role:
    in: baseline
    overlay: {container: {securityContext: {seLinuxOptions: {role: object_r}}}}
    warns: PodSecurity
  selinux-user-of-the-pod:
    in: baseline
    overlay: {pod: {securityContext: {seLinuxOptions: {user: system_u}}}}
    warns: PodSecurity
  selinux-type:
    in: baseline
    overlay: {container: {securityContext: {seLinuxOptions: {type: spc_t}}}}
    warns: PodSecurity
  selinux-allowed:
    in: baseline
    overlay: {pod: {securityContext: {seLinuxOptions: {type: container_t, level: "s0:c1"}}}}
    has: {spec: {securityContext: {seLinuxOptions: {type: container_t}}}}
  selinux-engine-too-early:
    until: 30
    in: baseline
    overlay: &engine {pod: {securityContext: {seLinuxOptions: {type: container_engine_t}}}}
    warns: PodSecurity
  selinux-engine:
    from: 31
    in: baseline
    overlay: *engine
    has: {spec: {securityContext: {seLinuxOptions: {type: container_engine_t}}}}
  sysctl-unsafe:
    in: baseline
    overlay: {pod: {securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}}
    warns: PodSecurity
  sysctl-safe:
    in: baseline
    overlay: &keepalive {pod: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "60"}]}}}
    has: {spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time}]}}}
  sysctl-safe-only-later:
    in: baseline-1-26
    overlay: *keepalive
    warns: PodSecurity
  probe-host:
    from: 34
    in: baseline
    overlay: &probe {container: {readinessProbe: {tcpSocket: {host: db, port: 1}}}}
    warns: PodSecurity
  probe-host-on-an-older-server:
    until: 33
    in: baseline
    overlay: *probe
    has: &probed {spec: {containers: [{readinessProbe: {tcpSocket: {host: db}}}]}}
  probe-host-under-an-older-version:
    in: baseline-1-26
    overlay: *probe
    has: *probed
  hook-host:
    from: 34
    in: baseline
    overlay: {container: {lifecycle: {preStop: {httpGet: {host: db, port: 1}}}}}
    warns: PodSecurity
  root-in-a-user-namespace-too-early:
    until: 34
    in: restricted-1-99
    pod: {containers: [{name: app, <<: *hardened}]}
    overlay: &root {onConflict: Overwrite, pod: {hostUsers: false}, container: {securityContext: {runAsNonRoot: false, runAsUser: 0}}}
    gate: UserNamespacesSupport
    warns: PodSecurity
  root-in-a-user-namespace:
    from: 35
    in: restricted
    pod: {containers: [{name: app, <<: *hardened}]}
    overlay: *root
    has: {spec: {containers: [{securityContext: {runAsUser: 0}}]}}
  sidecar-without-seccomp:
    in: restricted
    pod: {containers: [{name: app, <<: *hardened}]}
    overlay: &modest {pod: {initContainers: [{<<: *sidecar, securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}}]}}
    warns: PodSecurity
  sidecar-under-a-version-without-seccomp:
    in: restricted-1-18
    pod: {containers: [{name: app, <<: *hardened}]}
    overlay: *modest
    has: &with-sidecar {spec: {initContainers: [{name: side}]}}
  windows-pod-made-linux:
    in: restricted
    pod: {os: {name: windows}, securityContext: {runAsNonRoot: true}}
    overlay: {onConflict: Overwrite, pod: {os: {name: linux}}}
    warns: PodSecurity
  apparmor-against-an-empty-annotation:
    annotations: {container.apparmor.security.beta.kubernetes.io/app: ""}
    overlay: {pod: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}
    warns: SettingConflict

  # Labels and annotations
  spread-on-a-label-twice:
    from: 34
    labels: {app: web}
    overlay: &twice {pod: {topologySpreadConstraints: [{<<: *spread, labelSelector: {matchLabels: {app: web}}}]}}
    warns: SettingConflict
  spread-without-that-label:
    from: 34
    overlay: *twice
    has: {spec: {topologySpreadConstraints: [{topologyKey: zone}]}}
  spread-on-a-label-once:
    labels: {app: web}
    overlay: {pod: {topologySpreadConstraints: [{<<: *spread, labelSelector: {}}]}}
    has: {spec: {topologySpreadConstraints: [{topologyKey: zone}]}}
  affinity-on-a-label-twice:
    from: 31
    labels: {app: web}
    overlay: {pod: {affinity: *apart}}
    warns: SettingConflict
  label-that-a-spread-would-test-twice:
    from: 34
    pod: {topologySpreadConstraints: [{<<: *spread, labelSelector: {matchLabels: {app: web}}}]}
    policy: {labels: [{key: app, value: web}], reconcile: {pods: Report}}
    warns: SettingConflict
  label-that-an-affinity-would-test-twice:
    from: 31
    pod: {affinity: *apart}
    policy: {labels: [{key: app, value: web}], reconcile: {pods: Report}}
    warns: SettingConflict
  deletion-cost:
    policy: {annotations: [{key: controller.kubernetes.io/pod-deletion-cost, value: "-5"}]}
    has: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}}}
  deletion-cost-from-a-word:
    policy:
      labelTransfers:
      - {name: r, source: Namespace, sourceKey: controller.kubernetes.io/*, targetType: Annotation}
    warns: SettingConflict

  # Runtime classes
  another-class:
    pod: {runtimeClassName: sandbox, nodeSelector: {disk: ssd}, tolerations: [{key: own, operator: Exists}]}
    overlay: &vm {onConflict: Overwrite, pod: {runtimeClassName: vm}}
    has:
      spec:
        overhead: {memory: 100Mi, cpu: null}
        nodeSelector: {disk: ssd, runtime: vm, sandboxed: null}
        tolerations: [{key: own}, {key: node.kubernetes.io/not-ready}, {key: node.kubernetes.io/unreachable}, {key: vm}]
  class-against-the-pods-selector:
    pod: {nodeSelector: {runtime: own}}
    overlay: *vm
    warns: SettingConflict
  selector-against-the-pods-class:
    pod: {runtimeClassName: vm}
    overlay: {onConflict: Overwrite, pod: {nodeSelector: {runtime: other}}}
    warns: SettingConflict
  missing-class:
    overlay: {pod: {runtimeClassName: missing}}
    warns: LookupFailed
  default-selector-under-a-new-class:
    policy:
      overlays:
      - {name: class, pod: {runtimeClassName: vm}}
      - {name: selector, pod: {nodeSelector: {runtime: other, disk: ssd}}}
    has: {spec: {nodeSelector: {runtime: vm, disk: ssd}}}
  class-against-another-rules-selector:
    policy:
      overlays:
      - {name: selector, onConflict: Overwrite, pod: {nodeSelector: {runtime: vm}}}
      - &sandbox {name: sandbox, onConflict: Overwrite, pod: {runtimeClassName: sandbox}}
      - {name: vm, <<: *vm}
    warns: SettingConflict
    has: &in-a-vm {spec: {runtimeClassName: vm, nodeSelector: {runtime: vm}}}
  class-against-a-selector-that-a-later-rules-class-has-too:
    pod: {nodeSelector: {runtime: vm}}
    policy: {overlays: [*sandbox, {name: vm, <<: *vm}]}
    warns: SettingConflict
    has: *in-a-vm
  toleration-that-the-class-covers:
    pod: {runtimeClassName: vm}
    overlay: {pod: {hostname: h, tolerations: [{key: vm, operator: Equal, value: big, effect: NoSchedule}]}}
    has: {spec: {hostname: h}}

  # The pod's own node
  selector-against-the-named-node:
    pod: {nodeName: node-a}
    overlay: {pod: {nodeSelector: {kubernetes.io/hostname: node-b}}}
    warns: SettingConflict
  selector-that-the-named-node-fits:
    pod: {nodeName: node-a}
    overlay: {pod: {nodeSelector: {kubernetes.io/os: linux}}}
    has: {spec: {nodeSelector: {kubernetes.io/os: linux}}}
  class-against-the-named-node:
    pod: {nodeName: node-a}
    overlay: *vm
    warns: SettingConflict
  affinity-against-the-named-node:
    pod: {nodeName: node-a}
    overlay:
      pod: &elsewhere
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [node-a]}]}]
    warns: SettingConflict
  node-against-the-pods-affinity:
    pod: *elsewhere
    policy: {overlays: [{name: r, pod: {nodeName: node-a}}]}
    warns: SettingConflict
  gate-on-a-named-node:
    pod: {nodeName: node-a}
    overlay: {pod: {schedulingGates: [{name: example.com/wait}]}}
    warns: SettingConflict

  # LimitRanges
  request-above-the-default-limit:
    in: defaults
    overlay: &hungry {pod: {initContainers: [{<<: *sidecar, resources: {requests: {cpu: "1"}}}]}}
    warns: RequestAboveLimit
  request-above-one-of-two-default-limits:
    in: rival-defaults
    overlay: *hungry
    warns: RequestAboveLimit
  request-with-its-own-limit:
    in: defaults
    overlay: {pod: {initContainers: [{<<: *sidecar, resources: {limits: {cpu: "1"}}}]}}
    has: {spec: {initContainers: [{resources: {requests: {cpu: "1", memory: 128Mi}}}]}}
  defaults-that-keep-the-qos-class:
    in: defaults
    overlay: &bare {pod: {initContainers: [*sidecar]}}
    has: {status: {qosClass: Guaranteed}}
  below-the-min:
    in: bounded
    overlay: {pod: {initContainers: [{<<: *sidecar, resources: {limits: {cpu: 10m}}}]}}
    warns: LimitRange
  above-the-max:
    in: bounded
    overlay: {onConflict: Overwrite, container: {resources: {requests: {cpu: "1"}, limits: {cpu: 1001m}}}}
    warns: LimitRange
  above-the-ratio:
    in: bounded
    overlay: {onConflict: Overwrite, container: {resources: {requests: {cpu: 249m}}}}
    warns: LimitRange
  just-within-bounds:
    in: bounded
    overlay: {onConflict: Overwrite, container: {resources: {requests: {cpu: 0.05}, limits: {cpu: 0.2}}}}
    has: {spec: {containers: [{resources: {requests: {cpu: 50m}}}]}}
  defaults-above-the-pods-max:
    in: pod-bounded
    overlay: *bare
    warns: LimitRange
  init-container-within-the-pods-max:
    in: pod-bounded
    overlay: {pod: {initContainers: [{name: side, image: example.com/side:1}]}}
    has: *with-sidecar
  default-request-beside-a-new-limit:
    policy:
      overlays:
      - {name: limit, container: {resources: {limits: {cpu: "1"}}}}
      - {name: request, container: {resources: {requests: {cpu: "4"}}, workingDir: /work}}
    has: {spec: {containers: [{workingDir: /work, resources: {requests: {cpu: "1"}}}]}}
  sidecar-whose-limit-comes-from-another-rule:
    in: defaults
    policy: {overlays: [{name: sidecar, <<: *hungry}, {name: limit, container: {resources: {limits: {cpu: "2"}}}}]}
    warns: QoSChanged
    has: &one-of-two {spec: {initContainers: [{resources: {requests: {cpu: "1"}, limits: {cpu: "2"}}}]}}
  sidecar-whose-amounts-come-from-two-rules:
    in: defaults
    policy:
      overlays:
      - {name: sidecar, <<: *bare}
      - {name: request, container: {resources: {requests: {cpu: "1"}}}}
      - {name: limit, container: {resources: {limits: {cpu: "2"}}}}
    warns: QoSChanged
    has: *one-of-two
  default-request-above-a-sidecars-default-limit:
    in: defaults
    policy: {overlays: [{name: sidecar, <<: *bare}, {name: request, container: {resources: {requests: {cpu: "1"}}, workingDir: /work}}]}
    has: {spec: {initContainers: [{workingDir: /work, resources: {requests: {cpu: 500m}}}]}}

  # The pod's own resources
  sidecar-with-defaults-under-pod-limits:
    gate: PodLevelResources
    in: defaults
    pod: {resources: {limits: {cpu: "2", memory: 1Gi}}, containers: [{name: app, <<: *guaranteed}]}
    overlay: *bare
    has: {spec: {resources: {requests: {cpu: 600m, memory: 192Mi}}}}
  sidecars-that-use-up-a-written-pod-request:
    gate: PodLevelResources
    pod: {resources: {limits: {cpu: "1"}, requests: {cpu: 200m}}, containers: [{name: app, resources: {requests: {cpu: 100m}}}]}
    policy:
      overlays:
      - {name: fits, pod: {initContainers: [{<<: *sidecar, resources: {requests: {cpu: 100m}}}]}}
      - {name: too-much, pod: {initContainers: [{<<: *sidecar, name: more, resources: {requests: {cpu: 50m}}}]}}
    warns: RequestAboveLimit
    has: {spec: {resources: {requests: {cpu: 200m}}, initContainers: [{name: side}]}}
  higher-limit-once-a-request-is-derived:
    gate: PodLevelResources
    pod: {resources: {requests: {cpu: 250m}}}
    policy:
      overlays:
      - {name: high, onConflict: Overwrite, container: {resources: {limits: {cpu: "1"}}}}
      - {name: low, container: {resources: {limits: {cpu: 250m}}}}
    has: {spec: {containers: [{resources: {requests: {cpu: 250m}, limits: {cpu: "1"}}}]}}
  written-pod-request-beside-a-derived-limit:
    gate: PodLevelResources
    pod: {resources: {requests: {memory: 64Mi}}, containers: [{name: app, resources: {limits: {memory: 64Mi, hugepages-2Mi: 4Mi}}}]}
    overlay: {pod: {initContainers: [{<<: *sidecar, resources: {requests: {memory: 1Mi}}}]}}
    warns: RequestAboveLimit
  written-pod-request-beside-a-rules-limit:
    gate: PodLevelResources
    pod: {resources: {requests: {cpu: 100m}}, containers: [{name: app, resources: {requests: {cpu: 100m}}}]}
    policy: {overlays: [{name: sidecar, <<: *hungry}, {name: limit, pod: {resources: {limits: {cpu: "4"}}}}]}
    warns: RequestAboveLimit
    has: {spec: {initContainers: null, resources: {requests: {cpu: 100m}, limits: {cpu: "4"}}}}
  pod-level-huge-pages-alone:
    gate: PodLevelResources
    overlay: &huge {pod: {resources: {limits: {hugepages-2Mi: 2Mi}}}}
    warns: SettingConflict
  pod-level-huge-pages-beside-a-summed-request:
    gate: PodLevelResources
    pod: {containers: [{name: app, resources: {requests: {cpu: 100m}}}]}
    overlay: *huge
    has: {spec: {resources: {limits: {hugepages-2Mi: 2Mi}}}}
  small-sidecar-under-pod-limits:
    gate: PodLevelResources
    pod: &pod-level
      resources: {limits: {cpu: "1", memory: 1Gi}}
      containers: [{name: app, resources: {requests: {cpu: 100m}}}]
    overlay: {pod: {initContainers: [{<<: *sidecar, resources: {requests: {cpu: 10m, memory: 16Mi}}}]}}
    has: {spec: {resources: {requests: {cpu: 110m}}, initContainers: [{name: side}]}}
  large-sidecar-under-pod-limits:
    gate: PodLevelResources
    pod: *pod-level
    overlay: *hungry
    warns: RequestAboveLimit
  sidecar-above-a-written-pod-request:
    gate: PodLevelResources
    pod: {<<: *pod-level, resources: {limits: {cpu: "2"}, requests: {cpu: 200m}}}
    overlay: *hungry
    warns: RequestAboveLimit
  written-pod-request-that-defaults-add-up-to:
    gate: PodLevelResources
    in: defaults
    pod: {resources: {limits: {cpu: "2", memory: 1Gi}, requests: {cpu: 500m}}}
    overlay: {pod: {initContainers: [{<<: [*sidecar, *guaranteed]}]}}
    warns: RequestAboveLimit
  default-limit-above-the-pods:
    gate: PodLevelResources
    in: defaults
    pod: {resources: {limits: {cpu: 400m, memory: 1Gi}}, containers: [{name: app, <<: *guaranteed}]}
    overlay: {pod: {containers: [{name: more, image: example.com/side:1, resources: {requests: {cpu: 1m, memory: 1Mi}}}]}}
    warns: RequestAboveLimit

  # Ports, and other settings
  sidecar-on-the-apps-host-port:
    pod: &on-host {hostNetwork: true, containers: [{name: app, ports: [{containerPort: 9090}]}]}
    overlay: {pod: {initContainers: [{<<: *sidecar, ports: [{containerPort: 9090}]}]}}
    warns: SettingConflict
  sidecar-on-that-port-with-a-host-ip:
    pod: *on-host
    overlay: {pod: {initContainers: [{<<: *sidecar, ports: [{containerPort: 9090, hostIP: 127.0.0.1}]}]}}
    warns: SettingConflict
  second-device-of-a-volume-in-a-later-round:
    pod:
      volumes: [{name: own, persistentVolumeClaim: {claimName: own}}]
      containers: [{name: app, volumeDevices: [{name: own, devicePath: /dev/a}]}]
    policy:
      overlays:
      - {name: a, container: {volumeDevices: [{name: data, devicePath: /dev/a}]}}
      - {name: more, pod: {containers: [{name: more, image: example.com/side:1}]}}
      - name: b
        pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
        container: {volumeDevices: [{name: data, devicePath: /dev/b}]}
    warns: SettingConflict
    has: {spec: {containers: [{name: app}, {name: more}]}}
  probe-of-a-missing-port:
    overlay: &named-probe {container: {readinessProbe: {httpGet: {port: http}}}}
    warns: SettingConflict
  probe-of-the-pods-port:
    pod: {containers: [{name: app, ports: [&http {name: http, containerPort: 80}]}]}
    overlay: *named-probe
    has: {spec: {containers: [{readinessProbe: {httpGet: {port: http}}}]}}
  new-name-for-a-probes-port:
    pod: {containers: [{name: app, ports: [*http], startupProbe: {tcpSocket: {port: http}}}]}
    overlay: {onConflict: Overwrite, container: {ports: [{name: web, containerPort: 80}]}}
    warns: SettingConflict
  another-address-for-a-host-alias:
    pod: {hostAliases: [{ip: 192.0.2.2, hostnames: [db, cache]}]}
    overlay: {onConflict: Overwrite, pod: {hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]}}
    has: {spec: {hostAliases: [{ip: 192.0.2.1}, {ip: 192.0.2.2, hostnames: [db, cache]}]}}
  init-container-on-the-apps-host-port:
    pod: *on-host
    overlay: {pod: {initContainers: [{name: side, image: example.com/side:1, ports: [{containerPort: 9090}]}]}}
    has: *with-sidecar
  host-network-under-a-shared-port:
    pod: &shared-port
      initContainers: [{<<: *sidecar, ports: [{containerPort: 9091}]}]
      containers: [{name: app, ports: [{containerPort: 9091}]}]
    overlay: {pod: {hostNetwork: true}}
    warns: SettingConflict
  authors-own-shared-port:
    pod: {<<: *shared-port, hostNetwork: true}
    overlay: {pod: {hostname: h}}
    has: {spec: {hostname: h}}
  stop-signal-on-windows:
    gate: ContainerStopSignals
    overlay: {onConflict: Overwrite, pod: {os: {name: windows}}}
    pod: {os: {name: linux}, containers: [{name: app, lifecycle: {stopSignal: SIGUSR1}}]}
    warns: Windows

  # Legal, but harmful
  sidecar-in-a-guaranteed-pod:
    pod: {containers: [{name: app, <<: *guaranteed}]}
    overlay: *bare
    warns: QoSChanged
    has: {status: {qosClass: Burstable}}
  lower-request-in-a-guaranteed-pod:
    pod: {containers: [{name: app, <<: *guaranteed}]}
    overlay: {onConflict: Overwrite, container: {resources: {requests: {cpu: 10m}}}}
    warns: QoSChanged
    has: {status: {qosClass: Burstable}}
  sidecar-whose-limits-come-from-another-rule:
    pod: {containers: [{name: app, <<: *guaranteed}]}
    policy: {overlays: [{name: sidecar, <<: *bare}, {name: limits, container: *guaranteed}]}
    has: {status: {qosClass: Guaranteed}}
  requests-for-a-best-effort-pod:
    overlay: {container: {resources: {requests: {cpu: 10m}}}}
    has: {status: {qosClass: Burstable}}
  container-in-a-pod-that-never-restarts:
    pod: {restartPolicy: Never}
    overlay: &regular {pod: {containers: [{name: more, image: example.com/side:1}]}}
    warns: MayNeverEnd
    has: &with-container {spec: {containers: [{name: app}, {name: more}]}}
  container-in-a-pod-that-restarts-on-failure:
    pod: {restartPolicy: OnFailure}
    overlay: *regular
    warns: MayNeverEnd
    has: *with-container
  container-in-a-lasting-pod:
    overlay: *regular
    has: *with-container
  sidecar-in-a-pod-that-never-restarts:
    pod: {restartPolicy: Never}
    overlay: *bare
    has: *with-sidecar
