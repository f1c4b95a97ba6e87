# The namespaces, nodes and storage that the tests' cases share.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
    labels: {example.com/cost-center: "1000"}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: opted-in
    labels:
      example.com/default-requests: "true"
      example.com/requests-equal-limits: "true"
      example.com/spot: "true"
- apiVersion: v1
  kind: Namespace
  metadata:
    name: restricted
    labels: {pod-security.kubernetes.io/enforce: restricted}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: baseline
    labels: {pod-security.kubernetes.io/enforce: baseline}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a
    labels:
      topology.kubernetes.io/region: region-1
      topology.kubernetes.io/zone: zone-a
      node.kubernetes.io/instance-type: large
      kubernetes.io/os: linux
- apiVersion: v1
  kind: Node
  metadata:
    name: node-aws
    labels:
      topology.kubernetes.io/region: eu-west-1
      topology.kubernetes.io/zone: eu-west-1a
      example.com/cloud: aws
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: replicated}
  provisioner: driver.longhorn.io
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: local}
  provisioner: local.example.com
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: replicated, namespace: shop}
  spec: {storageClassName: replicated}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: local, namespace: shop}
  spec: {storageClassName: local}
