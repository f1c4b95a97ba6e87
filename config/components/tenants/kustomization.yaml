# Lets a namespace's admins write NamespacedPodMutationPolicies for their own pods.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- admission-policy.yaml
- cluster-roles.yaml
patches:
- path: setting.yaml
