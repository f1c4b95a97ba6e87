apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: requests-equal-limits}
policies: [../requests-equal-limits.yaml]
cases:
- name: a request rises to its limit, if it has one
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: opted-in}
    spec:
      containers:
      - name: app
        image: web:1
        resources:
          requests: {cpu: 100m, memory: 64Mi}
          limits: {memory: 1Gi}
  expect:
    spec:
      containers:
      - name: app
        resources: {requests: {cpu: 100m, memory: 1Gi}}
- name: a namespace without the label is left alone
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      containers:
      - name: app
        image: web:1
        resources:
          requests: {cpu: 100m, memory: 64Mi}
          limits: {memory: 1Gi}
  expectUnchanged: true
