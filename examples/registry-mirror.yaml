# Pulls Docker Hub's images from a mirror: nginx:1.27 becomes
# mirror.example.com/hub/library/nginx:1.27. Debug containers use the mirror too.
#
# The Secret must exist in each pod's namespace. Leave pullSecret out if the mirror needs none.
# The mirror's own pods must be able to start while it is down, so they are left alone.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: registry-mirror
spec:
  match:
    excludeNamespaces: [mirror]
    exclude:
    # This operator compares its pods' images with its own resource, and would recreate them
    # without end. Name the mirror in that resource instead.
    - podSelector:
        matchExpressions:
        - {key: cnpg.io/cluster, operator: Exists}
  imageRewrites:
  - name: docker-hub
    from: docker.io
    to: mirror.example.com/hub
    pullSecret: mirror
