apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: image-name}
policies: [../image-name.yaml]
cases:
- name: a container learns its image
  manifests: [manifests/web.yaml]
  expect:
    spec:
      containers:
      - name: app
        env:
        - {name: IMAGE, value: "nginx:1.27"}
        - {name: IMAGE_NAME, value: library/nginx}
- name: other namespaces are left alone
  manifests: [manifests/agent.yaml]
  expectUnchanged: true
