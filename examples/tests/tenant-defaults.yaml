apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: tenant-defaults}
policies: [../tenants/defaults.yaml]
cases:
- name: a pod gets the label, and the variables that it lacks
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      containers:
      - name: app
        image: web:1
        env: [{name: TZ, value: UTC}]
  expect:
    metadata:
      labels: {team: shop}
    spec:
      containers:
      - name: app
        env:
        - {name: TZ, value: UTC}
        - {name: LOG_FORMAT, value: json}
- name: a pod in another namespace is left alone
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: batch}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
