# Tells each container which image it runs, for its logs and traces. The downward API can't.
#
# For nginx:1.27, IMAGE is nginx:1.27 and IMAGE_NAME is library/nginx. Images are rewritten after
# this, so neither names a mirror.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: image-name
spec:
  match:
    namespaces: [shop, "team-*"]
  overlays:
  - name: image
    container:
      env:
      - name: IMAGE
        value: {$cel: container.image}
      # There are also registry(), tag() and digest().
      - name: IMAGE_NAME
        value: {$cel: image(container.image).repository()}
