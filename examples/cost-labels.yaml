# Labels pods with their workload's team and cost centre, for tools that charge by pods' labels.
#
# The values are read from the Deployment, CronJob or other workload itself, not from its pod
# template. Running pods follow when they change, and nothing restarts.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: cost-labels
spec:
  match:
    namespaces: [shop, "team-*"]
  labelTransfers:
  - name: team
    source: Workload
    sourceKey: example.com/team
  # An annotation whose value can't be a label's is skipped, with a warning.
  - name: cost-center
    source: Workload
    sourceType: Annotation
    sourceKey: example.com/cost-center
  # For a workload that names none. The first transfer that yields a value wins.
  - name: namespace-cost-center
    source: Namespace
    sourceKey: example.com/cost-center
