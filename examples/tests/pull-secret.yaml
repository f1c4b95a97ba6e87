apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: pull-secret}
policies: [../pull-secret.yaml]
cases:
- name: the secret joins the pod's own
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      imagePullSecrets: [{name: own}]
      containers:
      - {name: app, image: "private.example.com/shop/web:1"}
  expect:
    spec:
      imagePullSecrets: [{name: own}, {name: private-registry}]
- name: other registries need none
  manifests: [manifests/web.yaml]
  expectUnchanged: true
