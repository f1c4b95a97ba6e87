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

# Expressions
- metadata: {name: cel-syntax, annotations: {problem: 'spec.match.when: column 4: expected a value, but the expression ends'}}
  spec: {match: {when: '1 +'}, labels: [{key: a}]}
- metadata: {name: cel-blank, annotations: {problem: 'spec.match.when: column 2: expected a value, but the expression ends'}}
  spec: {match: {when: ' '}, labels: [{key: a}]}
- metadata: {name: cel-second-line, annotations: {problem: 'spec.match.when: line 2, column 3: no variable "objet"; did you mean "object"?'}}
  spec: {match: {when: "true &&\n  objet.spec.hostPID"}, labels: [{key: a}]}
- metadata: {name: cel-field, annotations: {problem: 'spec.match.when: column 13: no field "hostNetwrok" in PodSpec; did you mean "hostNetwork"?'}}
  spec: {match: {when: 'object.spec.hostNetwrok'}, labels: [{key: a}]}
- metadata: {name: cel-function, annotations: {problem: 'spec.overlays[0].container.env[0].value: column 16: no function "lowerAsci"; did you mean "lowerAscii"?'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: 'container.name.lowerAsci()'}}]}}]}
- metadata: {name: cel-clock, annotations: {problem: 'spec.match.when: column 1: the function "timestamp" isn''t offered here'}}
  spec: {match: {when: 'timestamp("2020-01-01T00:00:00Z") != null'}, labels: [{key: a}]}
- metadata: {name: cel-status, annotations: {problem: 'spec.match.when: column 12: no field "status" in Pod'}}
  spec: {match: {when: 'has(object.status)'}, labels: [{key: a}]}
- metadata: {name: cel-operands, annotations: {problem: 'spec.match.when: column 22: there is no string > int'}}
  spec: {match: {when: 'object.spec.hostname > 1'}, labels: [{key: a}]}
- metadata: {name: cel-pattern, annotations: {problem: 'spec.match.when: column 15: "(" is not a valid pattern: a ( lacks its )'}}
  spec: {match: {when: 'workload.name.matches("(")'}, labels: [{key: a}]}
- metadata: {name: cel-quantity, annotations: {problem: 'spec.overlays[0].container.env[0].value: column 8: "1GB" is not a quantity, such as 100m, 2 or 1Gi'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: 'string(quantity("1GB"))'}}]}}]}
- metadata: {name: when-string, annotations: {problem: 'spec.match.when: column 10: this is of type string, but bool is wanted'}}
  spec: {match: {when: 'workload.name'}, labels: [{key: a}]}
- metadata: {name: when-optional, annotations: {problem: 'spec.match.when: column 14: this is of type optional(bool), but bool is wanted'}}
  spec: {match: {when: 'object.spec.?hostNetwork'}, labels: [{key: a}]}
- metadata: {name: entry-when, annotations: {problem: 'spec.match.exclude[0].when: column 10: no field "nme" in Workload; did you mean "name"?'}}
  spec: {match: {exclude: [{when: workload.nme == "a"}]}, labels: [{key: a}]}
- metadata: {name: value-number, annotations: {problem: 'spec.overlays[0].container.env[0].value: column 1: this is of type int, but string is wanted'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: '1'}}]}}]}
- metadata: {name: label-number, annotations: {problem: 'spec.labels[0].valueExpression: column 1: this is of type int, but string is wanted'}}
  spec: {match: {}, labels: [{key: a, valueExpression: size(workload.name)}]}
- metadata: {name: computed-unknown-member, annotations: {problem: 'spec.overlays[0].container.securityContext: column 2: no field "runAsUsr" in SecurityContext; did you mean "runAsUser"?'}}
  spec: {match: {}, overlays: [{name: a, container: {securityContext: {$cel: '{"runAsUsr": 1}'}}}]}
- metadata: {name: container-in-when, annotations: {problem: 'spec.overlays[0].when: column 5: "container" can be used only in containerSelector, container and volumeMounts'}}
  spec: {match: {}, overlays: [{name: a, when: has(container.ports), container: {tty: true}}]}
- metadata: {name: container-in-pod, annotations: {problem: 'spec.overlays[0].pod.hostname: column 1: "container" can be used only in containerSelector, container and volumeMounts'}}
  spec: {match: {}, overlays: [{name: a, pod: {hostname: {$cel: container.name}}}]}
- metadata: {name: volume-in-container, annotations: {problem: 'spec.overlays[0].container.env[0].value: column 1: "volume" can be used only in volumeSelector and volume'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: 'volume.name'}}]}}]}
- metadata: {name: container-in-volumes, annotations: {problem: 'spec.volumeInjections[0].volumes[0].hostPath.path: column 1: "container" can be used only in containerSelector, container and volumeMounts'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, hostPath: {path: {$cel: container.name}}}]}]}
- metadata: {name: node-in-overlay, annotations: {problem: 'spec.overlays[0].container.env[0].value: column 1: "node" can be used only in the entries of labels and annotations'}}
  spec: {match: {}, overlays: [{name: a, container: {env: [{name: A, value: {$cel: 'node.name'}}]}}]}
- metadata: {name: node-in-transfer, annotations: {problem: 'spec.labelTransfers[0].when: column 1: "node" can be used only in the entries of labels and annotations'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, when: 'node.name == "a"'}]}
- metadata: {name: request-in-match, annotations: {problem: 'spec.match.when: column 1: "request" can be used only in rules'}}
  spec: {match: {when: 'request.userInfo.username == "a"'}, labels: [{key: a}]}
- metadata: {name: node-through-a-variable, annotations: {problem: 'spec.overlays[0].pod.hostname: column 1: "variables.a" reads node, which can be used only in the entries of labels and annotations'}}
  spec: {match: {}, variables: [{name: a, expression: node.name}], overlays: [{name: a, pod: {hostname: {$cel: variables.a}}}]}
- metadata: {name: node-and-request, annotations: {problem: 'spec.labels[0]: reads both the node and request'}}
  spec: {match: {}, labels: [{key: a, when: 'node.name == "a"', valueExpression: request.userInfo.uid}]}
- metadata: {name: request-in-node-transfer, annotations: {problem: 'spec.labelTransfers[0]: reads both the node and request'}}
  spec: {match: {}, labelTransfers: [{name: a, sourceKey: k, when: 'request.userInfo.uid == "a"'}]}
- metadata: {name: node-on-templates, annotations: {problem: 'spec.annotations[0].alsoOnTemplatesOf: can''t go with node or request, which only a pod has'}}
  spec: {match: {}, annotations: [{key: a, valueExpression: node.name, alsoOnTemplatesOf: [Deployment]}]}
- metadata: {name: template-condition, annotations: {problem: 'spec.annotations[0].onConflict: would change "a" on templates, where match no longer sees the author''s value: with alsoOnTemplatesOf, a policy may not change what it matches on'}}
  spec: {match: {when: '"a" in object.metadata.annotations'}, annotations: [{key: a, value: b, onConflict: Overwrite, alsoOnTemplatesOf: [Deployment]}]}
- metadata: {name: request-never-settles, annotations: {problem: 'spec.overlays[0].container: reads both request and a field that it changes'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, container: {args: {$cel: 'container.args + [request.userInfo.username]'}}}]}
- metadata: {name: request-never-settles-in-a-volume, annotations: {problem: 'spec.overlays[0].volume: reads both request and a field that it changes'}}
  spec: {match: {}, overlays: [{name: a, onConflict: Overwrite, volume: {hostPath: {path: {$cel: volume.hostPath.path + request.userInfo.uid}}}}]}
- metadata: {name: variable-keyword, annotations: {problem: 'spec.variables[0].name: "in" is a word of CEL''s own'}}
  spec: {match: {}, variables: [{name: in, expression: '1'}], labels: [{key: a}]}
- metadata: {name: variable-too-late, annotations: {problem: 'spec.variables[0].expression: column 1: "variables.b" isn''t defined yet: a variable can use only those before it'}}
  spec: {match: {}, variables: [{name: a, expression: variables.b}, {name: b, expression: '1'}], labels: [{key: a}]}
- metadata: {name: variable-itself, annotations: {problem: 'spec.variables[0].expression: column 1: "variables.a" isn''t defined yet: a variable can use only those before it'}}
  spec: {match: {}, variables: [{name: a, expression: variables.a}], labels: [{key: a}]}
- metadata: {name: variable-misspelt, annotations: {problem: 'spec.labels[0].valueExpression: column 11: no variable "variables.zome"; did you mean "zone"?'}}
  spec: {match: {}, variables: [{name: zone, expression: '"a"'}], labels: [{key: a, valueExpression: variables.zome}]}
- metadata: {name: variable-unused-and-bad, annotations: {problem: 'spec.variables[0].expression: column 1: no variable "objet"; did you mean "object"?'}}
  spec: {match: {}, variables: [{name: a, expression: objet}], labels: [{key: a}]}
- metadata: {name: variable-undeclared, annotations: {problem: 'spec.labels[0].valueExpression: column 1: no variable "variables"'}}
  spec: {match: {}, labels: [{key: a, valueExpression: variables.a}]}
- metadata: {name: computed-sidecar-name, annotations: {problem: 'spec.overlays[0].pod.containers[0].name: can''t be computed: the name of a container or a volume must be written out'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: {$cel: workload.name}, image: a}]}}]}
- metadata: {name: computed-volume-name, annotations: {problem: 'spec.overlays[0].pod.volumes[0].name: can''t be computed: the name of a container or a volume must be written out'}}
  spec: {match: {}, overlays: [{name: a, pod: {volumes: [{name: {$cel: workload.name}}]}}]}
- metadata: {name: computed-unknown-field, annotations: {problem: 'spec.overlays[0].pod.turbo: can''t be computed: Kubernetes 1.34 has no such field'}}
  spec: {match: {}, overlays: [{name: a, pod: {turbo: {$cel: 'true'}}}]}
- metadata: {name: computed-part, annotations: {problem: 'spec.overlays[0].pod: can''t be computed as a whole'}}
  spec: {match: {}, overlays: [{name: a, pod: {$cel: '{}'}}]}
- metadata: {name: beside-cel, annotations: {problem: 'spec.overlays[0].pod.nodeSelector: must have nothing beside $cel'}}
  spec: {match: {}, overlays: [{name: a, pod: {nodeSelector: {$cel: workload.labels, a: b}}}]}
- metadata: {name: cel-number, annotations: {problem: 'spec.overlays[0].pod.hostname: must have a string after $cel: put the expression in quotes'}}
  spec: {match: {}, overlays: [{name: a, pod: {hostname: {$cel: 1}}}]}
- metadata: {name: cel-null, annotations: {problem: 'spec.overlays[0].container.securityContext: must have a string after $cel: put the expression in quotes'}}
  spec: {match: {}, overlays: [{name: a, container: {securityContext: {$cel: null}}}]}
- metadata: {name: cel-empty-list, annotations: {problem: 'spec.volumeInjections[0].volumes[0].emptyDir: must have a string after $cel: put the expression in quotes'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, emptyDir: {$cel: []}}]}]}
- metadata: {name: constant-in-another-entry, annotations: {problem: 'spec.overlays[0].container.ports[1].containerPort: must be a whole number from 1 to 65535'}}
  spec: {match: {}, overlays: [{name: a, container: {ports: [{containerPort: {$cel: '80'}}, {containerPort: 70000}]}}]}
- metadata: {name: cel-empty, annotations: {problem: 'spec.overlays[0].pod.hostname: column 1: expected a value, but the expression ends'}}
  spec: {match: {}, overlays: [{name: a, pod: {hostname: {$cel: ''}}}]}
- metadata: {name: cel-capitals, annotations: {problem: 'spec.overlays[0].pod.securityContext["$CEL"]: keys that start with ''$'' are reserved, but for $cel'}}
  spec: {match: {}, overlays: [{name: a, pod: {securityContext: {$CEL: '{}'}}}]}
- metadata: {name: computed-default-kept, annotations: {problem: 'spec.overlays[0].pod.terminationGracePeriodSeconds: the API server has always set this before admission'}}
  spec: {match: {}, overlays: [{name: a, pod: {terminationGracePeriodSeconds: {$cel: '60'}}}]}
- metadata: {name: constant-beside-a-hole, annotations: {problem: 'spec.overlays[0].pod.tolerations[0].effect: unsupported value "Never"'}}
  spec: {match: {}, overlays: [{name: a, pod: {tolerations: [{key: {$cel: workload.name}, effect: Never}]}}]}
