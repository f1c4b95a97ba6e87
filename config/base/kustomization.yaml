# All of config/default but the Namespace object, for a namespace that holds other things too.
# `kubectl delete -k` then leaves that namespace alone.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../crds
- ../rbac
- ../manager
labels:
- pairs:
    app.kubernetes.io/name: podmutator
