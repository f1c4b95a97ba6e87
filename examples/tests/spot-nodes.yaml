apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: spot-nodes}
policies: [../spot-nodes.yaml]
cases:
- name: a pod's own affinity must hold too
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/spot: "true"}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: kubernetes.io/arch, operator: In, values: [arm64]}
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: kubernetes.io/arch, operator: In, values: [arm64]}
              - {key: example.com/capacity, operator: In, values: [spot]}
- name: a namespace can opt in for its pods
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: opted-in}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      tolerations: [{key: example.com/capacity, value: spot, effect: NoSchedule}]
- name: DaemonSets are left alone there
  manifests: [manifests/cluster.yaml, manifests/agent.yaml]
  expectUnchanged: true
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
