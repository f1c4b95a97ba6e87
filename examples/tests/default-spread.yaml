apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: default-spread}
policies: [../default-spread.yaml]
cases:
- name: an application's pods are spread over the zones
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {app.kubernetes.io/name: web}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      topologySpreadConstraints:
      - topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        maxSkew: 1
        labelSelector:
          matchLabels: {app.kubernetes.io/name: web}
- name: a pod with a constraint of its own is left alone
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {app.kubernetes.io/name: web}
    spec:
      topologySpreadConstraints:
      - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
- name: so is a pod without the label
  manifests: [manifests/web.yaml]
  expectUnchanged: true
