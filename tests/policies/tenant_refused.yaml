# Each would be valid as a PodMutationPolicy. As a tenant's, `podmutator validate` refuses it with
# the problem in the annotation.
apiVersion: podmutator.dev/v1alpha1
kind: NamespacedPodMutationPolicyList
items:
- metadata: {name: ignore, annotations: {problem: "spec.failurePolicy: is not allowed"}}
  spec: {match: {}, failurePolicy: Ignore}

# Namespaces
- metadata: {name: namespaces, annotations: {problem: "spec.match.namespaces: is not allowed"}}
  spec: {match: {namespaces: [bank]}}
- metadata: {name: exclude-namespaces, annotations: {problem: "spec.match.excludeNamespaces: is not allowed"}}
  spec: {match: {excludeNamespaces: [bank]}}
- metadata: {name: namespace-selector, annotations: {problem: "spec.match.namespaceSelector: is not allowed"}}
  spec: {match: {namespaceSelector: {}}}
- metadata: {name: any-of-namespaces, annotations: {problem: "spec.match.anyOf[1].namespaces: is not allowed"}}
  spec: {match: {anyOf: [{podNames: [a]}, {namespaces: [bank]}]}}
- metadata: {name: any-of-excluded, annotations: {problem: "spec.match.anyOf[0].excludeNamespaces: is not allowed"}}
  spec: {match: {anyOf: [{excludeNamespaces: [bank]}]}}
- metadata: {name: exclude-selector, annotations: {problem: "spec.match.exclude[0].namespaceSelector: is not allowed"}}
  spec: {match: {exclude: [{namespaceSelector: {matchLabels: {a: b}}}]}}

# Storage and templates
- metadata: {name: drivers, annotations: {problem: "spec.schedulerRules[0].storageDrivers: is not allowed"}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: s, storageDrivers: [d]}]}
- metadata: {name: also-on-templates, annotations: {problem: "spec.annotations[0].alsoOnTemplatesOf: is not allowed"}}
  spec: {match: {}, annotations: [{key: a, alsoOnTemplatesOf: [Deployment]}]}
- metadata: {name: patch-templates, annotations: {problem: 'spec.reconcile.templates: "Patch" is not allowed'}}
  spec: {match: {}, reconcile: {templates: Patch}}

# Debug containers
- metadata: {name: debug-overlay, annotations: {problem: 'spec.overlays[0].containerSelector.types[1]: "Ephemeral" is not allowed'}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, containerSelector: {types: [Init, Ephemeral]}}]}
- metadata: {name: debug-mount, annotations: {problem: 'spec.volumeInjections[0].containerSelector.types[0]: "Ephemeral" is not allowed'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v}], containerSelector: {types: [Ephemeral]}}]}
- metadata: {name: debug-removal, annotations: {problem: 'spec.removals[0].containerSelector.types[0]: "Ephemeral" is not allowed'}}
  spec: {match: {}, removals: [{name: a, containerFields: [env], containerSelector: {types: [Ephemeral]}}]}
- metadata: {name: debug-rewrite, annotations: {problem: 'spec.imageRewrites[0].containerSelector.types[0]: "Ephemeral" is not allowed'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example.com, containerSelector: {types: [Ephemeral]}}]}

# request
- metadata: {name: request-variable, annotations: {problem: 'spec.variables[0].expression: column 1: "request" is not allowed'}}
  spec: {match: {}, variables: [{name: a, expression: request.userInfo.username}]}
- metadata: {name: request-when, annotations: {problem: 'spec.labels[0].when: column 1: "request" is not allowed'}}
  spec: {match: {}, labels: [{key: a, when: request.userInfo.username == 'a'}]}
- metadata: {name: request-value, annotations: {problem: 'spec.annotations[0].valueExpression: column 5: "request" is not allowed'}}
  spec: {match: {}, annotations: [{key: a, valueExpression: dyn(request).userInfo.username}]}
- metadata: {name: request-selector, annotations: {problem: 'spec.overlays[0].containerSelector.when: column 1: "request" is not allowed'}}
  spec: {match: {}, overlays: [{name: a, container: {tty: true}, containerSelector: {when: request.userInfo.username == 'a'}}]}
- metadata: {name: request-hole, annotations: {problem: 'spec.overlays[0].container.workingDir: column 1: "request" is not allowed'}}
  spec: {match: {}, overlays: [{name: a, container: {workingDir: {$cel: request.userInfo.username}}}]}
