# A second kube-scheduler, named "longhorn", and the policy that hands it Longhorn's pods.
#
#   kubectl apply -k examples/longhorn-scheduler
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rbac.yaml
- deployment.yaml
- policy.yaml
# The name gets a hash of the file, so the scheduler restarts when you change it. Keep it apart
# from the Lease's name, or kustomize adds that hash in the Role too.
configMapGenerator:
- name: longhorn-scheduler-config
  namespace: kube-system
  files: [config.yaml]
images:
# Use your cluster's version. A scheduler that is newer than the API server may wait for ever for
# resources that the server lacks.
- name: registry.k8s.io/kube-scheduler
  newTag: v1.34.3
