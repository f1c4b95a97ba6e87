# In kube-system, which podmutator leaves alone: no policy can keep the scheduler from starting.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: longhorn-scheduler
  namespace: kube-system
  labels:
    app.kubernetes.io/name: longhorn-scheduler
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: longhorn-scheduler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: longhorn-scheduler
    spec:
      serviceAccountName: longhorn-scheduler
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: longhorn-scheduler
      securityContext:
        runAsNonRoot: true
        # The image would run as root.
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: kube-scheduler
        image: registry.k8s.io/kube-scheduler
        command: [kube-scheduler, --config=/etc/longhorn-scheduler/config.yaml]
        ports:
        - {name: https, containerPort: 10259}
        # Kubernetes 1.30 has neither /livez nor /readyz here.
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          initialDelaySeconds: 15
          timeoutSeconds: 15
        readinessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          periodSeconds: 5
        # No memory limit: it holds every pod and node of the cluster.
        resources:
          requests: {cpu: 100m, memory: 128Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: config, mountPath: /etc/longhorn-scheduler, readOnly: true}
      volumes:
      - {name: config, configMap: {name: longhorn-scheduler-config}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: longhorn-scheduler
  namespace: kube-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: longhorn-scheduler
