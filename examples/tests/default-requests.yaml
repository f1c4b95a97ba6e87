apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: default-requests}
policies: [../default-requests.yaml]
cases:
- name: only the requests that are lacking are added
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: opted-in}
    spec:
      containers:
      - name: app
        image: web:1
        resources: {requests: {cpu: 2}}
  expect:
    spec:
      containers:
      - name: app
        resources: {requests: {cpu: 2, memory: 128Mi}}
- name: a pod may decline
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: opted-in
      annotations: {podmutator.dev/skip: default-requests}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
- name: a namespace without the label is left alone
  manifests: [manifests/cluster.yaml, manifests/web.yaml]
  expectUnchanged: true
