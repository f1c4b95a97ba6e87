# Gives pods at most two minutes to stop, which is all the notice that a spot node may get.
#
# A shorter grace period stays. The API server has filled in 30 seconds if the pod names none.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: grace-period-cap
spec:
  match:
    namespaces: [batch, "team-*"]
    # "object" is the pod as its author wrote it, so a capped pod goes on matching.
    when: object.spec.terminationGracePeriodSeconds > 120
  overlays:
  - name: cap
    onConflict: Overwrite
    pod:
      terminationGracePeriodSeconds: 120
