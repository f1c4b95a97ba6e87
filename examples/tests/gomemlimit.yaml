apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: gomemlimit}
policies: [../gomemlimit.yaml]
cases:
- name: it is 90% of the limit, where there is one
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/runtime: go}
    spec:
      containers:
      - name: app
        image: web:1
        resources: {limits: {memory: 100M}}
      - {name: unlimited, image: "web:1"}
  expect:
    spec:
      containers:
      - name: app
        env: [{name: GOMEMLIMIT, value: "90000000"}]
  expectAbsent: ["spec.containers[unlimited].env"]
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
