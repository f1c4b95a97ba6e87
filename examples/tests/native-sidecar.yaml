apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: native-sidecar}
policies: [../native-sidecar.yaml]
cases:
- name: the sidecar shares a volume with the container
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/ship-logs: "true"}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      initContainers:
      - name: log-shipper
        restartPolicy: Always
        volumeMounts: [{name: shipped-logs, mountPath: /logs}]
      containers:
      - name: app
        volumeMounts: [{name: shipped-logs, mountPath: /var/log/app}]
  expectAbsent:
  - spec.initContainers[log-shipper].volumeMounts[/var/log/app]
  - spec.initContainers[log-shipper].securityContext.runAsUser
- name: a pod that runs as root can't have it
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/ship-logs: "true"}
    spec:
      securityContext: {runAsUser: 0}
      containers:
      - {name: app, image: "web:1"}
  expectSkipped: [PrivilegeConflict]
  expectUnchanged: true
- name: a pod has a container of that name
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/ship-logs: "true"}
    spec:
      containers:
      - {name: log-shipper, image: "own:1"}
  expectSkipped: [NameTaken]
  expectUnchanged: true
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
