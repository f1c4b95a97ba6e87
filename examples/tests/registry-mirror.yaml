apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: registry-mirror}
policies: [../registry-mirror.yaml]
cases:
- name: a short name is Docker Hub's
  manifests: [manifests/web.yaml]
  expect:
    spec:
      containers: [{name: app, image: "mirror.example.com/hub/library/nginx:1.27"}]
      imagePullSecrets: [{name: mirror}]
- name: other registries are left alone
  manifests: [manifests/agent.yaml]
  expectUnchanged: true
- name: so are the mirror's own pods
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: registry, namespace: mirror}
    spec:
      containers:
      - {name: registry, image: "registry:2"}
  expectUnchanged: true
