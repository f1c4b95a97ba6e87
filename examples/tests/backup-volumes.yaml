apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: backup-volumes}
policies: [../backup-volumes.yaml]
cases:
- name: only claims are listed
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: replicated}}
      - {name: scratch, emptyDir: {}}
      - {name: logs, persistentVolumeClaim: {claimName: local}}
      containers:
      - {name: app, image: "web:1"}
  expect:
    metadata:
      annotations: {backup.velero.io/backup-volumes: "data,logs"}
- name: a pod without claims is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
