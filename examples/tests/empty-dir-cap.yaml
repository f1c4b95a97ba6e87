apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: empty-dir-cap}
policies: [../empty-dir-cap.yaml]
cases:
- name: only an emptyDir without a limit gets one
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      volumes:
      - {name: scratch, emptyDir: {}}
      - {name: large, emptyDir: {sizeLimit: 20Gi}}
      - {name: settings, configMap: {name: web}}
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      volumes:
      - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
      - {name: large, emptyDir: {sizeLimit: 20Gi}}
  expectAbsent: ["spec.volumes[settings].emptyDir"]
- name: a pod without volumes is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
