# Adds a log shipper that starts before a pod's own containers and stops after them.
#
# A pod opts in with the label example.com/ship-logs: "true", and writes its logs to /var/log/app.
# The rule is skipped on a pod that has its own container named log-shipper, or that sets
# runAsUser: 0 for all its containers.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: native-sidecar
spec:
  match:
    podSelector:
      matchLabels:
        example.com/ship-logs: "true"
  overlays:
  - name: log-shipper
    pod:
      initContainers:
      - name: log-shipper
        image: registry.example.com/log-shipper:1.0
        # This makes it a sidecar, which doesn't keep a Job from finishing.
        restartPolicy: Always
        volumeMounts:
        - {name: shipped-logs, mountPath: /logs, readOnly: true}
        # With requests equal to limits, a Guaranteed pod keeps its QoS class.
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {cpu: 50m, memory: 64Mi}
        # Without these, the rule would be skipped where Pod Security enforces "restricted".
        securityContext:
          # There is no runAsUser, since OpenShift refuses an id outside the namespace's range.
          # Elsewhere, the image's USER must be a number other than 0.
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
      volumes:
      - {name: shipped-logs, emptyDir: {sizeLimit: 256Mi}}
    # Merged into the pod's regular containers, and so not into the sidecar.
    container:
      volumeMounts:
      - {name: shipped-logs, mountPath: /var/log/app}
    containerSelector:
      types: [Regular]
