apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: lxcfs}
policies: [../lxcfs.yaml]
cases:
- name: a container reads lxcfs's files
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      annotations: {initializer.kubernetes.io/lxcfs: "true"}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expect:
    spec:
      volumes:
      - {name: lxcfs-meminfo, hostPath: {path: /var/lib/lxcfs/proc/meminfo, type: File}}
      containers:
      - name: app
        volumeMounts:
        - {name: lxcfs-cpuinfo, mountPath: /proc/cpuinfo, readOnly: true}
        - {name: lxcfs-diskstats, mountPath: /proc/diskstats, readOnly: true}
        - {name: lxcfs-meminfo, mountPath: /proc/meminfo, readOnly: true}
        - {name: lxcfs-stat, mountPath: /proc/stat, readOnly: true}
        - {name: lxcfs-swaps, mountPath: /proc/swaps, readOnly: true}
        - {name: lxcfs-uptime, mountPath: /proc/uptime, readOnly: true}
- name: Pod Security would refuse the volumes
  manifests: [manifests/cluster.yaml]
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: baseline
      annotations: {initializer.kubernetes.io/lxcfs: "true"}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectSkipped: [PodSecurity]
  expectUnchanged: true
- name: lxcfs's own pods are left alone
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: lxcfs
      namespace: shop
      annotations: {initializer.kubernetes.io/lxcfs: "true"}
      labels: {app: lxcfs}
    spec:
      containers:
      - {name: app, image: "web:1"}
  expectUnchanged: true
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
