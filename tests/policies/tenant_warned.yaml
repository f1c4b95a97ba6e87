# Each is valid, and gets the one warning that its annotation starts, or none: from `podmutator
# validate`, and at apply from an operator with --tenant-policies.
apiVersion: podmutator.dev/v1alpha1
kind: NamespacedPodMutationPolicyList
items:
- metadata: {name: rollouts, annotations: {warning: "spec.reconcile.maxConcurrentRollouts: has no effect: nothing is rolled without stalePods: Restart"}}
  spec: {match: {}, labels: [{key: a}], reconcile: {maxConcurrentRollouts: 2}}
- metadata: {name: shadowed-rewrite, annotations: {warning: 'spec.imageRewrites[1].from: has no effect: the earlier rule "all"'}}
  spec: {match: {}, imageRewrites: [{name: all, from: docker.io, to: a.example.com}, {name: some, from: docker.io/bitnami, to: b.example.com}]}

# What it can't see of a node
- metadata: {name: label, annotations: {warning: 'spec.labelTransfers[0].sourceKey: takes every node to lack the label "example.com/rack"'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: example.com/rack}]}
- metadata: {name: prefix, annotations: {warning: "spec.labelTransfers[0].sourceKey: has no effect: the operator's --tenant-node-labels"}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: example.com/*}]}
- metadata: {name: annotation, annotations: {warning: "spec.labelTransfers[0].sourceType: has no effect"}}
  spec: {match: {}, labelTransfers: [{name: a, sourceType: Annotation, sourceKey: topology.kubernetes.io/zone}]}
- metadata: {name: selector, annotations: {warning: 'spec.labelTransfers[0].sourceSelector: takes every node to lack the label "pool"'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: topology.kubernetes.io/zone, sourceSelector: {matchLabels: {pool: a}}}]}
- metadata: {name: value, annotations: {warning: 'spec.labels[0].valueExpression: takes every node to lack the label "pool"'}}
  spec: {match: {}, labels: [{key: a, valueExpression: 'node.labels[?"pool"].orValue("none")'}]}
- metadata: {name: variable, annotations: {warning: 'spec.annotations[0].when: takes every node to lack the label "pool"'}}
  spec: {match: {}, variables: [{name: pooled, expression: has(node.labels.pool)}], annotations: [{key: a, when: variables.pooled}]}
- metadata: {name: annotations, annotations: {warning: "spec.labels[0].when: finds node.annotations empty"}}
  spec: {match: {}, labels: [{key: a, when: size(node.annotations) > 0}]}

# What it can
- metadata: {name: zone}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: topology.kubernetes.io/zone, targetKey: zone}, {name: b, sourceKey: topology.kubernetes.io/*}]}
- metadata: {name: other-sources}
  spec: {match: {}, labelTransfers: [{name: a, source: Namespace, sourceType: Annotation, sourceKey: team}]}
- metadata: {name: visible-reads}
  spec: {match: {}, labels: [{key: a, valueExpression: 'node.labels["topology.kubernetes.io/zone"] + node.name', when: size(node.labels) > 0}]}
