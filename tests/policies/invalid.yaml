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
- metadata: {name: label-over-scheduler-test, annotations: {problem: 'spec.labels[0].onConflict: would change "a", which a scheduler rule''s podSelector tests'}}
  spec: {match: {}, schedulerRules: [{name: a, schedulerName: s, podSelector: {matchLabels: {a: b}}}], labels: [{key: a, onConflict: Overwrite}]}
- metadata: {name: prefix-over-match, annotations: {problem: 'spec.labelTransfers[0].onConflict: would change a key that starts with "a"'}}
  spec: {match: {podSelector: {matchLabels: {ab: v}}}, labelTransfers: [{name: a, sourceKey: "a*", onConflict: Overwrite}]}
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
- metadata: {name: image-over-match, annotations: {problem: 'spec.overlays[0].container.image: is what match.images tests'}}
  spec: {match: {images: ["a*"]}, overlays: [{name: a, onConflict: Overwrite, container: {image: b}}]}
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
