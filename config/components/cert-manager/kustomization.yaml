# cert-manager issues the serving certificate. The operator reloads the mounted files and copies
# ca.crt into its webhook configuration, so the CA injector isn't needed.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- certificates.yaml
patches:
- path: mount.yaml
# The certificate must name the Service in the namespace that your overlay chooses. kustomize warns
# that `vars` is deprecated, but `replacements` would run before your `namespace:` has taken effect.
configurations:
- variables.yaml
vars:
- name: PODMUTATOR_NAMESPACE
  objref: {apiVersion: v1, kind: Service, name: podmutator}
  fieldref: {fieldPath: metadata.namespace}
