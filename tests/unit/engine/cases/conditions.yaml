name: a policy may cap what it matches on, and goes on matching
object: {spec: {terminationGracePeriodSeconds: 60, containers: [{name: app}]}}
policies:
  p: &cap
    match: {when: object.spec.terminationGracePeriodSeconds > 50}
    overlays: [{name: r, onConflict: Overwrite, pod: {terminationGracePeriodSeconds: 50}}]
    labels: [{key: asked, valueExpression: string(object.spec.terminationGracePeriodSeconds)}]
changes: {metadata: {labels: {asked: "60"}}, spec: {terminationGracePeriodSeconds: 50}}
then:
- {at: reconcile, defaulted: true, notes: [], counts: [p changed]}
- at: reconcile
  policies: {p: {<<: *cap, match: {when: object.spec.terminationGracePeriodSeconds > 55}}}
  notes: []
- at: reconcile
  policies: {p: {<<: *cap, match: {when: object.spec.terminationGracePeriodSeconds > 60}}}
  changes: {metadata: {labels: {asked: null}}}
  notes: ["p Leftover overlays[r]: the policy no longer matches", p Revert]
---
name: in an edited copy of a pod, the new value is the author's
object: {spec: {terminationGracePeriodSeconds: 60, containers: [{name: app}]}}
policies:
  p:
    match: {when: object.spec.terminationGracePeriodSeconds > 50}
    overlays: [{name: r, onConflict: Overwrite, pod: {terminationGracePeriodSeconds: 50}}]
changes: {spec: {terminationGracePeriodSeconds: 50}}
then:
- {edit: {spec: {terminationGracePeriodSeconds: 40}}, notes: []}
---
name: object has nothing that rules added, changed or removed
object:
  metadata: {labels: {app: web}}
  spec:
    containers: [{name: app, image: nginx, resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 1m}}, volumeMounts: [{name: h, mountPath: /h}]}]
    volumes: [{name: h, hostPath: {path: /h}}, {name: e, emptyDir: {}}]
    tolerations: [{key: a}, {key: b}]
policies:
  a:
    labels: [{key: ours, value: x}]
    imageRewrites: [{name: r, from: docker.io, to: m.example/hub}]
    removals: [{name: r, containerFields: [resources.limits.cpu], podFields: ["tolerations[a]"], volumeSelector: {types: [hostPath]}}]
    overlays: [{name: r, pod: {containers: [{name: side, image: q.example/s}], nodeSelector: {a: b}}}]
  b:
    annotations:
    - key: saw
      valueExpression: >-
        "%s %s %s %s %s %s %s".format([object.metadata.labels.map(k, k), object.spec.containers.map(c, c.image),
        object.spec.containers[0].resources.limits.cpu, object.spec.containers[0].volumeMounts.map(m, m.name),
        object.spec.volumes.map(v, v.name), object.spec.tolerations.map(t, t.key), has(object.spec.nodeSelector)]).replace('"', '')
changes:
  metadata: {labels: {ours: x}, annotations: {saw: "[app] [nginx] 1 [h] [h, e] [a, b] false"}}
  spec:
    containers:
    - {name: app, image: m.example/hub/library/nginx, resources: {limits: {memory: 1Gi}, requests: {cpu: 1m}}}
    - {name: side, image: q.example/s}
    volumes: [{name: e, emptyDir: {}}]
    tolerations: [{key: b}]
    nodeSelector: {a: b}
then:
- {at: reconcile, notes: []}
---
name: the record keeps only the old values that are read, and none of env or args
object: {spec: {hostname: own, subdomain: own, containers: [{name: app, args: [secret], env: [{name: DEBUG, value: secret}, {name: B, value: b}]}]}}
policies:
  p:
    match: {when: 'object.spec.hostname == "own" && object.spec.containers.exists(c, c.env.exists(e, e.name == "DEBUG"))'}
    removals: [{name: r, containerFields: ["env[DEBUG]", args], podFields: [hostname, subdomain]}]
    labels: [{key: b, valueExpression: 'object.spec.containers[0].env.filter(e, e.name == "B")[0].value'}]
changes: {metadata: {labels: {b: b}}, spec: {hostname: null, subdomain: null, containers: [{name: app, env: [{name: B, value: b}]}]}}
recordText: '{"v":1,"policies":{"p":{"labels":{"b":"b"},"rules":{"removals[r]":"1fd6f8903756"},"gave":{"removals[r]":{"spec":{"hostname":"removed 75b80e78","subdomain":"removed 75b80e78"},"containers[app]":{"args":"removed 75b80e78","env[DEBUG]":"removed 75b80e78"}}}}},"had":{"spec":{"hostname":"own"},"spec.containers[app]":{"env":[{"name":"DEBUG"},{"name":"B"}]}}}'
then:
- {at: reconcile, notes: []}
---
name: what reads a lost value of env or args stays as it was
object: {spec: {containers: [{name: app, args: [a], env: [{name: O, value: own}]}]}}
policies:
  p: &p
    match: {when: 'object.spec.containers[0].env[0].value == "own"'}
    overlays: [{name: r, onConflict: Append, container: {args: [b], env: [{name: O, value: ours}]}}]
    labels: [{key: args, valueExpression: 'string(size(object.spec.containers[0].args))'}]
  q: {match: {when: 'object.spec.containers[0].env[0].value != "own"'}, labels: [{key: never, value: x}]}
changes: {metadata: {labels: {args: "1"}}, spec: {containers: [{name: app, args: [a, b], env: [{name: O, value: own ours}]}]}}
then:
- {at: reconcile, notes: []}
- at: reconcile
  explain: true
  notes: ["p UpToDate overlays[r]", "p Computed labels[args]: valueExpression: reads a value that a rule has changed", "p UpToDate labels[args]", "q NoMatch match.when: reads a value"]
---
name: object lacks what the server sets later
object: {metadata: {generateName: web-}}
policies: {p: {annotations: [{key: a, valueExpression: '"%s %s %s %s".format([object.metadata.namespace, has(object.metadata.name), has(object.spec.nodeName), has(object.metadata.annotations)])'}]}}
changes: {metadata: {annotations: {a: shop false false false}}}
then:
- {at: reconcile, edit: {metadata: {name: web-abcde}, spec: {nodeName: a}}, notes: []}
---
name: typed tests run first, and a failure in match skips the whole policy and reverts nothing
object: {metadata: {labels: {tier: web}}}
policies:
  p: {match: {when: 'object.metadata.labels["tier"] == "web"'}, labels: [{key: a, value: b}], overlays: [{name: r, pod: {hostname: h}}]}
  q: {match: {namespaces: [other], when: 1 / 0 == 1}, labels: [{key: q, value: b}]}
changes: {metadata: {labels: {a: b}}, spec: {hostname: h}}
then:
- {at: reconcile, edit: {metadata: {labels: {tier: null}}}, notes: ["p ExpressionFailed match.when: column"]}
- {object: {}, notes: ["p ExpressionFailed match.when: column"]}
---
name: entries of anyOf and exclude have conditions, and an explanation names the one that is false
object: {metadata: {labels: {k: "2"}}}
explain: true
policies:
  a: {match: {anyOf: [{when: "false"}, {when: 'object.metadata.labels.k == "2"'}]}, labels: [{key: a}]}
  b: {match: {exclude: [{when: 'object.metadata.labels.k == "2"'}]}, labels: [{key: b}]}
  c: {match: {anyOf: [{when: "1 >\n  2"}]}, labels: [{key: c}]}
  d:
    variables: [{name: count, expression: int(object.metadata.labels.k)}]
    match: {when: variables.count > 2}
    labels: [{key: d}]
  e: {match: {anyOf: [{when: 1 / 0 == 1}, {podNames: [x]}]}, labels: [{key: e}]}
changes: {metadata: {labels: {a: ""}}}
notes:
- a Changed
- "b NoMatch match.exclude[0]: takes the pod out by when"
- "c NoMatch match.anyOf: no entry holds: [0] when is false: 1 > 2"
- "d NoMatch match.when is false: variables.count > 2; variables.count is int(object.metadata.labels.k)"
- "e ExpressionFailed match.anyOf[0].when: column"
---
name: every kind of rule has a condition
object: {spec: {hostname: own, containers: [{name: app, image: nginx}]}}
objects: [{kind: Namespace, metadata: {name: shop, labels: {team: a}}}]
explain: true
policies:
  p:
    removals: [{name: r, when: &no "has(object.spec.subdomain)", podFields: [hostname]}]
    volumeInjections: [{name: r, when: *no, volumes: [{name: v, emptyDir: {}}], safeToEvict: true}]
    schedulerRules: [{name: r, when: *no, schedulerName: a}, {name: s, when: "true", schedulerName: b}]
    labelTransfers: [{name: r, when: *no, source: Namespace, sourceKey: team}]
    labels: [{key: r, when: *no}]
    annotations: [{key: r, when: *no}]
    overlays: [{name: r, when: *no, pod: {containers: [{name: s, image: s}]}}]
    imageRewrites: [{name: r, when: *no, from: "*", to: m.example}]
  q: {overlays: [{name: r, onConflict: Overwrite, pod: {hostname: q}}]}
changes: {spec: {schedulerName: b, hostname: q}}
notes:
- "p NoMatch removals[r]: when is false: has(object.spec.subdomain)"
- "p NoMatch volumeInjections[r]: when is false"
- "p NoMatch schedulerRules[r]: when is false"
- p Changed schedulerRules[s]
- "p NoMatch overlays[r]: when is false"
- "p NoMatch imageRewrites[r]: when is false"
- "p NoMatch labelTransfers[r]: when is false"
- "p NoMatch labels[r]: when is false"
- "p NoMatch annotations[r]: when is false"
- q Changed
then:
- {at: reconcile, notes: []}
---
name: selectors choose by a condition, which sees earlier changes
object:
  spec:
    containers: [{name: a, resources: {limits: {memory: 1Gi}}}, {name: b}, {name: c}]
    volumes: [{name: m, emptyDir: {medium: Memory}}, {name: d, emptyDir: {}}]
policies:
  a: {overlays: [{name: r, containerSelector: {when: container.resources.?limits.memory.hasValue()}, container: {tty: true}}]}
  b: {overlays: [{name: r, containerSelector: {names: [b]}, container: {resources: {limits: {memory: 1Mi}}}}]}
  c: {overlays: [{name: r, volumeSelector: {when: '!has(volume.emptyDir.medium)'}, volume: {emptyDir: {sizeLimit: 1Gi}}}]}
defaulted: true
edit: {spec: {automountServiceAccountToken: false}}
changes:
  spec:
    containers:
    - {<<: &usual {imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}, name: a, tty: true, resources: {limits: &gi {memory: 1Gi}, requests: *gi}}
    - {<<: *usual, name: b, tty: true, resources: {limits: {memory: 1Mi}}}
    - {<<: *usual, name: c, resources: {}}
    volumes: [{name: m, emptyDir: {medium: Memory}}, {name: d, emptyDir: {sizeLimit: 1Gi}}]
then:
- {at: reconcile, defaulted: true, notes: []}
---
name: a selector that fails for one container skips the rule
object: {spec: {containers: [{name: a, workingDir: /a}, {name: b}]}}
policies:
  p:
    overlays: [{name: r, containerSelector: &selector {when: 'container.workingDir == "/a"'}, container: {tty: true}}]
    imageRewrites: [{name: r, from: "*", to: m.example, containerSelector: *selector}]
notes: ['p ExpressionFailed overlays[r]: containerSelector.when, for container "b": column', "p ExpressionFailed imageRewrites[r]"]
---
name: a removal may take what its selector reads
object: {spec: {containers: [{name: a, workingDir: /a}, {name: b, workingDir: /b}]}}
policies: {p: {removals: [{name: r, containerSelector: {when: 'container.workingDir == "/a"'}, containerFields: [workingDir]}]}}
changes: {spec: {containers: [{name: a}, {name: b, workingDir: /b}]}}
then:
- {notes: []}
- {at: reconcile, notes: []}
- at: reconcile
  policies: {p: {removals: [{name: r, containerSelector: {when: "false"}, containerFields: [workingDir]}]}}
  notes: ["p NeedsRecreation removals[r]", "p Leftover removals[r]"]
---
name: a pod that got a rule keeps it when its condition turns false, and one that didn't is stale when it turns true
objects: &on [{kind: Namespace, metadata: {name: shop, annotations: {agent: "on"}}}]
policies: {p: {overlays: [{name: r, when: &when '"agent" in namespaceObject.metadata.annotations', pod: {hostname: h}}]}}
changes: {spec: {hostname: h}}
then:
- {at: reconcile, objects: [{kind: Namespace, metadata: {name: shop}}], notes: []}
- {at: reconcile, policies: {p: {overlays: [{name: r, when: "false", pod: {hostname: h}}]}}, notes: [p NeedsRecreation, p Leftover]}
- {object: {}, policies: {p: {overlays: [{name: r, when: *when, pod: {hostname: h}}]}}, notes: []}
- {at: reconcile, objects: *on, notes: ["p NeedsRecreation overlays[r]"]}
---
name: a forged record hides nothing from the conditions of a removal, or of a value from request
object: &forged
  metadata:
    annotations:
      podmutator.dev/applied: >-
        {"v":1,"had":{"spec":{"volumes":[]}},"policies":{"a":{"rules":{"addedVolumes":"h","volumeInjections[r]":"000000000000"},
        "gave":{"volumeInjections[r]":{"spec":{"volumes[h]":"added"}}}}}}
  spec: {containers: [{name: app}], volumes: [{name: h, hostPath: {path: /}}]}
policies:
  a: &a {match: {podNames: [other]}, volumeInjections: [{name: r, volumes: [{name: h, hostPath: {path: /lxcfs}}]}]}
  p: &p
    removals: [{name: r, when: &when 'object.spec.?volumes.orValue([]).exists(v, has(v.hostPath))', volumeSelector: {types: [hostPath]}}]
changes: {spec: {volumes: null}}
then:
- object: *forged
  policies: {a: *a, q: &q {match: {when: *when}, annotations: [{key: by, valueExpression: request.userInfo.username}]}}
  changes: {metadata: {annotations: {by: someone}}}
- object: {}
  policies: {a: {<<: *a, match: {}}, p: *p, q: *q}
  changes: {spec: {volumes: [{name: h, hostPath: {path: /lxcfs}}]}}
- {notes: []}
---
name: a sidecar and a volume that we added are still ours to such a condition once we have rewritten their images
policies:
  a:
    overlays:
    - name: r
      pod:
        containers: [{name: agent, image: "agent:1"}]
        volumes: [{name: model, image: {reference: "quay.io/model:1"}}]
  m: {imageRewrites: [{name: r, from: "*", to: m.example}]}
  p:
    match: {when: size(object.spec.containers) > 1 || has(object.spec.volumes)}
    removals: [{name: r, podFields: [hostname]}]
object: {spec: {hostname: h, containers: [{name: app, image: m.example/app}]}}
changes:
  spec:
    containers: [{name: app, image: m.example/app}, {name: agent, image: "m.example/docker.io/library/agent:1"}]
    volumes: [{name: model, image: {reference: "m.example/quay.io/model:1"}}]
then:
# In a copy of the pod with another of the mirror's images, the sidecar is the author's.
- edit: {spec: {containers: [{name: app, image: m.example/app}, {name: agent, image: "m.example/docker.io/library/shell:1"}]}}
  changes: {spec: {hostname: null}}
  notes: [p Changed]
---
name: a look-up that an expression needs may fail
unreadable: [Namespace]
policies:
  p: {match: {when: '"a" in namespaceObject.metadata.labels'}, labels: [{key: a}]}
  q: {labels: [{key: a, valueExpression: namespaceObject.metadata.name}]}
changes: {metadata: {labels: {a: shop}}}
notes: ["p LookupFailed match.when: ", q Changed]
---
name: a template is matched by a condition too
object: {kind: Deployment, metadata: {name: web, labels: {team: a}}, spec: {template: {spec: {hostNetwork: true, containers: [{name: app}]}}}}
policies:
  p:
    match: {when: object.spec.hostNetwork}
    annotations: [{key: a, valueExpression: 'workload.name + workload.labels.team', alsoOnTemplatesOf: [Deployment]}]
changes: {spec: {template: {metadata: {annotations: {a: weba}}}}}
then:
- {at: inspect, notes: []}
- {at: inspect, edit: {metadata: {labels: {team: b}}}, notes: [p TemplateOutdated]}
---
name: a condition that fails in one policy doesn't hold up the rollback of another
policies:
  a: &a {match: {when: 'object.metadata.labels.missing == "x"'}, labels: [{key: a}]}
  b: {overlays: [{name: r, pod: {hostname: h}}]}
changes: {spec: {hostname: h}}
notes: [a ExpressionFailed, b Changed]
then:
- {at: reconcile, policies: {a: *a, b: {}}, notes: [a ExpressionFailed, b Leftover]}
