apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: java-agent}
policies: [../java-agent.yaml]
cases:
- name: the agent joins the first container's own options
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/java-agent: "true"}
    spec:
      containers:
      - name: app
        image: web:1
        env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx1g}]
      - {name: second, image: "proxy:1"}
  expect:
    spec:
      initContainers: [{name: otel-agent}]
      containers:
      - name: app
        env:
        - {name: JAVA_TOOL_OPTIONS, value: "-Xmx1g -javaagent:/otel/javaagent.jar"}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://otel-collector.monitoring:4318"}
        volumeMounts: [{name: otel-agent, mountPath: /otel, readOnly: true}]
  expectAbsent: ["spec.containers[second].env"]
- name: options from an optional key can't be joined
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/java-agent: "true"}
    spec:
      containers:
      - name: app
        image: web:1
        env:
        - name: JAVA_TOOL_OPTIONS
          valueFrom: {configMapKeyRef: {name: jvm, key: options, optional: true}}
  expectSkipped: [SettingConflict]
  expectAbsent: [spec.initContainers]
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
