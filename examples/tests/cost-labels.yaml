apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: cost-labels}
policies: [../cost-labels.yaml]
cases:
- name: the workload's values win
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: report
      namespace: shop
      labels: {example.com/team: checkout}
      annotations: {example.com/cost-center: "4711"}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: app, image: "report:1"}
  expect:
    metadata:
      labels: {example.com/team: checkout, example.com/cost-center: "4711"}
- name: the namespace's cost centre is the default
  manifests: [manifests/cluster.yaml, manifests/web.yaml]
  expect:
    metadata:
      labels: {example.com/cost-center: "1000"}
  expectAbsent: ["metadata.labels[example.com/team]"]
- name: other namespaces are left alone
  manifests: [manifests/agent.yaml]
  expectUnchanged: true
