apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: no-cpu-limits}
policies: [../no-cpu-limits.yaml]
cases:
- name: the limit goes, and the request that came from it stays
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      containers:
      - name: app
        image: web:1
        resources: {limits: {cpu: 500m, memory: 1Gi}}
  expect:
    spec:
      containers:
      - name: app
        resources:
          requests: {cpu: 500m}
          limits: {memory: 1Gi}
  expectAbsent: ["spec.containers[app].resources.limits.cpu"]
- name: a pod may decline
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      annotations: {podmutator.dev/skip: no-cpu-limits}
    spec:
      containers:
      - name: app
        image: web:1
        resources: {limits: {cpu: 500m, memory: 1Gi}}
  expectUnchanged: true
