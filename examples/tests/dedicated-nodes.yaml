apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: dedicated-nodes}
policies: [../dedicated-nodes.yaml]
cases:
- name: a pod can't choose another pool
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: batch}
    spec:
      nodeSelector: {example.com/pool: web, kubernetes.io/os: linux}
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      nodeSelector: {example.com/pool: batch, kubernetes.io/os: linux}
      tolerations:
      - {key: example.com/pool, value: batch, effect: NoSchedule}
- name: other namespaces are left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
