# Notes on each new pod who created it. For a workload's pod, that is the workload's controller.
#
# Running pods don't get it, since their creator is no longer known. It is no proof: whoever may
# edit a pod can change the annotation afterwards.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: created-by
spec:
  match:
    namespaces: [shop, "team-*"]
  annotations:
  - key: example.com/created-by
    valueExpression: request.userInfo.username
    # A new pod can't bring another name along.
    onConflict: Overwrite
