# lxcfs on every node, and the policy that mounts its files into the pods that ask for them.
#
# The lxcfs project publishes no image. Build the Dockerfile here, push it, and name it below:
#   docker build --tag registry.example.com/lxcfs:bookworm examples/lxcfs
#   docker push registry.example.com/lxcfs:bookworm
#   kubectl apply -k examples/lxcfs
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- daemonset.yaml
- policy.yaml
images:
- name: lxcfs
  newName: registry.example.com/lxcfs
  newTag: bookworm
