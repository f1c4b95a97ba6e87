# Overlays by name. The API server and an offline `podmutator validate` both refuse the bad ones.
bad-two-sources: {pod: {volumes: [{name: a, emptyDir: {}, configMap: {name: a}}]}}
good-no-source: {pod: {volumes: [{name: a}]}}
bad-alias: {pod: {hostAliases: [{ip: db, hostnames: [a]}]}}
bad-nameserver: {pod: {dnsConfig: {nameservers: [192.0.2.256]}}}
bad-nameserver-port: {pod: {dnsConfig: {nameservers: ["192.0.2.1:53"]}}}
good-addresses: {pod: {dnsConfig: {nameservers: [192.0.2.01, "::ffff:192.0.2.1", "2001:DB8::1"]}}}
bad-port-names: {container: {ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]}}
good-nameless-ports: {container: {ports: [{containerPort: 80}, {containerPort: 81}]}}
bad-liveness: {container: {livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}}
bad-startup: {container: {startupProbe: {tcpSocket: {port: 80}, successThreshold: 2}}}
good-readiness: {container: {readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}}
bad-half-gpu: {container: {resources: {limits: {example.com/gpu: 500m}}}}
bad-unlimited-gpu: {container: {resources: {requests: {example.com/gpu: 1}}}}
bad-unequal-gpu: {container: {resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 2}}}}
bad-unlimited-pages: {container: {resources: {requests: {hugepages-2Mi: 2Mi, memory: 1Gi}}}}
good-gpu: {container: {resources: {requests: {example.com/gpu: 1000m}, limits: {example.com/gpu: 1}}}}
good-gpu-limit: {container: {resources: {limits: {example.com/gpu: 1}}}}
good-native: {container: {resources: {requests: {kubernetes.io/batch-cpu: 500m}}}}
bad-privilege: {onConflict: Overwrite, container: {securityContext: {privileged: true, allowPrivilegeEscalation: false}}}
bad-signal: {container: {lifecycle: {stopSignal: TERM}}}
bad-sleep: {container: {lifecycle: {preStop: {sleep: {seconds: -1}}}}}
bad-sysctl: {pod: {securityContext: {sysctls: [{name: Net.core, value: "1"}]}}}
good-sysctl: {pod: {securityContext: {sysctls: [{name: net/ipv4/conf/eth0.1/rp_filter, value: "1"}]}}}
bad-variable: {container: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}}
bad-file: {pod: {volumes: [{name: a, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}}]}}
