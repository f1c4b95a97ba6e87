apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: created-by}
policies: [../created-by.yaml]
cases:
- name: a workload's pod is created by its controller
  manifests: [manifests/web.yaml]
  expect:
    metadata:
      annotations:
        example.com/created-by: system:serviceaccount:kube-system:replicaset-controller
- name: a pod can't bring another name along
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      annotations: {example.com/created-by: somebody-else}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    metadata:
      # Offline, this is the name of whoever creates a bare pod.
      annotations: {example.com/created-by: USER}
- name: other namespaces are left alone
  manifests: [manifests/agent.yaml]
  expectUnchanged: true
