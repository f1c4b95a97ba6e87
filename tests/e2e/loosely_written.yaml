# An overlay that leaves out what has a default, gives zeros, and spells quantities its own way.
pod:
  hostNetwork: false
  hostIPC: false
  hostPID: false
  shareProcessNamespace: false
  hostname: ""
  nodeSelector: {empty: ""}
  dnsConfig: {options: [{name: a, value: ""}]}
  securityContext: {runAsUser: 0, sysctls: [{name: kernel.shm_rmid_forced}]}
  volumes:
  - {name: sourceless}
  - {name: limited, emptyDir: {medium: "", sizeLimit: 1.5Gi}}
  - {name: host, hostPath: {path: /a}}
  - {name: map, configMap: {name: a, optional: false}}
  - {name: secret, secret: {secretName: a}}
  - name: downward
    downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}
  - name: projected
    projected: {sources: [{serviceAccountToken: {path: a}}, {configMap: {name: a}}]}
  - {name: claim, persistentVolumeClaim: {claimName: a, readOnly: false}}
  - {name: csi, csi: {driver: example.com, readOnly: false, fsType: "", volumeAttributes: {}}}
  - {name: nfs, nfs: {server: a, path: /a, readOnly: false}}
  - name: iscsi
    iscsi: {targetPortal: "a:1", iqn: "iqn.2001-04.com.example:a", lun: 0, readOnly: false}
  - {name: rbd, rbd: {monitors: [a], image: a, readOnly: false}}
  - {name: azure, azureDisk: {diskName: a, diskURI: "https://example.com/a"}}
  - {name: gce, gcePersistentDisk: {pdName: a, partition: 0, readOnly: false}}
  - name: ephemeral
    ephemeral:
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: ""
          resources: {requests: {storage: 1024Mi}}
container:
  stdin: false
  stdinOnce: false
  tty: false
  ports: [{containerPort: 80, hostPort: 0, name: ""}, {containerPort: 81, name: http}]
  volumeMounts: [{name: host, mountPath: /a, readOnly: false, subPath: ""}]
  env:
  - {name: EMPTY, value: ""}
  - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
  - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024Ki}}}
  resources:
    limits: {cpu: 1.5, memory: "1e+9", ephemeral-storage: 1.1Ki}
    requests: {cpu: "0.0001", memory: 2000}
  livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: A}]}, initialDelaySeconds: 0}
  readinessProbe: {grpc: {port: 80}, periodSeconds: 0, failureThreshold: 0}
  startupProbe: {tcpSocket: {port: http}, timeoutSeconds: 0, successThreshold: 0}
