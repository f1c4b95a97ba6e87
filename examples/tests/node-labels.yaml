apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: node-labels}
policies: [../node-labels.yaml]
cases:
- name: a pod gets its node's topology and instance type
  manifests: [manifests/cluster.yaml, manifests/web.yaml]
  node: node-a
  expect:
    metadata:
      labels:
        topology.kubernetes.io/region: region-1
        topology.kubernetes.io/zone: zone-a
        node.kubernetes.io/instance-type: large
  expectAbsent: ["metadata.labels[kubernetes.io/os]"]
- name: a pod that has no node yet gets nothing
  manifests: [manifests/web.yaml]
  expectUnchanged: true
