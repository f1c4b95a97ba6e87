# Where kustomize fills in $(PODMUTATOR_NAMESPACE).
varReference:
- group: cert-manager.io
  kind: Certificate
  path: spec/dnsNames
