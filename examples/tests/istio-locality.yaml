apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: istio-locality}
policies: [../istio-locality.yaml]
cases:
- name: the locality is the zone
  manifests: [manifests/cluster.yaml, manifests/web.yaml]
  node: node-a
  expect:
    metadata:
      labels: {locality: zone-a}
      annotations: {sidecar.istio.io/extraStatTags: destination_locality}
- name: on AWS it is the region, and the pod's own tags stay
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      annotations: {sidecar.istio.io/extraStatTags: request_host}
    spec:
      containers:
      - {name: app, image: "web:1"}
  node: node-aws
  expect:
    metadata:
      labels: {locality: eu-west-1}
      annotations: {sidecar.istio.io/extraStatTags: "request_host,destination_locality"}
- name: other namespaces are left alone
  manifests: [manifests/cluster.yaml, manifests/agent.yaml]
  node: node-a
  expectUnchanged: true
