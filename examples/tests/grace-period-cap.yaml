apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: grace-period-cap}
policies: [../grace-period-cap.yaml]
cases:
- name: a long period is cut
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: batch}
    spec:
      terminationGracePeriodSeconds: 3600
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec: {terminationGracePeriodSeconds: 120}
- name: a shorter one stays
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: batch}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
