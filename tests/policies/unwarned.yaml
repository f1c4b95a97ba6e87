# Each is close to one of warned.yaml, but may well be meant, and so gets no warning.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: rollback}
  spec: {match: {}, reconcile: {stalePods: Restart, maxConcurrentRollouts: 5}}
- metadata: {name: all-and-none}
  spec: {match: {podSelector: {}, excludeNamespaces: []}, labels: [], annotations: [{key: a, alsoOnTemplatesOf: []}], overlays: [{name: a, container: {tty: true}, containerSelector: {excludeNames: []}}]}
- metadata: {name: owners}
  spec: {match: {ownerKinds: [Deployment, ReplicaSet, CloneSet, Pod, Jobber], podNames: [web]}, labels: [{key: a}]}
- metadata: {name: generated-names}
  spec: {match: {ownerKinds: [StatefulSet], podNames: [db-, "web*"], percent: 1}, labels: [{key: a}]}
- metadata: {name: one-namespace-left}
  spec: {match: {namespaces: [kube-system, a, shop], excludeNamespaces: [a]}, labels: [{key: a}]}
- metadata: {name: part-of-a-glob-left}
  spec: {match: {namespaces: ["kube-*"], excludeNamespaces: ["kube-p*"]}, labels: [{key: a}]}
- metadata: {name: glob-and-label}
  spec: {match: {namespaces: ["s*"], namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kube-system, shop]}]}}, labels: [{key: a}]}
- metadata: {name: one-value-left}
  spec: {match: {podSelector: {matchExpressions: [{key: k, operator: In, values: [a, b, c]}, {key: k, operator: In, values: [c, b]}, {key: k, operator: NotIn, values: [b]}, {key: k, operator: Exists}]}}, labels: [{key: a}]}
- metadata: {name: absent}
  spec: {match: {podSelector: {matchExpressions: [{key: k, operator: NotIn, values: [a]}, {key: k, operator: DoesNotExist}]}}, labels: [{key: a}]}
- metadata: {name: node-is-not-namespace}
  spec: {match: {namespaceSelector: {matchLabels: {k: a}}}, labelTransfers: [{name: a, sourceKey: j, sourceSelector: {matchLabels: {k: b}}}]}
- metadata: {name: fallback-scheduler}
  spec: {match: {}, schedulerRules: [{name: some, schedulerName: t, storageDrivers: [d]}, {name: all, schedulerName: s}]}
- metadata: {name: options}
  spec: {failurePolicy: Ignore, mode: Audit, match: {ownerKinds: [ReplicaSet]}, annotations: [{key: a, alsoOnTemplatesOf: [Deployment]}], reconcile: {templates: Patch, maxConcurrentRollouts: 2, pods: Report, onRemoval: Retain}}
- metadata: {name: templates-of-others}
  spec:
    match: {}
    annotations:
    - {key: vault.hashicorp.com/agent-inject-template-db, value: '{{ with secret "db" }}{{ .Data.password }}{{ end }}'}
    - {key: format, value: "${level} {{ message }}"}
    overlays:
    - name: a
      pod:
        containers:
        - {name: a, image: "localhost:5000/a/b_c:V1.0-x", command: [sh, -c], args: ["echo ${HOME} $(date) {{ x }}"]}
        - {name: b, image: "a@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        volumes: [{name: v, csi: {driver: example.com, volumeAttributes: {subDir: "${pod.name}"}}}]
      container:
        env:
        - {name: HOST, value: h}
        - {name: URL, value: "http://$(HOST)"}
        - {name: SCRIPT, value: "ping ${HOST}"}
        - {name: SPRING, value: "${random.uuid}"}
        - {name: FORMAT, value: "{{.Message}}"}
        volumeMounts: [{name: v, mountPath: /v, subPathExpr: $(HOST)}]
        livenessProbe: {exec: {command: [sh, -c, "test -f ${FILE}"]}}
- metadata: {name: joined-variable}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, container: {env: [{name: CLASSPATH, value: /a}]}}]}
- metadata: {name: every-volume}
  spec: {match: {}, removals: [{name: a, volumeSelector: {names: ["*"]}}]}
- metadata: {name: narrow-rewrite-first}
  spec: {match: {}, imageRewrites: [{name: a, from: nginx, to: n.example/nginx}, {name: b, from: "*", to: m.example}]}
- metadata: {name: images-left-alone}
  spec: {match: {}, imageRewrites: [{name: a, from: auto, to: docker.io/library/auto}, {name: b, from: docker.io, to: m.example}]}

# Expressions
- metadata: {name: exclude-by-condition}
  spec: {match: {exclude: [{when: has(object.spec.hostname)}]}, labels: [{key: a}]}
- metadata: {name: any-by-condition}
  spec: {match: {anyOf: [{when: has(object.spec.hostname)}]}, labels: [{key: a}]}
- metadata: {name: rewrite-after-a-condition}
  spec: {match: {}, imageRewrites: [{name: a, from: '*', to: a.example, when: has(object.spec.hostname)}, {name: b, from: docker.io, to: b.example}]}
- metadata: {name: rewrite-after-a-selector}
  spec: {match: {}, imageRewrites: [{name: a, from: '*', to: a.example, containerSelector: {when: has(container.ports)}}, {name: b, from: docker.io, to: b.example}]}
- metadata: {name: scheduler-after-a-condition}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: a, when: has(object.spec.hostname)}, {name: b, schedulerName: b}]}
- metadata: {name: transfer-after-a-condition}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, when: has(object.spec.hostname)}, {name: b, sourceKey: k}]}
- metadata: {name: overlay-after-a-condition}
  spec: {match: {}, overlays: [{name: a, when: has(object.spec.subdomain), pod: {hostname: a}}, {name: b, pod: {hostname: b}}]}
- metadata: {name: volumes-by-condition}
  spec: {match: {}, removals: [{name: a, volumeSelector: {when: has(volume.hostPath)}}]}
- metadata: {name: computed-password}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: PASSWORD, value: {$cel: workload.name}}]}}]}
- metadata: {name: computed-volumes-to-evict}
  spec: {match: {}, overlays: [{name: a, pod: {volumes: {$cel: '[{"name": "v", "emptyDir": {}}]'}}, safeToEvict: true}]}
- metadata: {name: computed-join}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, container: {env: {$cel: '[{"name": "A", "value": "a"}]'}}}]}
- metadata: {name: variable-used-by-another}
  spec: {match: {}, variables: [{name: a, expression: workload.name}, {name: b, expression: variables.a}], labels: [{key: a, valueExpression: variables.b}]}
- metadata: {name: braces-in-an-expression}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: '"{{ a }} ${B}"'}}]}}]}
