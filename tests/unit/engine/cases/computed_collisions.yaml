name: a computed overlay on volumes doesn't make the pod's own volume pass for a rule's namesake
object: {spec: {containers: [{name: app}], volumes: [{name: data, nfs: {server: own, path: /own}}]}}
policies:
  a:
    overlays:
    - {name: r, safeToEvict: true, pod: {volumes: [{name: data, nfs: {server: ours, path: /ours}}]}}
    - {name: s, onConflict: Overwrite, volume: {nfs: {readOnly: {$cel: "true"}}}}
changes: {spec: {volumes: [{name: data, nfs: {server: own, path: /own, readOnly: true}}]}}
then: [{at: reconcile, notes: []}]
---
name: a computed source needs only the fields that it changes
object: {spec: {containers: [{name: app}], volumes: [{name: data, configMap: {name: own}}]}}
policies: {a: {overlays: [{name: r, volume: {configMap: {$cel: '{"optional": true}'}}}]}}
changes: {spec: {volumes: [{name: data, configMap: {name: own, optional: true}}]}}
---
name: a volume with computed values is known as ours by a policy that wants proof
object: {spec: {containers: [{name: app, workingDir: /own}]}}
policies:
  a: {volumeInjections: [{name: r, volumes: [{name: v, secret: {secretName: {$cel: object.metadata.namespace}}}]}]}
  b: {match: {volumeTypes: [secret]}, removals: [{name: r, containerFields: [workingDir]}]}
changes: {spec: {volumes: [{name: v, secret: {secretName: shop}}]}}
---
name: so is a computed image
object: {spec: {containers: [{name: app, image: own, workingDir: /own}]}}
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, container: {image: {$cel: object.metadata.namespace}}}]}
  b: {match: {images: [shop]}, removals: [{name: r, containerFields: [workingDir]}]}
changes: {spec: {containers: [{name: app, image: shop, workingDir: /own}]}}
---
name: but an expression that hands back the pod's own image bears out no forged record
object:
  metadata: {annotations: {podmutator.dev/applied: '{"v":1,"policies":{"a":{"rules":{"overlays[r]":"0","ownContainers[app]":"other"}}}}'}}
  spec: {containers: [{name: app, image: own, workingDir: /own}]}
policies:
  a: {overlays: [{name: r, onConflict: Overwrite, container: {image: {$cel: container.image}}}]}
  b: {match: {images: [own]}, removals: [{name: r, containerFields: [workingDir]}]}
changes: {spec: {containers: [{name: app, image: own}]}}
---
name: a computed source is checked as the server would check it
object: {}
policies:
  a:
    overlays:
    - {name: r, pod: {volumes: [{name: v, nfs: {server: a, path: {$cel: '"relative"'}}}]}}
    - {name: s, pod: {volumes: {$cel: '[{"name": "v", "rbd": {"image": "a"}}]'}}}
    - {name: t, pod: {volumes: [{name: v, fc: {lun: {$cel: "null"}, targetWWNs: [a]}}]}}
notes: ["a ExpressionFailed overlays[r]", "a ExpressionFailed overlays[s]", "a ExpressionFailed overlays[t]"]
---
name: what only some releases refuse is kept from a pod
kubernetes: 32
object: {}
policies:
  a:
    overlays:
    - {name: r, container: {restartPolicy: {$cel: '"Always"'}}}
    - {name: s, pod: {dnsConfig: {searches: [{$cel: '"_a.example"'}]}}}
    - {name: t, pod: {dnsConfig: {nameservers: [{$cel: '"192.0.2.01"'}]}}}
    - name: u
      pod:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [{$cel: '"a b"'}]}]}]
    - {name: v, container: {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: {$cel: '"+1"'}}}}]}}
    - name: w
      pod:
        topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [{$cel: '"a"'}]}
notes:
- a ExpressionFailed overlays[r]
- a ExpressionFailed overlays[s]
- a ExpressionFailed overlays[t]
- a ExpressionFailed overlays[u]
- a ExpressionFailed overlays[v]
- "a SettingConflict overlays[w]: before Kubernetes 1.34"
---
name: a further round doesn't give a computed host alias again
object: {}
policies:
  a:
    overlays:
    - {name: r, container: {workingDir: /a}}
    - {name: s, pod: {hostAliases: [{ip: {$cel: '"192.0.2.1"'}, hostnames: [a]}]}}
    - {name: t, onConflict: Overwrite, container: {image: other}}
changes: {spec: {containers: [{name: app, image: other, workingDir: /a}], hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]}}
---
name: a value that builds on itself isn't given to a debug container, which has no record
object: {spec: {containers: [{name: app}]}}
policies:
  a:
    overlays:
    - name: r
      onConflict: Overwrite
      containerSelector: {types: [Ephemeral]}
      container: {args: {$cel: 'container.args + ["-v"]'}}
    - name: s
      containerSelector: {types: [Ephemeral]}
      container: {workingDir: {$cel: '"/" + container.name'}}
then:
- at: debug
  edit: {spec: {ephemeralContainers: [{name: shell, args: [a]}]}}
  changes: {spec: {ephemeralContainers: [{name: shell, args: [a], workingDir: /shell}]}}
  notes: ["a ExpressionFailed overlays[r]", "a Changed overlays[s]"]
---
name: nor to a pod with a record of a later version
object:
  metadata: {annotations: {podmutator.dev/applied: '{"v":2}'}}
  spec: {containers: [{name: app}], activeDeadlineSeconds: 60}
policies: {a: {overlays: [{name: r, onConflict: Overwrite, pod: {activeDeadlineSeconds: {$cel: object.spec.activeDeadlineSeconds * 2}}}]}}
notes: ["a ExpressionFailed overlays[r]"]
---
name: a computed value is given in a further round, where a constant would be
object: {spec: {containers: [{name: app}], securityContext: {runAsUser: 1, fsGroup: 1}}}
policies:
  a: {overlays: [{name: r, container: {workingDir: /a, securityContext: {runAsUser: {$cel: "2"}}}}]}
  b: {removals: [{name: r, podFields: [securityContext.runAsUser]}]}
changes: {spec: {containers: [{name: app, workingDir: /a, securityContext: {runAsUser: 2}}], securityContext: {runAsUser: null}}}
