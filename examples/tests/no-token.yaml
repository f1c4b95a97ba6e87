apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: no-token}
policies: [../no-token.yaml]
cases:
- name: the default account gets no token
  manifests: [manifests/web.yaml]
  expect:
    spec: {automountServiceAccountToken: false}
- name: another account keeps its token
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      serviceAccountName: deployer
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
