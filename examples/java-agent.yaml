# Loads OpenTelemetry's agent into the JVM of a pod's first container.
#
# A pod opts in with the label example.com/java-agent: "true". The container's own JAVA_TOOL_OPTIONS
# stay, also if they come from a ConfigMap's key. Those that its image or envFrom sets can't be
# seen, and are hidden. If the key is optional, the rule is skipped with a warning.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: java-agent
spec:
  match:
    podSelector:
      matchLabels:
        example.com/java-agent: "true"
  variables:
  # The application's user id, or 0 if the pod names none.
  - name: user
    expression: >-
      object.spec.containers[0].?securityContext.runAsUser
      .orValue(object.spec.?securityContext.runAsUser.orValue(0))
  overlays:
  # One rule, so that no JVM is told to load an agent that isn't there.
  - name: agent
    onConflict: Append
    pod:
      initContainers:
      - name: otel-agent
        image: ghcr.io/open-telemetry/opentelemetry-operator/autoinstrumentation-java:2.13.2
        command: [cp, /javaagent.jar, /otel/javaagent.jar]
        volumeMounts:
        - {name: otel-agent, mountPath: /otel}
        # With requests equal to limits, a Guaranteed pod keeps its QoS class.
        resources:
          requests: {cpu: 100m, memory: 64Mi}
          limits: {cpu: 100m, memory: 64Mi}
        # Without these, the rule would be skipped where Pod Security enforces "restricted".
        securityContext:
          runAsNonRoot: true
          # The image would run as root, so it needs an id. The application's comes first, since
          # OpenShift refuses one outside the namespace's range.
          runAsUser: {$cel: 'variables.user != 0 ? variables.user : 65532'}
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
      volumes:
      - {name: otel-agent, emptyDir: {sizeLimit: 200Mi}}
    container:
      env:
      - {name: JAVA_TOOL_OPTIONS, value: "-javaagent:/otel/javaagent.jar"}
      volumeMounts:
      - {name: otel-agent, mountPath: /otel, readOnly: true}
    containerSelector: {first: true}
    # The volume holds only a copy, so it need not keep the cluster autoscaler from removing a node.
    safeToEvict: true
  # A rule of its own, because Append would join this address to one that the container has.
  - name: collector
    container:
      env:
      - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://otel-collector.monitoring:4318"}
    containerSelector: {first: true}
