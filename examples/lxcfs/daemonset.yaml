# When lxcfs stops, the containers that use it can't read its files until they too have restarted.
# So nothing here stops it unasked: there is no rolling update, liveness probe or memory limit.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: lxcfs
  namespace: lxcfs
  labels:
    app.kubernetes.io/name: lxcfs
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: lxcfs
  # To upgrade a node: drain it, delete its lxcfs pod, and uncordon it.
  updateStrategy:
    type: OnDelete
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lxcfs
    spec:
      # lxcfs finds a reader's cgroup by its process id.
      hostPID: true
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      nodeSelector:
        kubernetes.io/os: linux
      # Pods that need it may run on any node, however it is tainted.
      tolerations:
      - operator: Exists
      containers:
      - name: lxcfs
        image: lxcfs
        # On SIGTERM lxcfs unmounts by itself. After a crash it leaves a dead mount behind.
        command:
        - sh
        - -ec
        - |
          folder=/node/var/lib/lxcfs
          while grep -q " $folder fuse.lxcfs " /proc/self/mounts; do
            if ls "$folder" >/dev/null 2>&1; then
              echo "Another lxcfs already serves /var/lib/lxcfs on this node." >&2
              exit 1
            fi
            umount --lazy "$folder"
          done
          mkdir -p "$folder"
          exec lxcfs --foreground --enable-cfs "$folder"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          privileged: true
        readinessProbe:
          exec:
            command: [grep, -q, MemTotal, /node/var/lib/lxcfs/proc/meminfo]
          timeoutSeconds: 5
        resources:
          requests: {cpu: 20m, memory: 64Mi}
        volumeMounts:
        # Bidirectional, so that the node sees the mount that lxcfs makes.
        - {name: var-lib, mountPath: /node/var/lib, mountPropagation: Bidirectional}
        - {name: cgroups, mountPath: /sys/fs/cgroup}
      volumes:
      # Not /var/lib/lxcfs itself: with a dead mount there, this container could never start again.
      - {name: var-lib, hostPath: {path: /var/lib, type: Directory}}
      - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
