# These pass the CRD and the compiler, and the operator's dry run makes them Ready=False, in the API
# server's words. An offline `podmutator validate` foresees most of them, in its own.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicyList
items:
- metadata: {name: deep-typo, annotations: {problem: 'spec.volumeInjections[0].volumes[0].configMap.optinal: the API server says: unknown field'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, configMap: {name: c, optinal: true}}]}]}
- metadata: {name: host-path-type, annotations: {problem: 'spec.volumeInjections[0].volumes[0].hostPath.type: the API server says: Unsupported value: "Folder"'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, hostPath: {path: /v, type: Folder}}], volumeMounts: [{name: v, mountPath: /v}]}]}
- metadata: {name: sub-path, annotations: {problem: 'spec.volumeInjections[0].volumeMounts.subPath: the API server says: Invalid value: "../up"'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /v, subPath: ../up}]}]}
- metadata: {name: invented-field, annotations: {problem: 'spec.overlays[0].pod.turbo: the API server says: unknown field'}}
  spec: {match: {}, overlays: [{name: a, pod: {turbo: true}}]}
- metadata: {name: second-rule, annotations: {problem: 'spec.overlays[1].container.turbo: the API server says: unknown field'}}
  spec: {match: {}, overlays: [{name: a, pod: {hostname: h}}, {name: b, container: {turbo: true}}]}
- metadata: {name: fraction, annotations: {problem: 'spec.overlays[0].container.securityContext.runAsUser: the API server says: cannot unmarshal number 1.5 into a field of type int64'}}
  spec: {match: {}, overlays: [{name: a, container: {securityContext: {runAsUser: 1.5}}}]}
- metadata: {name: request-above-limit, annotations: {problem: 'spec.overlays[0].container.resources.requests: the API server says: Invalid value: "2"'}}
  spec: {match: {}, overlays: [{name: a, container: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}}]}
- metadata: {name: negative-limit, annotations: {problem: 'spec.overlays[0].container.resources.limits["cpu"]: the API server says: Invalid value: "-1"'}}
  spec: {match: {}, overlays: [{name: a, container: {resources: {limits: {cpu: -1}}}}]}
- metadata: {name: toleration-effect, annotations: {problem: 'spec.overlays[0].pod.tolerations[0].effect: the API server says: Unsupported value: "Never"'}}
  spec: {match: {}, overlays: [{name: a, pod: {tolerations: [{key: k, effect: Never}]}}]}
- metadata: {name: sidecar-name, annotations: {problem: 'spec.overlays[0].pod.containers[0].name: the API server says: Invalid value: "C"'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: C, image: i}]}}]}
- metadata: {name: beside-a-sidecar, annotations: {problem: 'spec.overlays[0].container.ports[0].containerPort: the API server says: Invalid value: 70000'}}
  spec: {match: {}, overlays: [{name: a, pod: {containers: [{name: c, image: i}]}, container: {ports: [{containerPort: 70000}]}}]}
- metadata: {name: probe-on-init, annotations: {problem: 'spec.overlays[0].container.livenessProbe: the API server says: Forbidden'}}
  spec: {match: {}, overlays: [{name: a, container: {livenessProbe: {tcpSocket: {port: 80}}}, containerSelector: {types: [Init]}}]}

# Expressions
- metadata: {name: constant-far-from-a-hole, annotations: {problem: 'spec.overlays[0].pod.hostname: the API server says: Invalid value: "Not_Valid"'}}
  spec: {match: {}, overlays: [{name: a, pod: {hostname: Not_Valid, subdomain: {$cel: workload.name}}}]}
- metadata: {name: typo-beside-a-hole, annotations: {problem: 'spec.volumeInjections[0].volumes[0].configMap.optinal: the API server says: unknown field'}}
  spec: {match: {}, volumeInjections: [{name: a, volumes: [{name: v, configMap: {name: {$cel: workload.name}, optinal: true}}]}]}
