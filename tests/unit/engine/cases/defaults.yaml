name: a sidecar is up to date once the server has filled it in and respelt it
policies:
  p:
    overlays:
    - name: o
      pod:
        initContainers: &sidecars
        - name: proxy
          image: proxy
          restartPolicy: Always
          stdin: false
          ports: [{containerPort: 15001}]
          resources: {limits: {cpu: "0.5", memory: 1024Mi}}
changes: {spec: {initContainers: *sidecars}}
then:
- {at: reconcile, defaulted: true, explain: true, notes: ["p UpToDate overlays[o]: the pod has all of it"]}
# Also without the record, which would otherwise vouch for the container.
- {at: reconcile, edit: {metadata: null}, explain: true, notes: ["p UpToDate overlays[o]: the pod has all of it"]}
---
name: an overwritten probe and variable are up to date once the server has filled them in
policies:
  p:
    overlays:
    - name: o
      onConflict: Overwrite
      container:
        readinessProbe: &probe {httpGet: {port: 8080}, initialDelaySeconds: 0}
        env: &env [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
changes: {spec: {containers: [{name: app, image: "app:1", readinessProbe: *probe, env: *env}]}}
then:
- {at: reconcile, defaulted: true, explain: true, notes: ["p UpToDate overlays[o]: the pod has all of it"]}
# As when a later webhook has the server call us again.
- {notes: []}
---
name: an injected volume that the server has filled in is not taken for another of its name
object: {spec: {containers: [{name: app, image: "app:1"}], volumes: [&volume {name: ca, configMap: {name: ca}}]}}
defaulted: true
policies: {p: {volumeInjections: [{name: r, volumes: [*volume], volumeMounts: [{name: ca, mountPath: /ca, readOnly: false}]}]}}
at: reconcile
notes: ["p NeedsRecreation volumeInjections[r]: created before this rule"]
then:
- object: {spec: {containers: [{name: app, image: "app:1", volumeMounts: [{name: ca, mountPath: /ca}]}], volumes: [*volume]}}
  defaulted: true
  at: reconcile
  notes: []
---
name: a request that the server took from a limit is the pod's own
object: {spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: "1"}}}]}}
defaulted: true
policies: {p: {overlays: [{name: o, container: {resources: {requests: {cpu: 100m}}}}]}}
explain: true
notes: ["p UpToDate overlays[o]: the pod keeps its own spec.containers[app].resources.requests.cpu"]
