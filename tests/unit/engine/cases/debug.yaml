name: only the new debug container changes, and only as the server allows
object:
  spec:
    containers: [{name: app, image: q.example/app}]
    volumes: [{name: v, emptyDir: {}}]
    ephemeralContainers: [&old {name: old, image: busybox, env: [{name: DEBUG, value: "1"}]}]
at: debug
then:
- at: debug
  edit: {spec: {ephemeralContainers: [*old, {name: new, image: busybox, env: [{name: DEBUG, value: "1"}]}]}}
  policies:
    p:
      labels: [{key: a, value: b}]
      removals: [{name: r, containerFields: ["env[DEBUG]"], podFields: [volumes], containerSelector: &debug {types: [Regular, Ephemeral]}}]
      overlays:
      - name: r
        containerSelector: *debug
        pod: {hostname: h, containers: [{name: agent, image: a}]}
        container:
          securityContext: {allowPrivilegeEscalation: false}
          resources: {limits: {cpu: "1"}}
          ports: [{containerPort: 80}]
          readinessProbe: {exec: {command: ["true"]}}
          volumeMounts: [&mount {name: v, mountPath: /v}, {name: v, mountPath: /w, subPath: w}]
      - {name: not-by-default, container: {tty: true}}
      imageRewrites: [{name: hub, from: docker.io, to: m.example}]
  changes:
    spec:
      ephemeralContainers: [*old, {name: new, image: m.example/library/busybox, securityContext: {allowPrivilegeEscalation: false}, volumeMounts: [*mount]}]
  record: {}
---
name: a rule is skipped if the pod lacks its volume or its pull secret, and no pod is stale for it
policies: &policies
  p:
    volumeInjections: [{name: r, volumes: [&v {name: v, emptyDir: {}}], volumeMounts: [&mount {name: v, mountPath: /v}], containerSelector: {types: [Regular, Ephemeral]}}]
    imageRewrites: [{name: hub, from: docker.io, to: m.example, pullSecret: s}]
changes: {spec: {containers: [{name: app, image: "m.example/library/app:1", volumeMounts: [*mount]}], volumes: [*v], imagePullSecrets: [{name: s}]}}
then:
- at: debug
  edit: &debugged {spec: {ephemeralContainers: [{name: d, image: busybox}]}}
  changes: {spec: {ephemeralContainers: [{name: d, image: m.example/library/busybox, volumeMounts: [*mount]}]}}
- {at: reconcile, edit: *debugged, notes: []}
- {object: {spec: {containers: [{name: app}]}}, policies: {}}
- at: debug
  edit: *debugged
  policies: *policies
  notes: ['p SettingConflict volumeInjections[r]: the pod has no volume "v"', 'p SettingConflict imageRewrites[hub]: the pod has no pull secret "s"']
- {object: {spec: {containers: [{name: app}], volumes: [{name: v, secret: {secretName: s}}]}}, policies: {}}
- at: debug
  edit: *debugged
  policies: *policies
  notes: ["p NameTaken volumeInjections[r]", "p SettingConflict imageRewrites[hub]"]
