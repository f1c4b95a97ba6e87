# These pass the CRD, `podmutator validate` and the operator's dry run, as examples/ does. Each is
# close to something that is refused.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: no-rules}
  spec: {match: {}}
- metadata: {name: empty-lists}
  spec: {match: {namespaces: [], podSelector: {}}, labels: [], volumeInjections: [{name: a, volumes: []}], overlays: [{name: a, pod: {}, container: {env: []}, containerSelector: {types: []}}]}
- metadata: {name: null-members}
  spec: {match: {podSelector: null}, labels: null, mode: null, overlays: [{name: a, pod: null}]}
- metadata: {name: lowest-priority}
  spec: {match: {}, priority: -2147483648}
- metadata: {name: whole-float}
  spec: {match: {}, priority: 1.0}
- metadata: {name: every-test}
  spec: {match: {namespaces: ["*"], excludeNamespaces: [a], podNames: ["a.b-*"], ownerKinds: [Job], images: ["[::1]:5000/a@sha256:*"], volumeTypes: [nfs], allowOptOut: true}}
- metadata: {name: any-annotation-value}
  spec: {match: {annotationSelector: {matchLabels: {Example.com/a: "b, c"}}}}
- metadata: {name: keep-what-is-matched}
  spec: {match: {podSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}, labels: [{key: a}]}
- metadata: {name: longest-label-value}
  spec: {match: {}, labels: [{key: a, value: vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv}]}
- metadata: {name: nearly-reserved}
  spec: {match: {}, labels: [{key: example.com/pod-template-hash}, {key: job-names}], annotations: [{key: pod-template-hash}]}
- metadata: {name: prefixes}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: "*"}, {name: b, sourceKey: "example.*"}, {name: c, sourceKey: "example.com/*"}, {name: d, sourceKey: "example.com/A_*"}]}
- metadata: {name: annotation-target}
  spec: {match: {podSelector: {matchLabels: {k: v}}}, labelTransfers: [{name: a, source: Namespace, sourceKey: job-name, targetKey: Example.com/a, targetType: Annotation}, {name: b, sourceKey: k, targetType: Annotation, onConflict: Overwrite}]}
- metadata: {name: in-tree-driver}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: s, storageDrivers: [kubernetes.io/aws-ebs]}]}
- metadata: {name: every-option}
  spec: {match: {}, mode: Audit, reconcile: {pods: Report, templates: Patch, stalePods: Restart, maxConcurrentRollouts: 1000, onRemoval: Retain}}

# The server drops these values, and absence means the same.
- metadata: {name: zero-values}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v, readOnly: false, subPath: ""}]}], overlays: [{name: a, onConflict: Overwrite, pod: {hostNetwork: false, hostname: ""}, container: {tty: false}}]}

# These presume something of the pod, which the stub pod must then have.
- metadata: {name: own-volume}
  spec: {match: {}, overlays: [{name: a, container: {volumeMounts: [{name: data, mountPath: /data}]}}]}
- metadata: {name: own-claim}
  spec: {match: {}, overlays: [{name: a, container: {volumeDevices: [{name: disk, devicePath: /dev/disk}]}}]}
- metadata: {name: privileged-mount}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v, mountPropagation: Bidirectional}]}]}
- metadata: {name: own-nameservers}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, pod: {dnsPolicy: None}}]}
- metadata: {name: long-grace-period}
  spec: {match: {}, overlays: [{name: a, container: {lifecycle: {preStop: {sleep: {seconds: 90}}}}}]}
- metadata: {name: own-memory}
  spec: {match: {}, overlays: [{name: a, container: {resources: {limits: {hugepages-2Mi: 4Mi}}}}]}
- metadata: {name: sidecar-probe}
  spec: {match: {}, overlays: [{name: a, container: {startupProbe: {tcpSocket: {port: 80}}}, containerSelector: {types: [Sidecar]}}]}
- metadata: {name: free-keys-named-like-fields}
  spec:
    match: {}
    overlays:
    - name: a
      pod:
        nodeSelector: {privileged: "true", weight: "1", args: a}
        volumes:
        - {name: csi, csi: {driver: example.com, volumeAttributes: {readOnly: "true"}}}
        - {name: flex, flexVolume: {driver: example.com/flex, options: {fsGroup: "1"}}}
- metadata: {name: what-only-looks-like-the-wrong-type}
  spec:
    match: {}
    overlays:
    - name: a
      pod:
        affinity: []
        volumes: [{name: v, emptyDir: {sizeLimit: Gi}}, {name: w, emptyDir: {sizeLimit: 1000}}]
      container:
        ports: [{containerPort: 80.0}]
        livenessProbe: {tcpSocket: {port: http}}

# Changing what a pod has
- metadata: {name: every-test-in-entries}
  spec:
    match:
      workloadKinds: [Deployment, Rollout, Pod]
      workloadSelector: {matchLabels: {a: b}}
      serviceAccounts: ["ci-*", a.b]
      anyOf:
      - {namespaces: [a], excludeNamespaces: [b], namespaceSelector: {matchLabels: {a: b}}, podNames: [a], ownerKinds: [Job], images: [a], volumeTypes: [nfs]}
      - {podSelector: {matchLabels: {a: b}}, annotationSelector: {matchLabels: {a: "b, c"}}}
      exclude:
      - {workloadKinds: [Pod], workloadSelector: {matchExpressions: [{key: c, operator: Exists}]}, serviceAccounts: [default]}
- metadata: {name: change-what-is-matched}
  spec:
    match: {podSelector: {matchLabels: {a: b, k: v}}, annotationSelector: {matchLabels: {a: b}}, images: ["a:*"], volumeTypes: [hostPath]}
    schedulerRules: [{name: a, schedulerName: s, podSelector: {matchLabels: {a: b}}}]
    labels: [{key: a, onConflict: Overwrite}]
    annotations: [{key: a, value: c, onConflict: Append}]
    labelTransfers: [{name: a, sourceKey: "k*", onConflict: Overwrite}]
    overlays: [{name: a, onConflict: Overwrite, container: {image: b}}]
    removals: [{name: a, volumeSelector: {types: [hostPath]}}]
- metadata: {name: annotation-sources}
  spec: {match: {}, labelTransfers: [{name: a, source: Workload, sourceType: Annotation, sourceKey: Example.com/k, targetKey: k}, {name: b, sourceType: Annotation, sourceKey: "*", targetType: Annotation}, {name: c, source: Workload, sourceType: Label, sourceKey: c}]}
- metadata: {name: joins}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, separator: "", container: {env: [{name: A, value: a}]}, containerSelector: {first: true}}, {name: b, onConflict: Prepend, pod: {dnsConfig: {searches: [example.com]}, containers: [{name: b, image: b}]}}]}
- metadata: {name: part-of-a-volume}
  spec: {match: {}, overlays: [{name: a, volume: {hostPath: {type: Directory}}}, {name: b, volume: {emptyDir: {sizeLimit: 1Gi}}, volumeSelector: {types: [emptyDir], names: ["tmp-*"]}, safeToEvict: true}]}
- metadata: {name: debug-containers}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v}], containerSelector: {types: [Regular, Ephemeral], first: false}}], overlays: [{name: a, container: {tty: true}, containerSelector: {types: [Ephemeral]}}], removals: [{name: a, containerFields: [securityContext.privileged], containerSelector: {types: [Ephemeral]}}]}
- metadata: {name: paths}
  spec: {match: {}, removals: [{name: a, containerFields: ["resources.limits[example.com/gpu]", "env[*]", "ports[*].hostPort", args], podFields: ["initContainers[wait-*]", "tolerations[example.com/a]", nodeSelector.disk, priorityClassName]}, {name: b, volumeSelector: {}}, {name: c, serviceAccountToken: true}]}
- metadata: {name: registries}
  spec: {match: {}, imageRewrites: [{name: a, from: nginx, to: localhost/web, containerSelector: {first: true}}, {name: b, from: "[::1]:5000/a__b", to: "mirror:5000"}, {name: c, from: index.docker.io, to: Mirror.example/a.b/c, pullSecret: a.b}, {name: d, from: "*", to: m.example}]}
