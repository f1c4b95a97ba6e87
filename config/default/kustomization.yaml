# The whole installation: kubectl apply -k config/default
# The operator creates its certificate Secret, its Lease and its webhook configuration itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- ../base
labels:
- pairs:
    app.kubernetes.io/name: podmutator
