apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: daemonset-priority}
policies: [../daemonset-priority.yaml]
cases:
- name: a DaemonSet's pod gets the class
  manifests: [manifests/agent.yaml]
  expect:
    spec: {priorityClassName: node-agents}
- name: a Deployment's pod is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
