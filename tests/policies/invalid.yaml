# A schema can't tell what is wrong with these, so they can be applied. `podmutator validate`
# refuses them, and the operator makes them Ready=False, with the problem in the annotation.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: selector-map-key, annotations: {problem: 'spec.match.podSelector.matchLabels["a b"]: "a b" must be'}}
  spec: {match: {podSelector: {matchLabels: {"a b": c}}}}
- metadata: {name: two-sources, annotations: {problem: 'spec.volumeInjections[0].volumes[0].secret: a volume has one source'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, emptyDir: {}, secret: {secretName: s}}]}]}
- metadata: {name: misspelt-source, annotations: {problem: 'spec.volumeInjections[0].volumes[0].hostpath: unknown field; did you mean "hostPath"?'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, hostpath: {path: /v}}]}]}
- metadata: {name: misspelt-mount, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[0].readonly: unknown field; did you mean "readOnly"?'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v, readonly: true}]}]}
- metadata: {name: one-path-twice, annotations: {problem: 'spec.volumeInjections[0].volumeMounts[1].mountPath: is a duplicate'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /v/}]}]}
- metadata: {name: deletion-cost, annotations: {problem: 'spec.annotations[0].value: "low" must be a 32-bit integer'}}
  spec: {match: {}, annotations: [{key: controller.kubernetes.io/pod-deletion-cost, value: low}]}

# overlays
- metadata: {name: null-field, annotations: {problem: 'spec.overlays[0].pod.nodeSelector["a"]: null is reserved'}}
  spec: {match: {}, overlays: [{name: a, pod: {nodeSelector: {a: null}}}]}
- metadata: {name: directive, annotations: {problem: 'spec.overlays[0].container.env[0]["$patch"]: keys that start with'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, $patch: delete}]}}]}
- metadata: {name: automount, annotations: {problem: 'spec.overlays[0].pod.automountServiceAccountToken: comes too late'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, pod: {automountServiceAccountToken: false}}]}
- metadata: {name: computed-priority, annotations: {problem: 'spec.overlays[0].pod.priority: the API server computes this'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, pod: {priority: 5}}]}
- metadata: {name: rename, annotations: {problem: 'spec.overlays[0].container.name: can''t be changed'}}
  spec: {match: {}, overlays: [{name: a, container: {name: b}}]}
- metadata: {name: keep-pull-policy, annotations: {problem: 'spec.overlays[0].container.imagePullPolicy: the API server has always set this'}}
  spec: {match: {}, overlays: [{name: a, container: {imagePullPolicy: Always}}]}
- metadata: {name: keep-dns-policy, annotations: {problem: 'spec.overlays[0].pod.dnsPolicy: the API server has always set this'}}
  spec: {match: {}, overlays: [{name: a, pod: {dnsPolicy: Default}}]}
- metadata: {name: keep-service-account, annotations: {problem: 'spec.overlays[0].pod.serviceAccountName: the API server has always set this'}}
  spec: {match: {}, overlays: [{name: a, pod: {serviceAccountName: b}}]}
- metadata: {name: keep-toleration, annotations: {problem: 'spec.overlays[0].pod.tolerations[0]: the API server has always set this'}}
  spec: {match: {}, overlays: [{name: a, pod: {tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute}]}}]}
- metadata: {name: empty-defaulted, annotations: {problem: 'spec.overlays[0].container.imagePullPolicy: must not be empty'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, container: {imagePullPolicy: ""}}]}
- metadata: {name: empty-image, annotations: {problem: 'spec.overlays[0].container.image: must not be empty'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, container: {image: ""}}]}
- metadata: {name: padded-image, annotations: {problem: 'spec.overlays[0].pod.containers[0].image: "i " must not start or end with white space'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: "i "}]}}]}
- metadata: {name: misspelt-pod-field, annotations: {problem: 'spec.overlays[0].pod.toleration: unknown field; did you mean "tolerations"?'}}
  spec: {match: {}, overlays: [{name: a, pod: {toleration: []}}]}
- metadata: {name: quantity, annotations: {problem: 'spec.overlays[0].container.resources.limits["memory"]: must be a quantity'}}
  spec: {match: {}, overlays: [{name: a, container: {resources: {limits: {memory: 1GB}}}}]}
- metadata: {name: env-number, annotations: {problem: 'spec.overlays[0].container.env[0].value: must be a string, not a number: put it in quotes'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: 80}]}}]}
- metadata: {name: argument-number, annotations: {problem: 'spec.overlays[0].pod.containers[0].args[1]: must be a string, not a number'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: i, args: [a, 1]}]}}]}
- metadata: {name: selector-yes, annotations: {problem: 'spec.overlays[0].pod.nodeSelector["example.com/ssd"]: must be a string, not a boolean'}}
  spec: {match: {}, overlays: [{name: a, pod: {nodeSelector: {example.com/ssd: yes}}}]}
- metadata: {name: misspelt-probe, annotations: {problem: 'spec.overlays[0].container.livenessProbe.htpGet: unknown field; did you mean "httpGet"?'}}
  spec: {match: {}, overlays: [{name: a, container: {livenessProbe: {htpGet: {port: 80}}}}]}
- metadata: {name: env-map, annotations: {problem: 'spec.overlays[0].container.env: must be a list, not an object'}}
  spec: {match: {}, overlays: [{name: a, container: {env: {A: b}}}]}
- metadata: {name: env-twice, annotations: {problem: 'spec.overlays[0].container.env[1].name: is a duplicate'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A}, {name: A}]}}]}
- metadata: {name: object-for-a-name, annotations: {problem: 'spec.overlays[0].pod.containers[0].name: must be a string, not an object'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: {a: b}, image: i}]}}]}
- metadata: {name: named-port, annotations: {problem: 'spec.overlays[0].container.ports[0].containerPort: must be a number, not a string'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: [{containerPort: http}]}}]}
- metadata: {name: path-respelt, annotations: {problem: 'spec.overlays[0].container.volumeMounts[1].mountPath: is a duplicate'}}
  spec: {match: {}, overlays: [{name: a, container: {volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: //./v}]}}]}
- metadata: {name: port-twice, annotations: {problem: 'spec.overlays[0].container.ports[1].containerPort: is a duplicate'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]}}]}
- metadata: {name: container-twice, annotations: {problem: 'spec.overlays[0].pod.initContainers[0].name: "c" is a duplicate'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: i}], initContainers: [{name: c, image: i}]}}]}
- metadata: {name: quoted-number, annotations: {problem: 'spec.overlays[0].container.ports[0].containerPort: must be a number, not a string'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: [{containerPort: "80"}]}}]}
- metadata: {name: quoted-true, annotations: {problem: 'spec.overlays[0].pod.securityContext.runAsNonRoot: must be a boolean, not a string'}}
  spec: {match: {}, overlays: [{name: a, pod: {securityContext: {runAsNonRoot: "true"}}}]}
- metadata: {name: quoted-boolean, annotations: {problem: 'spec.overlays[0].container.stdinOnce: must be a boolean, not a string'}}
  spec: {match: {}, overlays: [{name: a, container: {stdinOnce: "true"}}]}
- metadata: {name: arguments-in-one, annotations: {problem: 'spec.overlays[0].container.args: must be a list, not a string'}}
  spec: {match: {}, overlays: [{name: a, container: {args: "-a -b"}}]}
- metadata: {name: endless-quantity, annotations: {problem: 'spec.overlays[0].container.resources.limits["cpu"]: must be a quantity'}}
  spec: {match: {}, overlays: [{name: a, container: {resources: {limits: {cpu: Infinity}}}}]}
- metadata: {name: spec-in-pod, annotations: {problem: 'spec.overlays[0].pod.spec: pod is the spec itself'}}
  spec: {match: {}, overlays: [{name: a, pod: {spec: {hostname: h}}}]}
- metadata: {name: metadata-in-pod, annotations: {problem: 'spec.overlays[0].pod.metadata: isn''t part of a pod''s spec'}}
  spec: {match: {}, overlays: [{name: a, pod: {metadata: {labels: {a: b}}}}]}
- metadata: {name: env-in-pod, annotations: {problem: 'spec.overlays[0].pod.env: is a container''s field'}}
  spec: {match: {}, overlays: [{name: a, pod: {env: [{name: A}]}}]}
- metadata: {name: volumes-in-container, annotations: {problem: 'spec.overlays[0].container.volumes: is a pod''s field'}}
  spec: {match: {}, overlays: [{name: a, container: {volumes: [{name: v}]}}]}
- metadata: {name: capabilities-in-pod, annotations: {problem: 'spec.overlays[0].pod.securityContext.capabilities: is a container''s field'}}
  spec: {match: {}, overlays: [{name: a, pod: {securityContext: {capabilities: {drop: [ALL]}}}}]}
- metadata: {name: group-in-container, annotations: {problem: 'spec.overlays[0].container.securityContext.fsGroup: is a pod''s field'}}
  spec: {match: {}, overlays: [{name: a, container: {securityContext: {fsGroup: 1}}}]}
- metadata: {name: patch-by-name, annotations: {problem: 'spec.overlays[0].pod.containers[0].image: is required: this adds a container'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: app, env: [{name: A}]}]}}]}

# match and transfers
- metadata: {name: template-over-match, annotations: {problem: 'spec.annotations[0].onConflict: would change "a" on templates'}}
  spec: {match: {exclude: [{annotationSelector: {matchLabels: {a: b}}}]}, annotations: [{key: a, value: b, onConflict: Overwrite, alsoOnTemplatesOf: [Deployment]}]}
- metadata: {name: read-the-record, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "podmutator.dev/applied" is never copied'}}
  spec: {match: {}, labelTransfers: [{name: a, source: Workload, sourceType: Annotation, sourceKey: podmutator.dev/applied, targetKey: a, targetType: Annotation}]}
- metadata: {name: capitals-to-label, annotations: {problem: 'spec.labelTransfers[0].sourceKey: "Example.com/k" must have a lowercase DNS name'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceType: Annotation, sourceKey: Example.com/k}]}

# Overlays on volumes
- metadata: {name: volume-name, annotations: {problem: 'spec.overlays[0].volume.name: can''t be changed'}}
  spec: {match: {}, overlays: [{name: a, volume: {name: v, emptyDir: {sizeLimit: 1Gi}}}]}
- metadata: {name: volume-without-source, annotations: {problem: 'spec.overlays[0].volume: must have exactly one source'}}
  spec: {match: {}, overlays: [{name: a, volume: {}}]}
- metadata: {name: volume-typo, annotations: {problem: 'spec.overlays[0].volume.emptyDir.sizelimit: unknown field; did you mean "sizeLimit"?'}}
  spec: {match: {}, overlays: [{name: a, volume: {emptyDir: {sizelimit: 1Gi}}}]}
- metadata: {name: volume-quantity, annotations: {problem: 'spec.overlays[0].volume.emptyDir.sizeLimit: must be a quantity'}}
  spec: {match: {}, overlays: [{name: a, volume: {emptyDir: {sizeLimit: 1GB}}}]}
- metadata: {name: volume-other-type, annotations: {problem: 'spec.overlays[0].volumeSelector.types: lacks "emptyDir": a volume has one source'}}
  spec: {match: {}, overlays: [{name: a, volume: {emptyDir: {sizeLimit: 1Gi}}, volumeSelector: {types: [hostPath]}}]}

# removals
- metadata: {name: path-typo, annotations: {problem: 'spec.removals[0].containerFields[0]: "resources.limit.cpu" has the unknown field "limit"; did you mean "limits"?'}}
  spec: {match: {}, removals: [{name: a, containerFields: [resources.limit.cpu]}]}
- metadata: {name: path-level, annotations: {problem: 'spec.removals[0].podFields[0]: "env" is a container''s field'}}
  spec: {match: {}, removals: [{name: a, podFields: [env]}]}
- metadata: {name: path-from-spec, annotations: {problem: 'spec.removals[0].podFields[0]: "spec.nodeSelector" must start inside the spec or the container'}}
  spec: {match: {}, removals: [{name: a, podFields: [spec.nodeSelector]}]}
- metadata: {name: path-pointer, annotations: {problem: 'spec.removals[0].containerFields[0]: "/resources/limits"'}}
  spec: {match: {}, removals: [{name: a, containerFields: [/resources/limits]}]}
- metadata: {name: path-unclosed, annotations: {problem: 'spec.removals[0].containerFields[0]: "env[A" isn''t a path'}}
  spec: {match: {}, removals: [{name: a, containerFields: ["env[A"]}]}
- metadata: {name: path-into-value, annotations: {problem: 'spec.removals[0].podFields[0]: "hostname[a]" goes on past a single value'}}
  spec: {match: {}, removals: [{name: a, podFields: ["hostname[a]"]}]}
- metadata: {name: path-required, annotations: {problem: 'spec.removals[0].containerFields[0]: "image" can''t be removed'}}
  spec: {match: {}, removals: [{name: a, containerFields: [image]}]}
- metadata: {name: path-key, annotations: {problem: 'spec.removals[0].containerFields[0]: "env[*].name" can''t be removed'}}
  spec: {match: {}, removals: [{name: a, containerFields: ["env[*].name"]}]}
- metadata: {name: path-container, annotations: {problem: 'spec.removals[0].podFields[0]: "containers[proxy]" can''t be removed'}}
  spec: {match: {}, removals: [{name: a, podFields: ["containers[proxy]"]}]}
- metadata: {name: path-in-init-container, annotations: {problem: 'spec.removals[0].podFields[0]: "initContainers[*].env" is inside a container'}}
  spec: {match: {}, removals: [{name: a, podFields: ["initContainers[*].env"]}]}
- metadata: {name: path-derived, annotations: {problem: 'spec.removals[0].podFields[0]: "priority" follows from the priority class'}}
  spec: {match: {}, removals: [{name: a, podFields: [priority]}]}
- metadata: {name: path-token, annotations: {problem: 'spec.removals[0].podFields[0]: "automountServiceAccountToken" is read before admission'}}
  spec: {match: {}, removals: [{name: a, podFields: [automountServiceAccountToken]}]}

# imageRewrites
- metadata: {name: from-short-tag, annotations: {problem: 'spec.imageRewrites[0].from: "nginx:latest" must not have a tag or a digest'}}
  spec: {match: {}, imageRewrites: [{name: a, from: "nginx:latest", to: m.example/nginx}]}
- metadata: {name: to-without-registry, annotations: {problem: 'spec.imageRewrites[0].to: "mirror/hub" must start with a registry'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: mirror/hub}]}
- metadata: {name: to-bad-path, annotations: {problem: 'spec.imageRewrites[0].to: "m.example/-hub" must be a registry'}}
  spec: {match: {}, imageRewrites: [{name: a, from: docker.io, to: m.example/-hub}]}
