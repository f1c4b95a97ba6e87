apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: restricted-defaults}
policies: [../restricted-defaults.yaml]
cases:
- name: a plain pod gets all that the level demands
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: restricted}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: app
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
- name: a pod in a user namespace may run as root
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: restricted}
    spec:
      hostUsers: false
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      securityContext: {seccompProfile: {type: RuntimeDefault}}
  expectAbsent: [spec.securityContext.runAsNonRoot]
- name: other levels are left alone
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: baseline}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
