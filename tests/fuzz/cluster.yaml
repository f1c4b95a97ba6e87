# What the review, policy and record targets run against. The policies have every kind of rule, and
# compete for keys, paths and fields. Any object named "unreadable" fails to be looked up.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: base, uid: 0a1b2c3d-0000, generation: 2}
spec:
  priority: 10
  match: {excludeNamespaces: ["kube-*"], allowOptOut: true}
  volumeInjections:
  - name: proc
    volumes: [{name: meminfo, hostPath: {path: /var/lib/lxcfs/proc/meminfo, type: File}}]
    volumeMounts: [{name: meminfo, mountPath: /proc/meminfo, readOnly: true}]
    containerSelector: {excludeNames: ["istio-*"]}
    safeToEvict: true
  - name: scratch
    volumes: [{name: scratch, emptyDir: {}}]
    volumeMounts: [{name: scratch, mountPath: /data/scratch}]
    containerSelector: {types: [Regular, Sidecar]}
    safeToEvict: true
  schedulerRules:
  - {name: storage, schedulerName: longhorn, storageDrivers: [driver.longhorn.io, ebs.csi.aws.com]}
  - {name: batch, schedulerName: volcano, podSelector: {matchLabels: {queue: batch}}}
  labelTransfers:
  - {name: region, sourceKey: topology.kubernetes.io/region, targetKey: locality,
     sourceSelector: {matchLabels: {cloud: aws}}}
  - {name: topology, sourceKey: topology.kubernetes.io/*, onConflict: Overwrite}
  - {name: team, source: Namespace, sourceKey: team, targetType: Annotation}
  labels: [{key: tier, value: standard}, {key: cost, value: retail, onConflict: Overwrite}]
  annotations:
  - {key: tags, value: locality, onConflict: Append, alsoOnTemplatesOf: [Deployment, CronJob]}
  - {key: owner, value: platform, alsoOnTemplatesOf: [Deployment, StatefulSet, Job]}
  overlays:
  - name: defaults
    pod:
      tolerations: [{key: dedicated, value: shop, effect: NoSchedule}]
      nodeSelector: {pool: general}
      securityContext: {supplementalGroups: [7], sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]}
      initContainers: [{name: proxy, image: proxy, restartPolicy: Always}]
    container:
      env: [{name: TZ, value: UTC}]
      envFrom: [{configMapRef: {name: defaults}}]
      resources: {requests: {cpu: "0.5"}, limits: {memory: 1Gi}}
      securityContext: {runAsUser: 1000, capabilities: {drop: [NET_RAW]}}
  reconcile: {templates: Patch, stalePods: Restart}
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: strict}
spec:
  match:
    namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}
    podSelector: {matchExpressions: [{key: app, operator: In, values: [web, db]}]}
    images: ["shop/*"]
  labels: [{key: tier, value: gold, onConflict: Overwrite}, {key: app-group, value: shop}]
  annotations:
  - {key: tags, value: tier, onConflict: Append, alsoOnTemplatesOf: [Deployment]}
  - {key: a.example/b, value: forced, onConflict: Overwrite, alsoOnTemplatesOf: [Deployment]}
  overlays:
  - name: harden
    onConflict: Overwrite
    pod: {priorityClassName: high, hostNetwork: false, nodeSelector: {pool: shop}}
    container: {securityContext: {allowPrivilegeEscalation: false}}
  - name: size
    onConflict: Overwrite
    container:
      resources: {limits: {cpu: "2"}}
      ports: [{containerPort: 9090, name: metrics}]
      readinessProbe: {tcpSocket: {port: 9090}}
    containerSelector: {types: [Regular]}
  reconcile: {onRemoval: Retain}
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: narrow}
spec:
  match:
    annotationSelector: {matchLabels: {inject: "true"}}
    podNames: ["web-*"]
    ownerKinds: [ReplicaSet]
    volumeTypes: [emptyDir]
  volumeInjections:
  - name: rival
    volumes: [{name: cache, emptyDir: {}}]
    volumeMounts: [{name: cache, mountPath: /data/scratch}]
  labels: [{key: narrow, value: "yes"}]
  overlays: [{name: logs, pod: {containers: [{name: logs, image: shop/logs}]}}]
  reconcile: {pods: Report}
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: mirror}
spec:
  priority: 5
  match:
    anyOf: [{images: ["shop/*", "quay.io/*"]}, {serviceAccounts: ["ci-*"]}]
    exclude: [{workloadKinds: [DaemonSet]}]
  imageRewrites:
  - {name: proxy, from: proxy, to: quay.io/shop/proxy, containerSelector: {types: [Sidecar]}}
  - {name: hub, from: docker.io, to: mirror.example/hub, pullSecret: mirror}
  - {name: rest, from: "*", to: mirror.example/all}
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: lean}
spec:
  priority: 5
  match: {volumeTypes: [hostPath, secret]}
  removals:
  - name: fields
    containerFields: [resources.limits.cpu, "env[DEBUG_*]", "ports[*].hostPort", command]
    containerSelector: {types: [Regular, Init, Ephemeral]}
    podFields: ["tolerations[spot]", "nodeSelector[disk]", imagePullSecrets, "initContainers[old]"]
  - {name: host-paths, volumeSelector: {types: [hostPath], names: ["host-*"]}}
  - {name: token, serviceAccountToken: true}
  overlays:
  - {name: spot, pod: {tolerations: [{key: spot, operator: Exists}]}}
  - name: cap
    volume: {emptyDir: {sizeLimit: 1Gi}}
    volumeSelector: {types: [emptyDir], names: [tmp, "s*"]}
    safeToEvict: true
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: agent}
spec:
  match: {workloadKinds: [Deployment, Pod], workloadSelector: {matchLabels: {cost: shop}}}
  labelTransfers:
  - {name: center, source: Workload, sourceType: Annotation, sourceKey: center}
  overlays:
  - name: after
    onConflict: Append
    pod:
      dnsConfig: {searches: [shop.example]}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: cloud, operator: Exists}]}]
    container: {env: [{name: OPTS, value: -agent}], args: [--trace]}
    containerSelector: {first: true}
  - name: before
    onConflict: Prepend
    separator: ":"
    pod: {containers: [{name: agent, image: shop/agent}]}
    container: {env: [{name: OPTS, value: early}]}
    containerSelector: {types: [Regular, Ephemeral]}
---
# It changes what it reads. Each string that it gives is one of this file's: record.c relies on that.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: computed}
spec:
  priority: 7
  variables:
  - {name: grace, expression: "object.spec.?terminationGracePeriodSeconds.orValue(30)"}
  - {name: team, expression: namespaceObject.metadata.labels.team}
  match:
    when: variables.grace > 50 || has(object.spec.hostname)
    exclude: [{when: 'object.spec.?tolerations.orValue([]).exists(t, t.?key.orValue("") == "own")'}]
  labels:
  - {key: patience, valueExpression: 'variables.grace > 100 ? "gold" : "standard"'}
  - {key: host, valueExpression: node.labels.cloud, when: 'workload.kind != "Job"'}
  annotations:
  - {key: tags, valueExpression: variables.team, onConflict: Append, alsoOnTemplatesOf: [Deployment]}
  - {key: creator, valueExpression: 'request.userInfo.username == "" ? null : "me"'}
  removals:
  - name: dns
    when: has(object.spec.hostAliases)
    podFields: [hostAliases]
    containerFields: [workingDir]
    containerSelector: {when: has(container.workingDir)}
  imageRewrites:
  - {name: tools, from: tools, to: quay.io/shop/proxy, when: has(object.spec.hostAliases)}
  volumeInjections:
  - name: team
    volumes: [{name: team, configMap: {name: {$cel: variables.team}}}]
    volumeMounts: [{name: team, mountPath: /team, readOnly: {$cel: 'container.name == "web"'}}]
  overlays:
  - name: cap
    onConflict: Overwrite
    pod:
      terminationGracePeriodSeconds: {$cel: variables.grace / 2}
      hostname: {$cel: variables.team}
    container:
      securityContext: {runAsGroup: {$cel: "container.?securityContext.runAsGroup.orValue(1) * 2"}}
      args: {$cel: 'container.?args.orValue([]) + ["--trace"]'}
    containerSelector: {types: [Regular, Ephemeral]}
  - name: join
    onConflict: Append
    when: 'object.spec.containers.exists(c, c.?env.orValue([]).exists(e, e.name == "DEBUG_KEY"))'
    pod: {initContainers: {$cel: 'variables.grace > 100 ? [] : [{"name": "logs", "image": "shop/logs"}]'}}
    container: {env: [{name: OPTS, value: {$cel: variables.team}}]}
  - name: modes
    onConflict: Overwrite
    volume: {emptyDir: {sizeLimit: {$cel: 'has(volume.emptyDir.sizeLimit) ? null : "1Gi"'}}}
    volumeSelector: {when: 'volume.name == "tmp"'}
---
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: trial}
spec:
  mode: Audit
  priority: 20
  match: {namespaces: [locked]}
  labels: [{key: tier, value: trial}]
  imageRewrites: [{name: hub, from: docker.io, to: trial.example}]
  removals: [{name: env, containerFields: [env]}]
  overlays: [{name: dns, pod: {dnsConfig: {options: [{name: ndots, value: "2"}]}}}]
---
{apiVersion: podmutator.dev/v1alpha1, kind: PodMutationPolicy, metadata: {name: invalid}, spec: {}}
---
{kind: Namespace, metadata: {name: shop, labels: {team: retail}}}
---
{kind: Namespace, metadata: {name: locked, labels: {pod-security.kubernetes.io/enforce: baseline}}}
---
# A tenant's, which meets the others wherever it can.
apiVersion: podmutator.dev/v1alpha1
kind: NamespacedPodMutationPolicy
metadata: {name: team, namespace: shop}
spec:
  match: {}
  labels: [{key: center, value: team, onConflict: Overwrite}]
  imageRewrites: [{name: rest, from: quay.io, to: team.example}]
  removals: [{name: search, podFields: [dnsConfig]}]
  overlays:
  - name: options
    onConflict: Overwrite
    container: {env: [{name: OPTS, value: team}]}
  - name: helper
    pod: {containers: [{name: helper, image: "team.example/helper:1"}]}
---
kind: Node
metadata:
  name: node-1
  labels: {cloud: aws, topology.kubernetes.io/region: eu, topology.kubernetes.io/zone: eu-a}
---
{kind: StorageClass, metadata: {name: standard}, provisioner: driver.longhorn.io}
---
{kind: PersistentVolumeClaim, metadata: {name: unbound}, spec: {}}
---
{kind: PersistentVolumeClaim, metadata: {name: bound}, spec: {volumeName: disk}}
---
{kind: PersistentVolume, metadata: {name: disk}, spec: {awsElasticBlockStore: {volumeID: v}}}
---
kind: ReplicaSet
metadata:
  name: web
  uid: r1
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: d1, controller: true}]
spec: {selector: {matchLabels: {app: web}}}
---
kind: Deployment
metadata: {name: web, uid: d1, labels: {cost: shop}, annotations: {center: c-7}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {tags: "mine,locality", owner: me, note: kept}}
    spec: {containers: [{name: web, image: shop/web}]}
---
kind: Pod
metadata:
  name: web-0
  labels: {app: web, tier: bronze, cost: mine, locality: us, extra: kept}
  annotations: {tags: "mine,locality", owner: me, note: kept, inject: "true"}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: r1, controller: true}]
spec:
  nodeName: node-1
  schedulerName: default-scheduler
  terminationGracePeriodSeconds: 60
  hostAliases: [{ip: 192.0.2.1}]
  containers:
  - name: web
    image: shop/web
    command: [hunter2]
    args: [hunter2]
    env: [{name: TZ, value: CET}, {name: OPTS, value: hunter2}, {name: DEBUG_KEY, value: hunter2}]
    resources: {requests: {cpu: 100m}, limits: {cpu: "1"}}
    volumeMounts: [{name: tmp, mountPath: /tmp}, {name: host-logs, mountPath: /logs}]
  tolerations: [{key: spot, value: cheap}]
  volumes:
  - {name: tmp, emptyDir: {}}
  - {name: host-logs, hostPath: {path: /var/log}}
  - {name: data, persistentVolumeClaim: {claimName: bound}}
