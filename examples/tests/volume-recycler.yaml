apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: volume-recycler}
policies: [../volume-recycler.yaml]
cases:
- name: a recycler's program is replaced
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: recycler-for-pv-1, namespace: default}
    spec:
      containers:
      - {name: pv-recycler, image: "busybox:1.27", command: [/bin/sh], args: [-c, scrub]}
  expect:
    spec:
      serviceAccountName: pv-recycler
      containers:
      - name: pv-recycler
        image: registry.example.com/recycler:1.0
        command: [/usr/bin/openshift-recycle]
        args: [/scrub]
        securityContext: {runAsUser: 0}
- name: the name gains nothing in another namespace
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: recycler-for-pv-1, namespace: shop}
    spec:
      containers:
      - {name: pv-recycler, image: "busybox:1.27", command: [/bin/sh], args: [-c, scrub]}
  expectUnchanged: true
