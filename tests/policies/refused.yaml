# The CRD refuses these at apply, and `podmutator validate` refuses them too. The annotation holds
# the field and the start of the cause, as podmutator gives them.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: no-match, annotations: {problem: 'spec.match: is required'}}
  spec: {mode: Audit}
- metadata: {name: misspelt-list, annotations: {problem: 'spec.lables: unknown field; did you mean "labels"?'}}
  spec: {match: {}, lables: []}
- metadata: {name: misspelt-test, annotations: {problem: 'spec.match.namespace: unknown field; did you mean "namespaces"?'}}
  spec: {match: {namespace: [a]}}
- metadata: {name: mode, annotations: {problem: 'spec.mode: unsupported value "audit"; did you mean "Audit"?'}}
  spec: {match: {}, mode: audit}
- metadata: {name: priority-fraction, annotations: {problem: 'spec.priority: must be a whole number'}}
  spec: {match: {}, priority: 1.5}
- metadata: {name: priority-range, annotations: {problem: 'spec.priority: must be a whole number'}}
  spec: {match: {}, priority: 2147483648}
- metadata: {name: priority-string, annotations: {problem: 'spec.priority: must be a number, not a string'}}
  spec: {match: {}, priority: "1"}

# match
- metadata: {name: namespaces-string, annotations: {problem: 'spec.match.namespaces: must be a list, not a string'}}
  spec: {match: {namespaces: shop}}
- metadata: {name: namespace-regex, annotations: {problem: 'spec.match.namespaces[0]: "team-.+" must be a name or a glob'}}
  spec: {match: {namespaces: ["team-.+"]}}
- metadata: {name: namespace-empty, annotations: {problem: 'spec.match.excludeNamespaces[0]: "" must be a name or a glob'}}
  spec: {match: {excludeNamespaces: [""]}}
- metadata: {name: pod-name-regex, annotations: {problem: 'spec.match.podNames[0]: "^web" must be a name or a glob'}}
  spec: {match: {podNames: ["^web"]}}
- metadata: {name: image-regex, annotations: {problem: 'spec.match.images[0]: "a|b" must be an image or a glob'}}
  spec: {match: {images: ["a|b"]}}
- metadata: {name: owner-kind, annotations: {problem: 'spec.match.ownerKinds[0]: "daemonset" must be a kind'}}
  spec: {match: {ownerKinds: [daemonset]}}
- metadata: {name: volume-type, annotations: {problem: 'spec.match.volumeTypes[0]: unsupported value "hostpath"; did you mean "hostPath"?'}}
  spec: {match: {volumeTypes: [hostpath]}}
- metadata: {name: volume-type-twice, annotations: {problem: 'spec.match.volumeTypes[1]: "nfs" is a duplicate'}}
  spec: {match: {volumeTypes: [nfs, nfs]}}
- metadata: {name: opt-out-string, annotations: {problem: 'spec.match.allowOptOut: must be a boolean'}}
  spec: {match: {allowOptOut: "true"}}
- metadata: {name: bare-selector, annotations: {problem: 'spec.match.podSelector.app: unknown field'}}
  spec: {match: {podSelector: {app: web}}}
- metadata: {name: selector-boolean, annotations: {problem: 'spec.match.annotationSelector.matchLabels["a"]: must be a string, not a boolean: put it in quotes'}}
  spec: {match: {annotationSelector: {matchLabels: {a: true}}}}
- metadata: {name: selector-value, annotations: {problem: 'spec.match.podSelector.matchLabels["a"]: "b c" must be at most 63'}}
  spec: {match: {podSelector: {matchLabels: {a: "b c"}}}}
- metadata: {name: selector-operator, annotations: {problem: 'spec.match.podSelector.matchExpressions[0].operator: unsupported value "Gt"'}}
  spec: {match: {podSelector: {matchExpressions: [{key: a, operator: Gt}]}}}
- metadata: {name: selector-key, annotations: {problem: 'spec.match.podSelector.matchExpressions[0].key: "a/b/c" must be'}}
  spec: {match: {podSelector: {matchExpressions: [{key: a/b/c, operator: Exists}]}}}
- metadata: {name: in-nothing, annotations: {problem: 'spec.match.namespaceSelector.matchExpressions[0].values: must not be empty'}}
  spec: {match: {namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}}
- metadata: {name: exists-with-values, annotations: {problem: 'spec.match.podSelector.matchExpressions[0].values: must be empty'}}
  spec: {match: {podSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}}}

# volumeInjections
- metadata: {name: nameless-rule, annotations: {problem: 'spec.volumeInjections[0].name: is required'}}
  spec: {match: {}, volumeInjections: [{volumes: []}]}
- metadata: {name: rule-name, annotations: {problem: 'spec.volumeInjections[0].name: "My_Rule" must be 1 to 63'}}
  spec: {match: {}, volumeInjections: [{name: My_Rule}]}
- metadata: {name: rule-twice, annotations: {problem: 'spec.volumeInjections[1].name: "a" is a duplicate'}}
  spec: {match: {}, volumeInjections: [{name: a}, {name: a}]}
- metadata: {name: volume-name, annotations: {problem: 'spec.volumeInjections[0].volumes[0].name: "a.b" must be 1 to 63'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: a.b}]}]}
- metadata: {name: volume-name-number, annotations: {problem: 'spec.volumeInjections[0].volumes[0].name: must be a string, not a number'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: 1}]}]}
- metadata: {name: volume-twice, annotations: {problem: 'spec.volumeInjections[0].volumes[1].name: is a duplicate'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}, {name: v}]}]}
- metadata: {name: foreign-mount, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[0].name: "v" is not one of this rule''s volumes'}}
  spec: {match: {}, volumeInjections: [{name: a, volumeMounts: [{name: v, mountPath: /v}]}]}
- metadata: {name: pathless-mount, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[0].mountPath: is required'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v}]}]}
- metadata: {name: container-type, annotations: {problem: 'spec.volumeInjections[0].containerSelector.types[0]: unsupported value "Debug"'}}
  spec: {match: {}, volumeInjections: [{name: a, containerSelector: {types: [Debug]}}]}

# schedulerRules
- metadata: {name: no-scheduler, annotations: {problem: 'spec.schedulerRules[0].schedulerName: is required'}}
  spec: {match: {}, schedulerRules: [{name: a}]}
- metadata: {name: scheduler-name, annotations: {problem: 'spec.schedulerRules[0].schedulerName: "Long_horn" must be 1 to 253'}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: Long_horn}]}
- metadata: {name: driver-glob, annotations: {problem: 'spec.schedulerRules[0].storageDrivers[0]: "*.io" must be a driver''s name'}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: s, storageDrivers: ["*.io"]}]}

# labelTransfers
- metadata: {name: no-source-key, annotations: {problem: 'spec.labelTransfers[0].sourceKey: is required'}}
  spec: {match: {}, labelTransfers: [{name: a}]}
- metadata: {name: source, annotations: {problem: 'spec.labelTransfers[0].source: unsupported value "Pod"'}}
  spec: {match: {}, labelTransfers: [{name: a, source: Pod, sourceKey: k}]}
- metadata: {name: source-key, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "a/b/c" must be'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: a/b/c}]}
- metadata: {name: source-key-end, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "example.com/" must be'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: example.com/}]}
- metadata: {name: source-prefix, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "a/b/*" must be the start of a label''s key'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: "a/b/*"}]}
- metadata: {name: inner-star, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "*/zone" must have'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: "*/zone"}]}
- metadata: {name: star-and-target, annotations: {problem: 'spec.labelTransfers[0].targetKey: must be absent'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: "a*", targetKey: b}]}
- metadata: {name: target-hash, annotations: {problem: 'spec.labelTransfers[0].targetKey: "pod-template-hash" is reserved'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, targetKey: pod-template-hash}]}
- metadata: {name: implied-target, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "job-name" is reserved'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: job-name}]}
- metadata: {name: target-key, annotations: {problem: 'spec.labelTransfers[0].targetKey: "my zone" must be'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, targetKey: "my zone"}]}
- metadata: {name: target-capitals, annotations: {problem: 'spec.labelTransfers[0].targetKey: "Example.com/a" must have a lowercase DNS name'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, targetKey: Example.com/a}]}
- metadata: {name: target-record, annotations: {problem: 'spec.labelTransfers[0].targetKey: "podmutator.dev/applied" is reserved'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, targetKey: podmutator.dev/applied, targetType: Annotation}]}
- metadata: {name: transfer-append, annotations: {problem: 'spec.labelTransfers[0].onConflict: unsupported value "Append"'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, onConflict: Append}]}

# labels
- metadata: {name: label-hash, annotations: {problem: 'spec.labels[0].key: "pod-template-hash" is reserved'}}
  spec: {match: {}, labels: [{key: pod-template-hash, value: v}]}
- metadata: {name: label-ours, annotations: {problem: 'spec.labels[0].key: "podmutator.dev/a" is reserved'}}
  spec: {match: {}, labels: [{key: podmutator.dev/a}]}
- metadata: {name: label-key, annotations: {problem: 'spec.labels[0].key: "-a" must be'}}
  spec: {match: {}, labels: [{key: -a}]}
- metadata: {name: label-newline, annotations: {problem: 'spec.labels[0].value: "b\n" must be at most 63'}}
  spec: {match: {}, labels: [{key: a, value: "b\n"}]}
- metadata: {name: label-long-value, annotations: {problem: 'spec.labels[0].value: "vvv'}}
  spec: {match: {}, labels: [{key: a, value: vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv}]}
- metadata: {name: label-number, annotations: {problem: 'spec.labels[0].value: must be a string, not a number: put it in quotes'}}
  spec: {match: {}, labels: [{key: a, value: 1}]}
- metadata: {name: label-twice, annotations: {problem: 'spec.labels[1].key: "a" is a duplicate'}}
  spec: {match: {}, labels: [{key: a}, {key: a}]}

# annotations
- metadata: {name: annotation-key, annotations: {problem: 'spec.annotations[0].key: "a b" must be'}}
  spec: {match: {}, annotations: [{key: "a b"}]}
- metadata: {name: annotation-skip, annotations: {problem: 'spec.annotations[0].key: "podmutator.dev/skip" is reserved'}}
  spec: {match: {}, annotations: [{key: podmutator.dev/skip, value: "*"}]}
- metadata: {name: annotation-mirror, annotations: {problem: 'spec.annotations[0].key: "kubernetes.io/config.mirror" is reserved'}}
  spec: {match: {}, annotations: [{key: kubernetes.io/config.mirror}]}
- metadata: {name: append-list, annotations: {problem: 'spec.annotations[0].value: "b,c" must be one list item'}}
  spec: {match: {}, annotations: [{key: a, value: "b,c", onConflict: Append}]}
- metadata: {name: append-nothing, annotations: {problem: 'spec.annotations[0].value: "" must be one list item'}}
  spec: {match: {}, annotations: [{key: a, onConflict: Append}]}
- metadata: {name: template-kind, annotations: {problem: 'spec.annotations[0].alsoOnTemplatesOf[0]: unsupported value "ReplicaSet"'}}
  spec: {match: {}, annotations: [{key: a, alsoOnTemplatesOf: [ReplicaSet]}]}

# overlays and reconcile
- metadata: {name: overlay-spec, annotations: {problem: 'spec.overlays[0].spec: unknown field'}}
  spec: {match: {}, overlays: [{name: a, spec: {}}]}
- metadata: {name: overlay-list, annotations: {problem: 'spec.overlays[0].container: must be an object, not a list'}}
  spec: {match: {}, overlays: [{name: a, container: []}]}
- metadata: {name: overlay-merge, annotations: {problem: 'spec.overlays[0].onConflict: unsupported value "Merge"'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Merge}]}
- metadata: {name: no-rollouts, annotations: {problem: 'spec.reconcile.maxConcurrentRollouts: must be a whole number from 1 to 1000'}}
  spec: {match: {}, reconcile: {maxConcurrentRollouts: 0}}
- metadata: {name: on-removal, annotations: {problem: 'spec.reconcile.onRemoval: unsupported value "Delete"'}}
  spec: {match: {}, reconcile: {onRemoval: Delete}}

# metadata
- metadata: {name: own-label, labels: {a: true}, annotations: {problem: 'metadata.labels["a"]: must be a string'}}
  spec: {match: {}}
- metadata: {name: own-field, lables: {}, annotations: {problem: 'metadata.lables: unknown field; did you mean "labels"?'}}
  spec: {match: {}}

# anyOf, exclude and workloads
- metadata: {name: nested-any-of, annotations: {problem: 'spec.match.anyOf[0].anyOf: unknown field'}}
  spec: {match: {anyOf: [{anyOf: [{podNames: [a]}]}]}}
- metadata: {name: nested-exclude, annotations: {problem: 'spec.match.anyOf[0].exclude: unknown field; did you mean "excludeNamespaces"?'}}
  spec: {match: {anyOf: [{exclude: [{podNames: [a]}]}]}}
- metadata: {name: entry-percent, annotations: {problem: 'spec.match.exclude[0].percent: unknown field'}}
  spec: {match: {exclude: [{percent: 5}]}}
- metadata: {name: entry-opt-out, annotations: {problem: 'spec.match.anyOf[0].allowOptOut: unknown field'}}
  spec: {match: {anyOf: [{allowOptOut: true}]}}
- metadata: {name: exclude-object, annotations: {problem: 'spec.match.exclude: must be a list'}}
  spec: {match: {exclude: {namespaces: [a]}}}
- metadata: {name: entry-operands, annotations: {problem: 'spec.match.exclude[0].podSelector.matchExpressions[0].values: must not be empty with the operator In'}}
  spec: {match: {exclude: [{podSelector: {matchExpressions: [{key: a, operator: In}]}}]}}
- metadata: {name: fail-in-entries, annotations: {problem: 'spec.failurePolicy: Fail needs match.namespaces'}}
  spec: {match: {anyOf: [{namespaces: [a]}]}, failurePolicy: Fail}
- metadata: {name: workload-kind, annotations: {problem: 'spec.match.workloadKinds[0]: "deployment" must be a kind'}}
  spec: {match: {workloadKinds: [deployment]}}
- metadata: {name: workload-selector, annotations: {problem: 'spec.match.workloadSelector.app: unknown field'}}
  spec: {match: {workloadSelector: {app: web}}}
- metadata: {name: account-of-namespace, annotations: {problem: 'spec.match.serviceAccounts[0]: "shop:web" must be a name or a glob'}}
  spec: {match: {serviceAccounts: ["shop:web"]}}
- metadata: {name: source-type, annotations: {problem: 'spec.labelTransfers[0].sourceType: unsupported value "Field"'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, sourceType: Field}]}
- metadata: {name: source-capitals, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "Example.com/k" must have a lowercase DNS name'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: Example.com/k, targetKey: k}]}

# Joins, volumes and containers
- metadata: {name: separator-under-keep, annotations: {problem: 'spec.overlays[0].separator: needs onConflict'}}
  spec: {match: {}, overlays: [{name: a, separator: ":", container: {env: [{name: A, value: a}]}}]}
- metadata: {name: separator-number, annotations: {problem: 'spec.overlays[0].separator: must be a string'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Append, separator: 1}]}
- metadata: {name: selector-without-volume, annotations: {problem: 'spec.overlays[0].volumeSelector: needs volume'}}
  spec: {match: {}, overlays: [{name: a, volumeSelector: {types: [emptyDir]}}]}
- metadata: {name: volume-list, annotations: {problem: 'spec.overlays[0].volume: must be an object'}}
  spec: {match: {}, overlays: [{name: a, volume: [{emptyDir: {}}]}]}
- metadata: {name: evict-string, annotations: {problem: 'spec.overlays[0].safeToEvict: must be a boolean'}}
  spec: {match: {}, overlays: [{name: a, safeToEvict: "true"}]}
- metadata: {name: first-number, annotations: {problem: 'spec.overlays[0].containerSelector.first: must be a boolean'}}
  spec: {match: {}, overlays: [{name: a, containerSelector: {first: 1}}]}
- metadata: {name: first-debugger, annotations: {problem: 'spec.overlays[0].containerSelector.first: can''t go with the type Ephemeral'}}
  spec: {match: {}, overlays: [{name: a, containerSelector: {first: true, types: [Regular, Ephemeral]}}]}

# removals
- metadata: {name: removes-nothing, annotations: {problem: 'spec.removals[0]: must have containerFields'}}
  spec: {match: {}, removals: [{name: a}]}
- metadata: {name: removes-empty-lists, annotations: {problem: 'spec.removals[0]: must have containerFields'}}
  spec: {match: {}, removals: [{name: a, podFields: [], serviceAccountToken: false}]}
- metadata: {name: empty-path, annotations: {problem: 'spec.removals[0].podFields[0]: "" isn''t a path'}}
  spec: {match: {}, removals: [{name: a, podFields: [""]}]}
- metadata: {name: one-path, annotations: {problem: 'spec.removals[0].containerFields: must be a list'}}
  spec: {match: {}, removals: [{name: a, podFields: [hostname], containerFields: resources.limits}]}
- metadata: {name: removal-twice, annotations: {problem: 'spec.removals[1].name: "a" is a duplicate'}}
  spec: {match: {}, removals: [{name: a, podFields: [hostname]}, {name: a, podFields: [subdomain]}]}
- metadata: {name: removed-type, annotations: {problem: 'spec.removals[0].volumeSelector.types[0]: unsupported value "hostpath"; did you mean "hostPath"?'}}
  spec: {match: {}, removals: [{name: a, volumeSelector: {types: [hostpath]}}]}
- metadata: {name: removed-name, annotations: {problem: 'spec.removals[0].volumeSelector.names[0]: "a|b" must be a name or a glob'}}
  spec: {match: {}, removals: [{name: a, volumeSelector: {names: ["a|b"]}}]}
- metadata: {name: token-string, annotations: {problem: 'spec.removals[0].serviceAccountToken: must be a boolean'}}
  spec: {match: {}, removals: [{name: a, podFields: [hostname], serviceAccountToken: "true"}]}

# imageRewrites
- metadata: {name: no-from, annotations: {problem: 'spec.imageRewrites[0].from: is required'}}
  spec: {match: {}, imageRewrites: [{name: a, to: m.example}]}
- metadata: {name: no-to, annotations: {problem: 'spec.imageRewrites[0].to: is required'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io}]}
- metadata: {name: from-glob, annotations: {problem: 'spec.imageRewrites[0].from: "docker.io/*" must not be a glob'}}
  spec: {match: {}, imageRewrites: [{name: a, from: "docker.io/*", to: m.example}]}
- metadata: {name: from-slash, annotations: {problem: 'spec.imageRewrites[0].from: "docker.io/" must not end with a slash'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io/, to: m.example}]}
- metadata: {name: from-tag, annotations: {problem: 'spec.imageRewrites[0].from: "docker.io/library/nginx:1" must not have a tag or a digest'}}
  spec: {match: {}, imageRewrites: [{name: a, from: "docker.io/library/nginx:1", to: m.example/nginx}]}
- metadata: {name: to-scheme, annotations: {problem: 'spec.imageRewrites[0].to: "https://m.example" must not have a scheme'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: "https://m.example"}]}
- metadata: {name: to-capitals, annotations: {problem: 'spec.imageRewrites[0].to: "m.example/Hub" must be a registry'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example/Hub}]}
- metadata: {name: to-any, annotations: {problem: 'spec.imageRewrites[0].to: "*" must not be a glob'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: "*"}]}
- metadata: {name: secret-of-namespace, annotations: {problem: 'spec.imageRewrites[0].pullSecret: "shop/mirror" must be 1 to 253 lowercase letters'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example, pullSecret: shop/mirror}]}
- metadata: {name: first-rewritten-debugger, annotations: {problem: 'spec.imageRewrites[0].containerSelector.first: can''t go with the type Ephemeral'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example, containerSelector: {first: true, types: [Ephemeral]}}]}

# Expressions
- metadata: {name: when-boolean, annotations: {problem: 'spec.match.when: must be a string, not a boolean: put it in quotes'}}
  spec: {match: {when: true}}
- metadata: {name: when-empty, annotations: {problem: 'spec.match.when: column 1: expected a value, but the expression ends'}}
  spec: {match: {when: ''}, labels: [{key: a}]}
- metadata: {name: entry-when-empty, annotations: {problem: 'spec.match.anyOf[0].when: column 1: expected a value, but the expression ends'}}
  spec: {match: {anyOf: [{when: ''}]}}
- metadata: {name: rule-when-list, annotations: {problem: 'spec.overlays[0].when: must be a string, not a list'}}
  spec: {match: {}, overlays: [{name: a, when: ['true'], pod: {hostname: h}}]}
- metadata: {name: selector-when-empty, annotations: {problem: 'spec.overlays[0].containerSelector.when: column 1: expected a value, but the expression ends'}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, containerSelector: {when: ''}}]}
- metadata: {name: volume-when-number, annotations: {problem: 'spec.overlays[0].volumeSelector.when: must be a string, not a number: put it in quotes'}}
  spec: {match: {}, overlays: [{name: a, volume: {emptyDir: {}}, volumeSelector: {when: 1}}]}
- metadata: {name: when-in-reconcile, annotations: {problem: 'spec.reconcile.when: unknown field'}}
  spec: {match: {}, reconcile: {when: 'true'}}
- metadata: {name: value-and-expression, annotations: {problem: 'spec.labels[0].valueExpression: can''t stand beside value'}}
  spec: {match: {}, labels: [{key: a, value: a, valueExpression: workload.name}]}
- metadata: {name: annotation-value-and-expression, annotations: {problem: 'spec.annotations[0].valueExpression: can''t stand beside value'}}
  spec: {match: {}, annotations: [{key: a, value: '', valueExpression: workload.name}]}
- metadata: {name: expression-empty, annotations: {problem: 'spec.labels[0].valueExpression: column 1: expected a value, but the expression ends'}}
  spec: {match: {}, labels: [{key: a, valueExpression: ''}]}
- metadata: {name: misspelt-expression, annotations: {problem: 'spec.labels[0].valueExpresion: unknown field; did you mean "valueExpression"?'}}
  spec: {match: {}, labels: [{key: a, valueExpresion: workload.name}]}
- metadata: {name: computed-label-value, annotations: {problem: 'spec.labels[0].value: can''t be computed with $cel'}}
  spec: {match: {}, labels: [{key: a, value: {$cel: workload.name}}]}
- metadata: {name: variables-as-a-map, annotations: {problem: 'spec.variables: must be a list, not an object'}}
  spec: {match: {}, variables: {a: '1'}}
- metadata: {name: variable-without-name, annotations: {problem: 'spec.variables[0].name: is required'}}
  spec: {match: {}, variables: [{expression: '1'}], labels: [{key: a}]}
- metadata: {name: variable-without-expression, annotations: {problem: 'spec.variables[0].expression: is required'}}
  spec: {match: {}, variables: [{name: a}], labels: [{key: a}]}
- metadata: {name: variable-dash, annotations: {problem: 'spec.variables[0].name: "a-b" must be at most 63 letters, digits or ''_'', and not start with a digit'}}
  spec: {match: {}, variables: [{name: a-b, expression: '1'}], labels: [{key: a}]}
- metadata: {name: variable-digit, annotations: {problem: 'spec.variables[0].name: "1a" must be at most 63 letters, digits or ''_'', and not start with a digit'}}
  spec: {match: {}, variables: [{name: 1a, expression: '1'}], labels: [{key: a}]}
- metadata: {name: variable-twice, annotations: {problem: 'spec.variables[1].name: "a" is a duplicate: spec.variables[0] has it too'}}
  spec: {match: {}, variables: [{name: a, expression: '1'}, {name: a, expression: '2'}], labels: [{key: a}]}
- metadata: {name: variable-number, annotations: {problem: 'spec.variables[0].expression: must be a string, not a number: put it in quotes'}}
  spec: {match: {}, variables: [{name: a, expression: 1}], labels: [{key: a}]}
- metadata: {name: computed-mount-path, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[0].mountPath: can''t be computed with $cel'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: {$cel: container.name}}]}]}
- metadata: {name: computed-injected-list, annotations: {problem: 'spec.volumeInjections[0].volumes: can''t be computed as a whole'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: {$cel: '[]'}}]}
- metadata: {name: computed-injected-volume, annotations: {problem: 'spec.volumeInjections[0].volumes[0]: can''t be computed as a whole in a volume injection'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{$cel: '{"name": "v"}'}]}]}
- metadata: {name: computed-injected-mount, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[0]: can''t be computed as a whole in a volume injection'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{$cel: '{"name": "v"}'}]}]}
- metadata: {name: computed-scheduler, annotations: {problem: 'spec.schedulerRules[0].schedulerName: can''t be computed with $cel'}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: {$cel: workload.name}}]}
