# More of a valid pod's spec: what valid_pod.yaml has no room for, or would contradict.
hostnameOverride: web.example.com
dnsConfig: {searches: [example.com.]}
imagePullSecrets: [{name: a}]
resources: {requests: {cpu: "1"}, limits: {cpu: "2", memory: 1Gi}}
resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
securityContext:
  appArmorProfile: {type: Localhost, localhostProfile: web}
  seLinuxOptions: {level: s0}
  windowsOptions: {gmsaCredentialSpecName: a, gmsaCredentialSpec: a, runAsUserName: a\b}
topologySpreadConstraints:
- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchFields: [{key: metadata.name, operator: In, values: [node-a]}]
        matchExpressions: [{key: a, operator: Gt, values: ["1"]}]
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: zone, labelSelector: {}, namespaceSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [b]}
initContainers:
- {name: init, image: init}
containers:
- name: app
  image: app
  envFrom: [{prefix: A_, configMapRef: {name: a}}]
  env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}]
  resources:
    limits: {memory: 1Gi, hugepages-2Mi: 4Mi, example.com/gpu: "1"}
    claims: [{name: gpu, request: a}]
  livenessProbe: {exec: {command: [a]}, terminationGracePeriodSeconds: 1}
  lifecycle: {preStop: {httpGet: {port: 80}}, postStart: {tcpSocket: {port: 80}}}
  securityContext: {capabilities: {add: [CHOWN], drop: [ALL]}}
  volumeMounts: [{name: aws, mountPath: /a, readOnly: true, recursiveReadOnly: Enabled}]
volumes:
- {name: aws, awsElasticBlockStore: {volumeID: a, partition: 1}}
- {name: azure-disk, azureDisk: {diskName: a, diskURI: "https://example.com/a", kind: Shared, cachingMode: None}}
- {name: azure-file, azureFile: {secretName: a, shareName: a}}
- {name: ceph, cephfs: {monitors: [a]}}
- {name: cinder, cinder: {volumeID: a, secretRef: {name: a}}}
- {name: csi, csi: {driver: a, nodePublishSecretRef: {name: a}}}
- {name: fc, fc: {targetWWNs: [a], lun: 1}}
- {name: flex, flexVolume: {driver: a, options: {a: a}}}
- {name: flocker, flocker: {datasetName: a}}
- {name: gce, gcePersistentDisk: {pdName: a, partition: 1}}
- {name: git, gitRepo: {repository: a, directory: a}}
- {name: gluster, glusterfs: {endpoints: a, path: a}}
- name: iscsi
  iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", initiatorName: eui.0123456789abcdef, lun: 1, chapAuthSession: true, secretRef: {name: a}}
- {name: photon, photonPersistentDisk: {pdID: a}}
- {name: portworx, portworxVolume: {volumeID: a}}
- {name: quobyte, quobyte: {registry: "a:1", volume: a, tenant: a}}
- {name: rbd, rbd: {monitors: [a], image: a}}
- {name: scale, scaleIO: {gateway: a, system: a, volumeName: a}}
- {name: storageos, storageos: {volumeName: a, volumeNamespace: a, secretRef: {name: a}}}
- {name: vsphere, vsphereVolume: {volumePath: a}}
- name: projected
  projected:
    sources:
    - downwardAPI: {items: [{path: a, resourceFieldRef: {containerName: app, resource: limits.cpu}}]}
    - secret: {name: a, items: [{key: a, path: b}]}
- name: ephemeral
  ephemeral:
    volumeClaimTemplate:
      spec:
        accessModes: [ReadWriteOncePod]
        resources: {requests: {storage: 1Gi}}
        selector: {matchLabels: {a: b}}
        storageClassName: a
        dataSource: {apiGroup: example.com, kind: A, name: a}
        dataSourceRef: {apiGroup: example.com, kind: A, name: a}
