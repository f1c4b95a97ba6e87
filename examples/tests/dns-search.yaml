apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: dns-search}
policies: [../dns-search.yaml]
cases:
- name: the namespace's path comes after the pod's own
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      dnsConfig: {searches: [own.example.com]}
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      dnsConfig: {searches: [own.example.com, shop.corp.example.com]}
- name: a pod with its node's settings is left alone
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      dnsPolicy: Default
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
