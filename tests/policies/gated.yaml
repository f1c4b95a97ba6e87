# Overlays by name, each with one field or value that not every release has by default.
hostname: {pod: {hostnameOverride: a}}
pod-level: {pod: {resources: {limits: {cpu: 1}}}}
users: {pod: {hostUsers: false}}
groups: {pod: {securityContext: {supplementalGroupsPolicy: Strict}}}
se-linux: {pod: {securityContext: {seLinuxChangePolicy: Recursive}}}
claims: {pod: {resourceClaims: [{name: a, resourceClaimName: a}]}}
comparison: {pod: {tolerations: [{key: a, operator: Gt, value: "1"}]}}
image: {pod: {volumes: [{name: a, image: {reference: a}}]}}
trust: {pod: {volumes: [{name: a, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}]}}]}}
label-keys: {pod: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}, matchLabelKeys: [a]}]}}}}
restart: {container: {restartPolicy: Never}}
restart-rules: {container: {restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}}
file-key: {container: {env: [{name: A, valueFrom: {fileKeyRef: {volumeName: a, path: a, key: A}}}]}}
relaxed-name: {container: {env: [{name: "1 a", value: a}]}}
relaxed-prefix: {container: {envFrom: [{prefix: "a:", secretRef: {name: a}}]}}
resize: {container: {resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]}}
proc: {container: {securityContext: {procMount: Unmasked}}}
signal: {container: {lifecycle: {stopSignal: SIGINT}}}
no-sleep: {container: {lifecycle: {preStop: {sleep: {seconds: 0}}}}}
read-only: {container: {volumeMounts: [{name: a, mountPath: /a, readOnly: true, recursiveReadOnly: Enabled}]}}

# Every release has these.
usual-proc: {container: {securityContext: {procMount: Default}}}
usual-name: {container: {env: [{name: a.b-c_1, value: a}]}}
sidecar: {pod: {initContainers: [{name: a, image: a, restartPolicy: Always}]}}
