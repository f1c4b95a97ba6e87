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

# Expressions
- metadata: {name: conditions-of-match}
  spec: {match: {when: 'has(object.spec.hostname)', anyOf: [{when: 'workload.kind == "Job"'}, {podNames: [a], when: 'true'}], exclude: [{when: '"a" in namespaceObject.metadata.labels'}]}, labels: [{key: a}]}
- metadata: {name: conditions-of-rules}
  spec: {match: {}, labels: [{key: a, when: 'node.name == "a"'}], annotations: [{key: a, when: &admin 'request.userInfo.username == "a"'}], labelTransfers: [{name: a, sourceKey: k, when: 'workload.name == "a"'}, {name: b, source: Namespace, sourceKey: j, when: *admin}], schedulerRules: [{name: a, schedulerName: s, when: *admin}], volumeInjections: [{name: a, volumes: [{name: v}], when: *admin}], overlays: [{name: a, pod: {hostname: h}, when: *admin}], removals: [{name: a, podFields: [subdomain], when: *admin}], imageRewrites: [{name: a, from: '*', to: m.example, when: *admin}]}
- metadata: {name: conditions-of-selectors}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v}], containerSelector: &ports {when: has(container.ports)}}], overlays: [{name: a, container: {tty: true}, containerSelector: {first: true, when: has(container.ports)}, volume: {emptyDir: {sizeLimit: 1Gi}}, volumeSelector: &tmp {when: 'volume.name.startsWith("tmp")'}}], removals: [{name: a, containerFields: [args], containerSelector: *ports}, {name: b, volumeSelector: *tmp}], imageRewrites: [{name: a, from: '*', to: m.example, containerSelector: *ports}]}
- metadata: {name: variables}
  spec: {match: {}, variables: [{name: _a1, expression: container.name}, {name: if, expression: 'variables._a1 + "a"'}, {name: rack, expression: node.name}], labels: [{key: a, valueExpression: variables.rack}], overlays: [{name: a, container: {workingDir: {$cel: variables.if}}}]}
- metadata: {name: computed-metadata}
  spec: {match: {}, labels: [{key: a, valueExpression: 'object.metadata.?labels.b'}, {key: c, valueExpression: 'null'}], annotations: [{key: a, onConflict: Append, valueExpression: workload.name, alsoOnTemplatesOf: [Deployment]}]}
- metadata: {name: computed-scalars}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, pod: {hostname: {$cel: workload.name}, dnsPolicy: {$cel: '"Default"'}, activeDeadlineSeconds: {$cel: 1 + 1}, hostIPC: {$cel: 'false'}}, container: {resources: {limits: {cpu: {$cel: '0.5'}, memory: {$cel: 'quantity("1Gi")'}}}, readinessProbe: {httpGet: {port: {$cel: '80'}}}, ports: [{containerPort: {$cel: '80'}}]}}]}
- metadata: {name: computed-lists}
  spec: {match: {}, overlays: [{name: a, pod: {containers: {$cel: '[{"name": "a", "image": "a"}]'}, volumes: {$cel: '[]'}, tolerations: [{key: a}, {$cel: optional.none()}], nodeSelector: {$cel: workload.labels}}, container: {args: [a, {$cel: container.name}], env: [{name: {$cel: '"A"'}, value: a}], securityContext: {$cel: '{"runAsUser": 1}'}}}]}
- metadata: {name: computed-sidecar}
  spec: {match: {}, overlays: [{name: a, pod: {initContainers: [{name: a, image: {$cel: 'object.spec.containers[0].image'}, restartPolicy: Always, volumeMounts: [{name: v, mountPath: {$cel: '"/" + workload.name'}}]}], volumes: [{name: v, configMap: {name: {$cel: workload.name}}}]}}]}
- metadata: {name: computed-volumes}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, hostPath: {path: {$cel: '"/" + workload.name'}}}, {name: w, secret: {$cel: '{"secretName": workload.name}'}}], volumeMounts: [{name: v, mountPath: /v, subPath: {$cel: container.name}, readOnly: {$cel: 'true'}}]}], overlays: [{name: a, volume: {emptyDir: {sizeLimit: {$cel: size(volume.name)}}}}]}
- metadata: {name: past-the-type-check}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: 'dyn(object.spec).turbo'}}]}}]}
- metadata: {name: request-beside-the-authors-value}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, container: {args: {$cel: 'object.spec.containers[0].args + [request.userInfo.username]'}}}]}
- metadata: {name: no-interpolation}
  spec: {match: {}, overlays: [{name: a, container: {args: ['${X}', '{{ x }}', $cel]}}]}
