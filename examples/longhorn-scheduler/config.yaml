apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
# A Lease of its own, or it would compete with the cluster's scheduler for that one's.
leaderElection:
  leaderElect: true
  resourceNamespace: kube-system
  resourceName: longhorn-scheduler
# As it stands, it places pods as the cluster's scheduler does, and knows nothing of where Longhorn
# keeps its replicas. Add plugins' settings to the profile, or an extender under "extenders".
profiles:
- schedulerName: longhorn
