# A valid pod's spec that has each field of which the commands check more than the type.
activeDeadlineSeconds: 60
dnsPolicy: Default
dnsConfig: {nameservers: [192.0.2.1, "2001:db8::1"], options: [{name: ndots, value: "1"}]}
hostAliases: [{ip: 192.0.2.1, hostnames: [db.example.com]}]
hostname: web
subdomain: shop
nodeName: node-a
nodeSelector: {example.com/pool: a}
os: {name: linux}
priorityClassName: high
runtimeClassName: sandbox
serviceAccountName: web
restartPolicy: OnFailure
readinessGates: [{conditionType: example.com/ready}]
schedulingGates: [{name: example.com/queue}]
resourceClaims: [{name: gpu, resourceClaimName: gpu}]
securityContext:
  fsGroup: 1
  fsGroupChangePolicy: Always
  runAsGroup: 1
  runAsUser: 1
  seLinuxChangePolicy: Recursive
  supplementalGroups: [1]
  supplementalGroupsPolicy: Merge
  sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
  seccompProfile: {type: Localhost, localhostProfile: web.json}
  appArmorProfile: {type: RuntimeDefault}
tolerations:
- {key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}
- {operator: Exists}
topologySpreadConstraints:
- {maxSkew: 1, minDomains: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Honor}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}]}]
    preferredDuringSchedulingIgnoredDuringExecution:
    - {weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}
  podAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 1
      podAffinityTerm:
        topologyKey: zone
        namespaces: [shop]
        labelSelector: {matchLabels: {example.com/a: b}, matchExpressions: [{key: c, operator: NotIn, values: [d]}]}
initContainers:
- name: init
  image: init
  restartPolicy: Always
containers:
- name: app
  image: app
  imagePullPolicy: Never
  terminationMessagePolicy: File
  restartPolicy: Never
  restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
  resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
  resources: {requests: {cpu: 500m}, limits: {cpu: "1"}}
  ports: [{name: http, containerPort: 80, hostPort: 80, protocol: TCP}]
  envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]
  env:
  - {name: A, value: a}
  - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: "metadata.labels['a']"}}}
  - {name: C, valueFrom: {configMapKeyRef: {name: a, key: a}}}
  - {name: D, valueFrom: {secretKeyRef: {name: a, key: a}}}
  - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
  - {name: F, valueFrom: {fileKeyRef: {volumeName: scratch, path: env, key: F}}}
  livenessProbe: {httpGet: {port: http, scheme: HTTP, httpHeaders: [{name: Host, value: a}]}}
  startupProbe: {grpc: {port: 80}}
  readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 1, periodSeconds: 1, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 1}
  lifecycle: {preStop: {exec: {command: [stop]}}, postStart: {sleep: {seconds: 1}}}
  securityContext: {runAsUser: 1, runAsGroup: 1, procMount: Default}
  volumeDevices: [{name: claim, devicePath: /dev/a}]
  volumeMounts:
  - {name: scratch, mountPath: /a, subPath: a, mountPropagation: None, recursiveReadOnly: Disabled}
  - {name: scratch, mountPath: /b, subPathExpr: $(A)}
volumes:
- {name: scratch, emptyDir: {sizeLimit: 1Gi}}
- {name: claim, persistentVolumeClaim: {claimName: a}}
- {name: host, hostPath: {path: /a, type: File}}
- {name: nfs, nfs: {server: a, path: /a}}
- {name: csi, csi: {driver: a}}
- {name: image, image: {reference: a, pullPolicy: Never}}
- {name: config, configMap: {name: a, defaultMode: 0400, items: [{key: a, path: a, mode: 0400}]}}
- {name: secret, secret: {secretName: a, defaultMode: 0400}}
- {name: fields, downwardAPI: {defaultMode: 0400, items: [{path: a, mode: 0400, fieldRef: {fieldPath: metadata.labels}}]}}
- name: projected
  projected:
    defaultMode: 0400
    sources: [{configMap: {name: a}}, {secret: {name: a}}, {serviceAccountToken: {path: a, expirationSeconds: 600}}]
- name: ephemeral
  ephemeral:
    volumeClaimTemplate:
      metadata: {labels: {example.com/a: b}, annotations: {example.com/a: b}}
      spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
