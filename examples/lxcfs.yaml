# Makes free, top and runtimes that read /proc see a container's limits rather than the node's.
#
# lxcfs must run on every node, with its files under /var/lib/lxcfs: examples/lxcfs/ has a DaemonSet
# for that. A pod opts in with the annotation initializer.kubernetes.io/lxcfs: "true".
#
# When lxcfs restarts, the mounts of running pods break: reading these files fails with "Transport
# endpoint is not connected" until the container restarts. Drain a node before upgrading its lxcfs.
#
# These are hostPath volumes, so the rule is skipped, with a warning, in a namespace that enforces
# the baseline or restricted Pod Security level, and on Windows pods.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: lxcfs
spec:
  match:
    annotationSelector:
      matchLabels:
        initializer.kubernetes.io/lxcfs: "true"
    # lxcfs's own pods must be able to start while it is down. Use your DaemonSet's label here.
    podSelector:
      matchExpressions:
      - {key: app, operator: NotIn, values: [lxcfs]}
      - {key: app.kubernetes.io/name, operator: NotIn, values: [lxcfs]}
  volumeInjections:
  - name: lxcfs
    # With type File, a pod waits while lxcfs is down. Without it the runtime would create
    # directories at these paths, and then fail to mount them over files.
    volumes:
    - {name: lxcfs-cpuinfo, hostPath: {path: /var/lib/lxcfs/proc/cpuinfo, type: File}}
    - {name: lxcfs-diskstats, hostPath: {path: /var/lib/lxcfs/proc/diskstats, type: File}}
    - {name: lxcfs-meminfo, hostPath: {path: /var/lib/lxcfs/proc/meminfo, type: File}}
    - {name: lxcfs-stat, hostPath: {path: /var/lib/lxcfs/proc/stat, type: File}}
    - {name: lxcfs-swaps, hostPath: {path: /var/lib/lxcfs/proc/swaps, type: File}}
    - {name: lxcfs-uptime, hostPath: {path: /var/lib/lxcfs/proc/uptime, type: File}}
    volumeMounts:
    - {name: lxcfs-cpuinfo, mountPath: /proc/cpuinfo, readOnly: true}
    - {name: lxcfs-diskstats, mountPath: /proc/diskstats, readOnly: true}
    - {name: lxcfs-meminfo, mountPath: /proc/meminfo, readOnly: true}
    - {name: lxcfs-stat, mountPath: /proc/stat, readOnly: true}
    - {name: lxcfs-swaps, mountPath: /proc/swaps, readOnly: true}
    - {name: lxcfs-uptime, mountPath: /proc/uptime, readOnly: true}
    # They hold no data, so they need not keep the cluster autoscaler from removing a node.
    safeToEvict: true
