apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: add-capability}
policies: [../add-capability.yaml]
cases:
- name: a container gets the capability, unless it drops all
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/lock-memory: "true"}
    spec:
      containers:
      - {name: app, image: "web:1"}
      - name: hardened
        image: web:1
        securityContext: {capabilities: {drop: [ALL]}}
  expect:
    spec:
      containers:
      - name: app
        securityContext: {capabilities: {add: [IPC_LOCK]}}
  expectAbsent: ["spec.containers[hardened].securityContext.capabilities.add"]
- name: Pod Security would refuse it
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: baseline
      labels: {example.com/lock-memory: "true"}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectSkipped: [PodSecurity]
  expectUnchanged: true
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
