# Each is valid, and gets one warning, which starts as its annotation says: from `podmutator
# validate`, and at apply from an operator with the default flags.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: no-rules, annotations: {warning: "spec: has no rules"}}
  spec: {match: {}}
- metadata: {name: kept-input, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"metadata": {"namespace": "shop"}}', warning: "metadata.namespace: is ignored, since a policy is cluster-wide: this one applies in every namespace"}}
  spec: {match: {}, labels: [{key: a}]}

# Empty tests
- metadata: {name: namespaces, annotations: {warning: "spec.match.namespaces: an empty list tests nothing, so every namespace passes"}}
  spec: {match: {namespaces: []}, labels: [{key: a}]}
- metadata: {name: pod-names, annotations: {warning: "spec.match.podNames: an empty list"}}
  spec: {match: {podNames: []}, labels: [{key: a}]}
- metadata: {name: owner-kinds, annotations: {warning: "spec.match.ownerKinds: an empty list"}}
  spec: {match: {ownerKinds: []}, labels: [{key: a}]}
- metadata: {name: images, annotations: {warning: "spec.match.images: an empty list"}}
  spec: {match: {images: []}, labels: [{key: a}]}
- metadata: {name: volume-types, annotations: {warning: "spec.match.volumeTypes: an empty list"}}
  spec: {match: {volumeTypes: []}, labels: [{key: a}]}
- metadata: {name: match-labels, annotations: {warning: "spec.match.podSelector: an empty selector tests nothing, so every pod passes"}}
  spec: {match: {podSelector: {matchLabels: {}}}, labels: [{key: a}]}
- metadata: {name: match-expressions, annotations: {warning: "spec.match.namespaceSelector: an empty selector"}}
  spec: {match: {namespaceSelector: {matchExpressions: []}}, labels: [{key: a}]}
- metadata: {name: container-names, annotations: {warning: "spec.overlays[0].containerSelector.names: an empty list tests nothing, so every container passes"}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, containerSelector: {names: []}}]}
- metadata: {name: container-types, annotations: {warning: "spec.volumeInjections[0].containerSelector.types: an empty list"}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], containerSelector: {types: []}}]}
- metadata: {name: drivers, annotations: {warning: "spec.schedulerRules[0].storageDrivers: an empty list"}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: s, storageDrivers: []}]}
- metadata: {name: source-selector, annotations: {warning: "spec.labelTransfers[0].sourceSelector: an empty selector tests nothing, so every node passes"}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, sourceSelector: {matchLabels: {}}}]}

# Owners and names
- metadata: {name: deployment, annotations: {warning: "spec.match.ownerKinds[1]: \"Deployment\" matches no pod: a Deployment's pods are owned by a ReplicaSet"}}
  spec: {match: {ownerKinds: [StatefulSet, Deployment]}, labels: [{key: a}]}
- metadata: {name: cron-job, annotations: {warning: "spec.match.ownerKinds[0]: \"Cronjobs\" matches no pod: a CronJob's pods are owned by a Job"}}
  spec: {match: {ownerKinds: [Cronjobs]}, labels: [{key: a}]}
- metadata: {name: misspelt-kind, annotations: {warning: 'spec.match.ownerKinds[0]: "Daemonset" matches no pod; did you mean "DaemonSet"?'}}
  spec: {match: {ownerKinds: [Daemonset]}, labels: [{key: a}]}
- metadata: {name: ordinal, annotations: {warning: 'spec.match.podNames[0]: "db-0" matches no pod of these ownerKinds'}}
  spec: {match: {ownerKinds: [StatefulSet], podNames: [db-0]}, labels: [{key: a}]}
- metadata: {name: other-templates, annotations: {warning: "spec.annotations[0].alsoOnTemplatesOf: no Deployment gets the annotation"}}
  spec: {match: {ownerKinds: [Job]}, annotations: [{key: a, alsoOnTemplatesOf: [CronJob, Deployment]}]}
- metadata: {name: nobody, annotations: {warning: "spec.match.percent: is 0, so the policy matches no pod"}}
  spec: {match: {percent: 0}, labels: [{key: a}]}

# No namespace is left
- metadata: {name: system, annotations: {warning: "spec.match.namespaces: the policy matches no pod: \"kube-system\" is in the operator's --exclude-namespaces; \"podmutator-system\" is the operator's own"}}
  spec: {match: {namespaces: [kube-system, podmutator-system]}, labels: [{key: a}]}
- metadata: {name: cancelled, annotations: {warning: 'spec.match.namespaces: the policy matches no pod: "a" is in excludeNamespaces; "team-*" is in excludeNamespaces; "b-" can''t be the name of a namespace; and 1 more'}}
  spec: {match: {namespaces: [a, "team-*", b-, tx], excludeNamespaces: [a, "t*"]}, labels: [{key: a}]}
- metadata: {name: all-excluded, annotations: {warning: "spec.match.excludeNamespaces: the policy matches no pod"}}
  spec: {match: {excludeNamespaces: ["*"]}, labels: [{key: a}]}
- metadata: {name: system-by-label, annotations: {warning: 'spec.match.namespaceSelector: the policy matches no pod: "kube-system"'}}
  spec: {match: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}, labels: [{key: a}]}
- metadata: {name: two-names, annotations: {warning: 'spec.match.namespaces: the policy matches no pod: "a" fails namespaceSelector; no name that namespaceSelector allows fits'}}
  spec: {match: {namespaces: [a, "c*"], namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: b}}}, labels: [{key: a}]}

# Contradictions
- metadata: {name: two-values, annotations: {warning: 'spec.match.podSelector: its tests of "k" contradict each other, so the policy matches no pod'}}
  spec: {match: {podSelector: {matchLabels: {k: a}, matchExpressions: [{key: k, operator: In, values: [b, c]}]}}, labels: [{key: a}]}
- metadata: {name: in-and-not-in, annotations: {warning: 'spec.match.namespaceSelector: its tests of "k"'}}
  spec: {match: {namespaceSelector: {matchExpressions: [{key: k, operator: NotIn, values: [a, b]}, {key: k, operator: In, values: [a]}]}}, labels: [{key: a}]}
- metadata: {name: there-and-not, annotations: {warning: 'spec.match.annotationSelector: its tests of "k"'}}
  spec: {match: {annotationSelector: {matchExpressions: [{key: k, operator: DoesNotExist}, {key: k, operator: Exists}]}}, labels: [{key: a}]}
- metadata: {name: rule-against-match, annotations: {warning: 'spec.schedulerRules[0].podSelector: its tests of "k" contradict those of match.podSelector'}}
  spec: {match: {podSelector: {matchLabels: {k: a}}}, schedulerRules: [{name: a, schedulerName: s, podSelector: {matchLabels: {k: b}}}]}
- metadata: {name: source-against-match, annotations: {warning: 'spec.labelTransfers[0].sourceSelector: its tests of "k" contradict those of match.namespaceSelector'}}
  spec: {match: {namespaceSelector: {matchLabels: {k: a}}}, labelTransfers: [{name: a, source: Namespace, sourceKey: j, sourceSelector: {matchLabels: {k: b}}}]}
- metadata: {name: nothing-to-copy, annotations: {warning: 'spec.labelTransfers[0].sourceSelector: selects only sources that lack "k"'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, sourceSelector: {matchExpressions: [{key: k, operator: DoesNotExist}]}}]}
- metadata: {name: shadowed, annotations: {warning: 'spec.schedulerRules[1]: the earlier rule "all" takes all of its pods'}}
  spec: {match: {}, schedulerRules: [{name: all, schedulerName: s}, {name: some, schedulerName: t, storageDrivers: [d]}]}
- metadata: {name: no-container, annotations: {warning: "spec.overlays[0].containerSelector: has no effect: excludeNames rules out every container"}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, containerSelector: {names: [app], excludeNames: ["a*"]}}]}

# Options
- metadata: {name: audit-fails, annotations: {warning: "spec.failurePolicy: has no effect: in Audit"}}
  spec: {mode: Audit, failurePolicy: Fail, match: {namespaces: [shop]}, labels: [{key: a}]}
- metadata: {name: no-templates, annotations: {warning: "spec.reconcile.templates: has no effect"}}
  spec: {match: {}, annotations: [{key: a}], reconcile: {templates: Patch}}
- metadata: {name: no-rollouts, annotations: {warning: "spec.reconcile.maxConcurrentRollouts: has no effect"}}
  spec: {match: {}, labels: [{key: a}], reconcile: {maxConcurrentRollouts: 5}}

# Values
- metadata: {name: kept-image, annotations: {warning: "spec.overlays[0].container.image: has no effect"}}
  spec: {match: {}, overlays: [{name: a, container: {image: a}}]}
- metadata: {name: image-template, annotations: {warning: "spec.overlays[0].pod.containers[0].image: {{ }} is not filled in, and stays as it is written, so a pod that gets it can't start"}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: "{{ x }}/agent"}]}}]}
- metadata: {name: image-variable, annotations: {warning: "spec.overlays[0].container.image: ${ } is not filled in"}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, container: {image: "agent:${TAG}"}}]}
- metadata: {name: image-url, annotations: {warning: "spec.overlays[0].pod.containers[0].image: is not a reference to an image"}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: "https://example.com/agent:1"}]}}]}
- metadata: {name: host-path, annotations: {warning: "spec.volumeInjections[0].volumes[0].hostPath.path: $( ) is not filled in"}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, hostPath: {path: /logs/$(POD)}}]}]}
- metadata: {name: secret-name, annotations: {warning: "spec.volumeInjections[0].volumes[0].secret.secretName: {{ }}"}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, secret: {secretName: "{{ .Name }}-tls"}}]}]}
- metadata: {name: sub-path, annotations: {warning: "spec.overlays[0].container.volumeMounts[0].subPath: $( ) is not filled in, and stays as it is written; use subPathExpr"}}
  spec: {match: {}, overlays: [{name: a, container: {volumeMounts: [{name: v, mountPath: /v, subPath: $(POD)}]}}]}
- metadata: {name: own-variable, annotations: {warning: "spec.overlays[0].container.env[0].value: ${ } is not filled in, and stays as it is written; a variable can't add to"}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: PATH, value: "${PATH}:/s3cret"}]}}]}
- metadata: {name: other-variable, annotations: {warning: "spec.overlays[0].container.env[1].value: ${ } is not filled in, and stays as it is written; Kubernetes refers"}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: HOST, value: h}, {name: URL, value: "http://${HOST}/s3cret"}]}}]}
- metadata: {name: helm, annotations: {warning: "spec.overlays[0].container.args[0]: {{ }}"}}
  spec: {match: {}, overlays: [{name: a, container: {args: ["--s3cret={{- .Values.key }}"]}}]}
- metadata: {name: kyverno, annotations: {warning: "spec.annotations[0].value: {{ }}"}}
  spec: {match: {}, annotations: [{key: a, value: "by {{request.object.metadata.name}}"}]}
- metadata: {name: bare-placeholder, annotations: {warning: "spec.overlays[0].container.env[0].value: {{ }}"}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: "{{ s3cret }}"}]}}]}

# Changing what a pod has
- metadata: {name: any-of-empty, annotations: {warning: 'spec.match.anyOf: an empty list tests nothing'}}
  spec: {match: {anyOf: []}, labels: [{key: a}]}
- metadata: {name: exclude-everything, annotations: {warning: 'spec.match.exclude[0]: tests nothing and holds for every pod'}}
  spec: {match: {exclude: [{}]}, labels: [{key: a}]}
- metadata: {name: workload-kinds-empty, annotations: {warning: 'spec.match.workloadKinds: an empty list tests nothing'}}
  spec: {match: {workloadKinds: []}, labels: [{key: a}]}
- metadata: {name: workload-kind-typo, annotations: {warning: 'spec.match.workloadKinds[0]: "Daemonset" matches no pod; did you mean "DaemonSet"?'}}
  spec: {match: {workloadKinds: [Daemonset]}, labels: [{key: a}]}
- metadata: {name: accounts-empty, annotations: {warning: 'spec.match.serviceAccounts: an empty list tests nothing'}}
  spec: {match: {serviceAccounts: []}, labels: [{key: a}]}
- metadata: {name: join-path, annotations: {warning: 'spec.overlays[0].container.env[0]: replaces the image''s own PATH in a container that sets none'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, separator: ":", container: {env: [{name: PATH, value: /agent}]}}]}
- metadata: {name: join-args, annotations: {warning: 'spec.overlays[0].container.args: replaces the image''s own in a container that sets none'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, container: {args: [--verbose]}}]}
- metadata: {name: join-command, annotations: {warning: 'spec.overlays[0].container.command: replaces the image''s own in a container that sets none'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Prepend, container: {command: [/wrapper]}}]}
- metadata: {name: remove-defaulted, annotations: {warning: 'spec.removals[0].containerFields[0]: the API server would put imagePullPolicy back'}}
  spec: {match: {}, removals: [{name: a, containerFields: [imagePullPolicy]}]}
- metadata: {name: remove-port-by-name, annotations: {warning: 'spec.removals[0].containerFields[0]: has no effect: "http" isn''t a number'}}
  spec: {match: {}, removals: [{name: a, containerFields: ["ports[http]", "ports[80].hostPort"]}]}
- metadata: {name: remove-mount-by-name, annotations: {warning: 'spec.removals[0].containerFields[0]: has no effect: "sock" isn''t a path'}}
  spec: {match: {}, removals: [{name: a, containerFields: ["volumeMounts[sock]", "volumeMounts[/sock]"]}]}
- metadata: {name: remove-by-position, annotations: {warning: 'spec.removals[0].containerFields[0]: has no effect: "0" is taken as a name'}}
  spec: {match: {}, removals: [{name: a, containerFields: ["env[0]"]}]}
- metadata: {name: remove-no-resource, annotations: {warning: 'spec.removals[0].containerFields[0]: has no effect: "cpus" must be cpu'}}
  spec: {match: {}, removals: [{name: a, containerFields: [resources.limits.cpus]}]}
- metadata: {name: rewrite-to-no-path, annotations: {warning: 'spec.imageRewrites[0].to: has no path'}}
  spec: {match: {}, imageRewrites: [{name: a, from: nginx, to: m.example}]}
- metadata: {name: remove-no-types, annotations: {warning: 'spec.removals[0].volumeSelector: tests nothing'}}
  spec: {match: {}, removals: [{name: a, volumeSelector: {types: []}}]}
- metadata: {name: remove-selector-unused, annotations: {warning: 'spec.removals[0].containerSelector: has no effect'}}
  spec: {match: {}, removals: [{name: a, podFields: [hostname], containerSelector: {names: [a]}}]}
- metadata: {name: rewrite-shadowed, annotations: {warning: 'spec.imageRewrites[1].from: has no effect'}}
  spec: {match: {}, imageRewrites: [{name: a, from: "*", to: m.example}, {name: b, from: docker.io, to: n.example}]}
- metadata: {name: entry-contradiction, annotations: {warning: 'spec.match.exclude[0].podSelector: '}}
  spec: {match: {podSelector: {matchLabels: {a: b}}, exclude: [{podSelector: {matchLabels: {a: c}}}]}, labels: [{key: a}]}
- metadata: {name: custom-workload-labels, annotations: {warning: 'spec.match.workloadSelector: sees no labels'}}
  spec: {match: {workloadKinds: [Rollout], workloadSelector: {matchLabels: {a: b}}}, labels: [{key: a}]}
- metadata: {name: nothing-to-evict, annotations: {warning: 'spec.overlays[0].safeToEvict: has no effect'}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, safeToEvict: true}]}
- metadata: {name: debugger-port, annotations: {warning: 'spec.overlays[0].container.ports: has no effect'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: [{containerPort: 80}]}, containerSelector: {types: [Ephemeral]}}]}

# Expressions
- metadata: {name: unused-variable, annotations: {warning: 'spec.variables[0]: has no effect: neither match nor a rule uses variables.a'}}
  spec: {match: {}, variables: [{name: a, expression: '1'}], labels: [{key: a}]}
- metadata: {name: computed-debugger-port, annotations: {warning: 'spec.overlays[0].container.ports: has no effect: an ephemeral container can''t have this'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: {$cel: '[]'}}, containerSelector: {types: [Ephemeral]}}]}
