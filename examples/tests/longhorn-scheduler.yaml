apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: longhorn-scheduler}
policies: [../longhorn-scheduler.yaml]
cases:
- name: a pod with a Longhorn claim goes to its scheduler
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: replicated}}]
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec: {schedulerName: longhorn}
- name: so does a share manager
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: share-manager
      namespace: longhorn-system
      labels: {longhorn.io/component: share-manager}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec: {schedulerName: longhorn}
- name: a pod keeps a scheduler of its own
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      schedulerName: batch
      volumes: [{name: data, persistentVolumeClaim: {claimName: replicated}}]
      containers:
      - {name: app, image: "web:1"}
  expectSkipped: [SchedulerChosen]
  expectUnchanged: true
- name: other storage is left alone
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: local}}]
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
