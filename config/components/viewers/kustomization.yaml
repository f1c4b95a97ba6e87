# Lets those who have the role `view` read policies, as the commands need to.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- cluster-role.yaml
