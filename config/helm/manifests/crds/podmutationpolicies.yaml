# Copied by hack/generate-chart from crds/podmutationpolicies.yaml: do not edit.
# The limits, defaults and rules here are also in src/policy/, which checks what a schema can't.
# tests/policies/ holds the two to the same verdicts. Every list and string that a rule reads has a
# bound, because the API server refuses rules whose cost it can't bound.
# After an edit, run hack/generate-crds, which makes the namespaced kind from this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podmutationpolicies.podmutator.dev
spec:
  group: podmutator.dev
  scope: Cluster
  names:
    kind: PodMutationPolicy
    listKind: PodMutationPolicyList
    plural: podmutationpolicies
    singular: podmutationpolicy
    shortNames: [pmp]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Mode, type: string, jsonPath: .spec.mode}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Matched, type: integer, jsonPath: .status.pods.matched}
    - {name: Up-to-date, type: integer, jsonPath: .status.pods.upToDate}
    - {name: Needs-recreation, type: integer, jsonPath: .status.pods.needsRecreation}
    - {name: Pending, type: integer, priority: 1, jsonPath: .status.pods.pending}
    - {name: Skipped, type: integer, priority: 1, jsonPath: .status.pods.skipped}
    - {name: Priority, type: integer, priority: 1, jsonPath: .spec.priority}
    - {name: Changed, type: integer, jsonPath: .status.pods.changed}
    - {name: Leftover, type: integer, jsonPath: .status.pods.leftover}
    - {name: Kept-own, type: integer, priority: 1, jsonPath: .status.pods.keptOwn}
    - {name: Generation, type: integer, priority: 1, jsonPath: .metadata.generation}
    - {name: In-force, type: integer, priority: 1, jsonPath: .status.enforcedGeneration}
    - {name: Summary, type: string, jsonPath: .status.summary}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A PodMutationPolicy declares changes to pods. A webhook makes them when a pod is created
          or bound, and a reconciler keeps the labels and annotations of running pods in line.
        type: object
        required: [spec]
        properties:
          apiVersion:
            description: podmutator.dev/v1alpha1
            type: string
          kind:
            description: PodMutationPolicy
            type: string
          metadata:
            type: object
          spec:
            description: Which pods to change, and how.
            type: object
            required: [match]
            x-kubernetes-validations:
            - message: Fail needs match.namespaces
              fieldPath: .failurePolicy
              rule: >-
                !has(self.failurePolicy) || self.failurePolicy != 'Fail' ||
                (has(self.match) && has(self.match.namespaces) && size(self.match.namespaces) > 0)
            properties:
              mode:
                description: Enforce makes the changes. Audit makes none, and reports what would change.
                type: string
                enum: [Enforce, Audit]
                default: Enforce
              failurePolicy:
                description: >-
                  With Fail, every pod in match.namespaces is refused while the webhook is down.
                  With Ignore, such pods are created unchanged. The default is the operator's
                  --failure-policy, which wins if it is Fail. A NamespacedPodMutationPolicy may not
                  use this.
                type: string
                enum: [Ignore, Fail]
              priority:
                description: >-
                  Policies run from the highest priority down, and then by name. The first to want
                  a key, volume or field wins it.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
                default: 0
              variables:
                description: >-
                  Named CEL expressions, for use as variables.NAME. Each may use those before it,
                  and is evaluated only when it is needed. A NamespacedPodMutationPolicy may not use
                  request in them.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, expression]
                  properties:
                    name:
                      description: Letters, digits and _. Unique in its list.
                      type: string
                      maxLength: 63
                      pattern: '^[A-Za-z_][A-Za-z0-9_]*$'
                    expression:
                      description: Its value, in CEL.
                      type: string
                      minLength: 1
                      maxLength: 8192
              match:
                description: >-
                  The pods to change. Every given test must hold, so {} matches every pod. The tests
                  see the pod as it was before any policy changed it.
                type: object
                properties:
                  namespaces: &namespaces
                    description: >-
                      The pod's namespace matches one of these globs, in which * is any text. A
                      NamespacedPodMutationPolicy may not use this.
                    type: array
                    maxItems: 256
                    items: &name-glob {type: string, maxLength: 512, pattern: '^[-a-z0-9*]+$'}
                  excludeNamespaces: &exclude-namespaces
                    description: >-
                      The pod's namespace matches none of these globs. A NamespacedPodMutationPolicy
                      may not use this.
                    type: array
                    maxItems: 256
                    items: *name-glob
                  namespaceSelector: &namespace-selector
                    description: >-
                      A selector over the labels of the pod's namespace. A
                      NamespacedPodMutationPolicy may not use this.
                    type: object
                    properties: &label-selector
                      matchLabels:
                        description: Each of these labels has this value.
                        type: object
                        maxProperties: 64
                        additionalProperties: &label-value
                          type: string
                          maxLength: 63
                          pattern: &label-value-syntax '^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'
                      matchExpressions:
                        description: Each of these tests holds.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required: [key, operator]
                          x-kubernetes-validations: &operands
                          - message: must be given for In and NotIn, and only for those
                            fieldPath: .values
                            rule: >-
                              (self.operator == 'In' || self.operator == 'NotIn') ==
                              (has(self.values) && size(self.values) > 0)
                          properties:
                            key:
                              description: The label to test.
                              type: string
                              maxLength: 317
                              pattern: &label-key-syntax '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
                            operator: &operator
                              description: NotIn also holds when the key is absent.
                              type: string
                              enum: [In, NotIn, Exists, DoesNotExist]
                            values:
                              description: The values for In and NotIn.
                              type: array
                              maxItems: 256
                              items: *label-value
                  podSelector: &pod-selector
                    description: A selector over the pod's labels, as its author wrote them.
                    type: object
                    properties: *label-selector
                  annotationSelector: &annotation-selector
                    description: A selector over the pod's annotations. Its values may be any string.
                    type: object
                    properties:
                      matchLabels:
                        description: Each of these annotations has this value.
                        type: object
                        maxProperties: 64
                        additionalProperties: {type: string, maxLength: 512}
                      matchExpressions:
                        description: Each of these tests holds.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required: [key, operator]
                          x-kubernetes-validations: *operands
                          properties:
                            key:
                              description: The annotation to test.
                              type: string
                              maxLength: 317
                              pattern: &annotation-key-syntax '^([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
                            operator: *operator
                            values:
                              description: The values for In and NotIn.
                              type: array
                              maxItems: 256
                              items: {type: string, maxLength: 512}
                  podNames: &pod-names
                    description: One of these globs matches the pod's generateName, or its name if it has none.
                    type: array
                    maxItems: 256
                    items: &subdomain-glob {type: string, maxLength: 512, pattern: '^[-a-z0-9.*]+$'}
                  ownerKinds: &owner-kinds
                    description: >-
                      The pod's own controller is of one of these kinds. That is ReplicaSet for a
                      Deployment's pods, and Job for a CronJob's.
                    type: array
                    maxItems: 256
                    items: &kind {type: string, maxLength: 63, pattern: '^[A-Z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$'}
                  workloadKinds: &workload-kinds
                    description: >-
                      The pod's workload is of one of these kinds. That is Deployment for a
                      Deployment's pods, CronJob for a CronJob's, and Pod for a bare pod.
                    type: array
                    maxItems: 256
                    items: *kind
                  workloadSelector: &workload-selector
                    description: A selector over the workload's own labels, not those of its pod template.
                    type: object
                    properties: *label-selector
                  serviceAccounts: &service-accounts
                    description: The pod's service account matches one of these globs.
                    type: array
                    maxItems: 256
                    items: *subdomain-glob
                  images: &images
                    description: Some container's image, as it is written, matches one of these globs.
                    type: array
                    maxItems: 256
                    items: &image-glob {type: string, maxLength: 512, pattern: '^[-A-Za-z0-9._/:@+\[\]*]+$'}
                  volumeTypes: &volume-types
                    description: Some volume of the pod has one of these sources.
                    type: array
                    maxItems: 256
                    x-kubernetes-list-type: set
                    items: &volume-type
                      type: string
                      enum: [awsElasticBlockStore, azureDisk, azureFile, cephfs, cinder, configMap,
                             csi, downwardAPI, emptyDir, ephemeral, fc, flexVolume, flocker,
                             gcePersistentDisk, gitRepo, glusterfs, hostPath, image, iscsi, nfs,
                             persistentVolumeClaim, photonPersistentDisk, portworxVolume, projected,
                             quobyte, rbd, scaleIO, secret, storageos, vsphereVolume]
                  when: &match-when
                    description: >-
                      A CEL condition over object, namespaceObject and workload. It is tested after the
                      other tests.
                    type: string
                    minLength: 1
                    maxLength: 8192
                  anyOf:
                    description: At least one of these entries holds. An entry holds if all its tests do.
                    type: array
                    maxItems: 64
                    items: &match-entry
                      type: object
                      properties:
                        namespaces: *namespaces
                        excludeNamespaces: *exclude-namespaces
                        namespaceSelector: *namespace-selector
                        podSelector: *pod-selector
                        annotationSelector: *annotation-selector
                        podNames: *pod-names
                        ownerKinds: *owner-kinds
                        workloadKinds: *workload-kinds
                        workloadSelector: *workload-selector
                        serviceAccounts: *service-accounts
                        images: *images
                        volumeTypes: *volume-types
                        when: *match-when
                  exclude:
                    description: None of these entries holds. An entry holds if all its tests do.
                    type: array
                    maxItems: 64
                    items: *match-entry
                  percent:
                    description: >-
                      Only this share of workloads, each with all its pods; 100 if absent. Raising it
                      only adds workloads.
                    type: integer
                    minimum: 0
                    maximum: 100
                  allowOptOut:
                    description: >-
                      Leave out a pod whose podmutator.dev/skip annotation is * or a comma-separated
                      list with this policy's name.
                    type: boolean
                    default: false

              volumeInjections:
                description: Volumes to add to new pods, and where to mount them.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  x-kubernetes-validations:
                  - message: every mount must name one of this rule's volumes
                    fieldPath: .volumeMounts
                    rule: >-
                      !has(self.volumeMounts) || self.volumeMounts.all(mount,
                      has(self.volumes) && self.volumes.exists(volume, volume.name == mount.name))
                  properties:
                    name: &rule-name
                      description: Names the rule in warnings, findings and events. Unique in its list.
                      type: string
                      maxLength: 63
                      pattern: &dns-label-syntax '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                    when: &rule-when
                      description: >-
                        A CEL condition over object, namespaceObject, workload and request. If it is
                        false, the rule does nothing. A NamespacedPodMutationPolicy may not use
                        request.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    volumes:
                      description: Volumes with any source; see `kubectl explain pod.spec.volumes`.
                      type: array
                      maxItems: 48
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        # Kept, so that the operator can report a misspelt field.
                        x-kubernetes-preserve-unknown-fields: true
                        required: [name]
                        properties:
                          name:
                            description: The rule is skipped on a pod that has another volume of this name.
                            type: string
                            maxLength: 63
                            pattern: *dns-label-syntax
                    volumeMounts:
                      description: >-
                        Mounts of this rule's volumes, for each selected container; see `kubectl
                        explain pod.spec.containers.volumeMounts`.
                      type: array
                      maxItems: 48
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [mountPath]
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [name, mountPath]
                        properties:
                          name:
                            description: One of this rule's volumes.
                            type: string
                            maxLength: 63
                          mountPath:
                            description: The rule is skipped if a selected container has something else here.
                            type: string
                            minLength: 1
                            maxLength: 512
                    containerSelector: &container-selector
                      description: The containers to change. If it selects none, the rule does nothing.
                      type: object
                      default: {}
                      x-kubernetes-validations: &first-or-ephemeral
                      - message: can't be combined with the type Ephemeral
                        fieldPath: .first
                        rule: "!has(self.first) || !self.first || !has(self.types) || !('Ephemeral' in self.types)"
                      properties:
                        types:
                          description: >-
                            A Sidecar is an init container with restartPolicy Always, and Init is any
                            other. Ephemeral is one that `kubectl debug` adds to a running pod. A
                            NamespacedPodMutationPolicy may not use Ephemeral.
                          type: array
                          maxItems: 256
                          x-kubernetes-list-type: set
                          items: &container-type {type: string, enum: [Regular, Init, Sidecar, Ephemeral]}
                          default: [Regular, Init, Sidecar]
                        names: &container-names
                          description: The container's name matches one of these globs.
                          type: array
                          maxItems: 256
                          items: *name-glob
                        excludeNames: &exclude-container-names
                          description: The container's name matches none of these globs.
                          type: array
                          maxItems: 256
                          items: *name-glob
                        images: &container-images
                          description: The container's image, as it is written, matches one of these globs.
                          type: array
                          maxItems: 256
                          items: *image-glob
                        when: &container-when
                          description: >-
                            A CEL condition that holds for the container. It has the variable container too.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        first: &first
                          description: >-
                            Only the first of the pod's own containers that the other tests select.
                            Regular containers count before init containers.
                          type: boolean
                    safeToEvict:
                      description: >-
                        List these volumes in the annotation
                        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes, so that they
                        don't keep a node from being scaled down.
                      type: boolean
                      default: false

              schedulerRules:
                description: >-
                  Schedulers for new pods that haven't chosen one. The first rule whose tests all
                  hold wins.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, schedulerName]
                  properties:
                    name: *rule-name
                    when: *rule-when
                    schedulerName:
                      description: Replaces an empty schedulerName or default-scheduler, and no other.
                      type: string
                      maxLength: 253
                      pattern: &subdomain-syntax '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    storageDrivers:
                      description: >-
                        Some volume of the pod is served by one of these CSI drivers or
                        provisioners. A NamespacedPodMutationPolicy may not use this.
                      type: array
                      maxItems: 256
                      items: {type: string, maxLength: 317, pattern: *annotation-key-syntax}
                    podSelector:
                      description: A selector over the pod's labels.
                      type: object
                      properties: *label-selector

              labelTransfers:
                description: >-
                  Labels or annotations to copy from the pod's node, namespace or workload, and to
                  keep up to date. Of several with one target, the first that yields a value wins.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, sourceKey]
                  x-kubernetes-validations:
                  - message: must be absent when sourceKey ends in *
                    fieldPath: .targetKey
                    rule: "!has(self.targetKey) || !self.sourceKey.endsWith('*')"
                  - message: the target is a label that podmutator or a workload's controller reserves
                    fieldPath: .targetKey
                    rule: >-
                      self.targetType != 'Label' ||
                      !(has(self.targetKey) ? self.targetKey : self.sourceKey).matches(
                      r'^((podmutator\.dev|batch\.kubernetes\.io)/.*|pod-template-(hash|generation)|controller-(revision-hash|uid)|job-name|statefulset\.kubernetes\.io/pod-name|apps\.kubernetes\.io/pod-index)$')
                  - message: the target is an annotation that podmutator or Kubernetes reserves
                    fieldPath: .targetKey
                    rule: >-
                      self.targetType != 'Annotation' ||
                      !(has(self.targetKey) ? self.targetKey : self.sourceKey).matches(
                      r'^(podmutator\.dev/|batch\.kubernetes\.io/|kubernetes\.io/config\.|container\.apparmor\.security\.beta\.kubernetes\.io/|(container\.)?seccomp\.security\.alpha\.kubernetes\.io/|scheduler\.alpha\.kubernetes\.io/tolerations$|kubectl\.kubernetes\.io/(last-applied-configuration|restartedAt)$)')
                  - message: a label's prefix must be lowercase
                    fieldPath: .targetKey
                    rule: "self.targetType != 'Label' || !has(self.targetKey) || !self.targetKey.matches('[A-Z].*/')"
                  - message: a label's prefix must be lowercase
                    fieldPath: .sourceKey
                    rule: "has(self.sourceType) && self.sourceType == 'Annotation' || !self.sourceKey.matches('[A-Z].*/')"
                  properties:
                    name: *rule-name
                    when: *rule-when
                    source:
                      description: What to copy from. A node's value arrives when the pod is bound, before it starts.
                      type: string
                      enum: [Node, Namespace, Workload]
                      default: Node
                    sourceType:
                      description: Whether to read a label or an annotation; Label if absent.
                      type: string
                      enum: [Label, Annotation]
                    sourceKey:
                      description: The key to copy. Without targetKey it may end in *, to copy each that starts so.
                      type: string
                      maxLength: 317
                      pattern: '^(([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?\*)|[a-z0-9][-a-z0-9.]*\*)$'
                    sourceSelector:
                      description: A selector over the labels of the node, namespace or workload.
                      type: object
                      properties: *label-selector
                    targetKey:
                      description: The key to write on the pod. By default, the one that was read.
                      type: string
                      maxLength: 317
                      pattern: *annotation-key-syntax
                    targetType:
                      description: Whether to write a label or an annotation.
                      type: string
                      enum: [Label, Annotation]
                      default: Label
                    onConflict: &keep-or-overwrite
                      description: What to do where somebody else has already set a value.
                      type: string
                      enum: [Keep, Overwrite]
                      default: Keep

              labels:
                description: Labels for new and running pods.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [key]
                items:
                  type: object
                  required: [key]
                  x-kubernetes-validations:
                  - &one-value
                    message: can't stand beside value
                    fieldPath: .valueExpression
                    rule: "!has(self.value) || !has(self.valueExpression)"
                  properties:
                    key:
                      description: The label's key. Unique in its list.
                      type: string
                      maxLength: 317
                      pattern: *label-key-syntax
                      x-kubernetes-validations:
                      - message: this label is reserved for podmutator or for a workload's controller
                        rule: >-
                          !self.matches(
                          r'^((podmutator\.dev|batch\.kubernetes\.io)/.*|pod-template-(hash|generation)|controller-(revision-hash|uid)|job-name|statefulset\.kubernetes\.io/pod-name|apps\.kubernetes\.io/pod-index)$')
                    when: &metadata-when
                      description: >-
                        A CEL condition over object, namespaceObject, workload, and node or request.
                        If it is false, the rule gives nothing. A NamespacedPodMutationPolicy may
                        not use request.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    valueExpression: &value-expression
                      description: >-
                        CEL that gives the value, in place of value. It has the same variables as when. With
                        null or optional.none(), the rule gives nothing.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    value:
                      description: The label's value. It may be empty.
                      type: string
                      maxLength: 63
                      pattern: *label-value-syntax
                    onConflict: *keep-or-overwrite

              annotations:
                description: Annotations for new and running pods, and for workloads' pod templates.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [key]
                items:
                  type: object
                  required: [key]
                  x-kubernetes-validations:
                  - *one-value
                  - message: >-
                      must be one list item for Append: not empty, with no comma, and with no space
                      at either end
                    fieldPath: .value
                    rule: >-
                      self.onConflict != 'Append' || has(self.valueExpression) ||
                      has(self.value) && !self.value.matches(r'^$|,|^\s|\s$')
                  properties:
                    key:
                      description: The annotation's key. Unique in its list.
                      type: string
                      maxLength: 317
                      pattern: *annotation-key-syntax
                      x-kubernetes-validations:
                      - message: this annotation is reserved for podmutator or for Kubernetes
                        rule: >-
                          !self.matches(
                          r'^(podmutator\.dev/|batch\.kubernetes\.io/|kubernetes\.io/config\.|container\.apparmor\.security\.beta\.kubernetes\.io/|(container\.)?seccomp\.security\.alpha\.kubernetes\.io/|scheduler\.alpha\.kubernetes\.io/tolerations$|kubectl\.kubernetes\.io/(last-applied-configuration|restartedAt)$)')
                    when: *metadata-when
                    valueExpression: *value-expression
                    value:
                      description: The annotation's value, or with Append one item of it.
                      type: string
                      maxLength: 65536
                    onConflict:
                      description: >-
                        What to do where somebody else has already set a value. Append adds to a
                        comma-separated list, once.
                      type: string
                      enum: [Keep, Overwrite, Append]
                      default: Keep
                    alsoOnTemplatesOf:
                      description: >-
                        Also write it in the pod templates of these kinds, so that webhooks that run
                        before ours see it on the pod. A NamespacedPodMutationPolicy may not use
                        this.
                      type: array
                      maxItems: 256
                      x-kubernetes-list-type: set
                      items: {type: string, enum: [Deployment, StatefulSet, DaemonSet, CronJob, Job]}

              overlays:
                description: >-
                  Defaults or forced values for any other field of a new pod. A value may be
                  computed, as {$cel: EXPRESSION}. A NamespacedPodMutationPolicy may not use request
                  there.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  x-kubernetes-validations:
                  - message: needs onConflict Append or Prepend
                    fieldPath: .separator
                    rule: "!has(self.separator) || self.onConflict == 'Append' || self.onConflict == 'Prepend'"
                  - message: needs a volume to merge into the selected ones
                    fieldPath: .volumeSelector
                    rule: "!has(self.volumeSelector) || has(self.volume)"
                  properties:
                    name: *rule-name
                    when: *rule-when
                    onConflict:
                      description: >-
                        What to do where somebody else has already set a value. Append and Prepend
                        are as Keep, but join variables, args, command, DNS lists and affinity terms
                        to the pod's own, and put added containers after or before its own.
                      type: string
                      enum: [Keep, Overwrite, Append, Prepend]
                      default: Keep
                    separator:
                      description: >-
                        What Append and Prepend put between a variable's own value and this rule's;
                        a space if absent. It may be empty.
                      type: string
                      maxLength: 512
                    pod:
                      description: >-
                        Part of a pod's spec; see `kubectl explain pod.spec`. Its containers and
                        initContainers are added to the pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    container:
                      description: >-
                        Part of a container, merged into each selected one; see `kubectl explain
                        pod.spec.containers`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    containerSelector: *container-selector
                    volume:
                      description: >-
                        Part of a volume, with one source and no name. It is merged into each selected
                        volume that has this source; see `kubectl explain pod.spec.volumes`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    volumeSelector:
                      description: The volumes to merge into. If absent, all that have the source.
                      type: object
                      properties: &volume-selector
                        types:
                          description: The volume has one of these sources.
                          type: array
                          maxItems: 256
                          x-kubernetes-list-type: set
                          items: *volume-type
                        when:
                          description: >-
                            A CEL condition that holds for the volume. It has the variable volume too.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        names:
                          description: The volume's name matches one of these globs.
                          type: array
                          maxItems: 256
                          items: *name-glob
                    safeToEvict:
                      description: >-
                        List the volumes that this rule adds or merges into in the annotation
                        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes, so that they
                        don't keep a node from being scaled down.
                      type: boolean

              removals:
                description: >-
                  Fields, volumes or the service account's token to take out of new pods. They go
                  before this policy's other rules, so a removal and an overlay replace a list.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  x-kubernetes-validations:
                  - message: needs containerFields, podFields, volumeSelector or serviceAccountToken
                    rule: >-
                      has(self.containerFields) && size(self.containerFields) > 0 ||
                      has(self.podFields) && size(self.podFields) > 0 ||
                      has(self.volumeSelector) ||
                      has(self.serviceAccountToken) && self.serviceAccountToken
                  properties:
                    name: *rule-name
                    when: *rule-when
                    containerFields:
                      description: >-
                        Paths in each selected container, such as resources.limits.cpu or
                        env[DEBUG_*]. In brackets is a glob for a map's keys or a list's entries.
                      type: array
                      maxItems: 256
                      items: &path {type: string, minLength: 1, maxLength: 512}
                    containerSelector:
                      description: The containers that lose containerFields.
                      type: object
                      x-kubernetes-validations: *first-or-ephemeral
                      # Without a default for types, since image rewrites share this and have another.
                      properties: &container-tests
                        types:
                          description: >-
                            A Sidecar is an init container with restartPolicy Always, and Init is
                            any other. Ephemeral is one that `kubectl debug` adds to a running pod.
                            If absent, an image rewrite takes all four, and a removal all but
                            Ephemeral. A NamespacedPodMutationPolicy may not use Ephemeral, and its
                            rewrites leave those out.
                          type: array
                          maxItems: 256
                          x-kubernetes-list-type: set
                          items: *container-type
                        names: *container-names
                        excludeNames: *exclude-container-names
                        images: *container-images
                        when: *container-when
                        first: *first
                    podFields:
                      description: Paths in the pod's spec, such as nodeSelector or tolerations[dedicated].
                      type: array
                      maxItems: 256
                      items: *path
                    volumeSelector:
                      description: The volumes to remove, with their mounts and devices. {} selects all.
                      type: object
                      properties: *volume-selector
                    serviceAccountToken:
                      description: >-
                        Remove the token's volume and mounts, and set automountServiceAccountToken to
                        false.
                      type: boolean

              imageRewrites:
                description: >-
                  Other registries or repositories for the images of new pods and debug containers.
                  An image is rewritten once, by the first rule that fits. Its tag and digest stay.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, from, to]
                  properties:
                    name: *rule-name
                    when: *rule-when
                    from:
                      description: >-
                        A registry, a registry and path, a whole repository, or * for any. Images are
                        compared in their full form, so docker.io fits nginx.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                      - rule: self == "*" || self.matches(r"^[-A-Za-z0-9._:\[\]]+(/[-a-z0-9._]+)*$")
                        message: >-
                          must be "*", or a registry with or without a path in lowercase, such as
                          docker.io/library; with no scheme, glob, tag, digest or trailing slash
                    to:
                      description: >-
                        A registry, with or without a path, that takes the place of from. With *, the
                        image's whole name goes under it, registry included.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                      - rule: self.matches(r"^[-A-Za-z0-9._:\[\]]+(/[-a-z0-9._]+)*$")
                        message: >-
                          must be a registry with or without a path in lowercase, such as
                          mirror.example.com/hub; with no scheme, glob, tag, digest or trailing slash
                    pullSecret:
                      description: >-
                        A Secret in the pod's namespace. It joins imagePullSecrets if this rule has
                        rewritten an image.
                      type: string
                      maxLength: 253
                      pattern: *subdomain-syntax
                    containerSelector:
                      description: The containers whose images to rewrite.
                      type: object
                      x-kubernetes-validations: *first-or-ephemeral
                      properties: *container-tests

              reconcile:
                description: What to do about objects that already exist.
                type: object
                default: {}
                properties:
                  pods:
                    description: Patch keeps running pods' labels and annotations in line. Report only counts them.
                    type: string
                    enum: [Patch, Report]
                    default: Patch
                  templates:
                    description: >-
                      Patch adds missing annotations to workloads' pod templates, which rolls their
                      pods. A NamespacedPodMutationPolicy may not use Patch.
                    type: string
                    enum: [Report, Patch]
                    default: Report
                  stalePods:
                    description: Restart rolls workloads whose pods lack a change that only a new pod can get.
                    type: string
                    enum: [Report, Restart]
                    default: Report
                  maxConcurrentRollouts:
                    description: How many workloads this policy may be rolling at once.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 1000
                    default: 1
                  onRemoval:
                    description: >-
                      Revert takes our labels and annotations off running pods once the policy is
                      deleted or stops wanting them. Retain leaves them.
                    type: string
                    enum: [Revert, Retain]
                    default: Revert

          status:
            description: What the operator found.
            type: object
            properties:
              observedGeneration:
                description: The generation of the policy that this status describes.
                type: integer
                format: int64
              summary:
                description: >-
                  One word for people: why Ready is False; or else a finding that holds the
                  operator up, such as PodsRefused; or else MatchesNoPod, ChangesNoPod, Enforcing
                  or Auditing.
                type: string
              enforcedGeneration:
                description: >-
                  The generation that is in force, which pods and findings describe. It is an earlier
                  one while the newest is invalid, and absent if there is none.
                type: integer
                format: int64
              conditions:
                description: >-
                  Ready: the policy is valid and in force. Synced: no pod is pending, needs
                  recreation or has a leftover. Conflict: another policy wins something that this
                  one wants. AwaitingEdit: only an upgrade made the policy valid, so it starts no
                  rollout yet. InstallationIncomplete: the operator lacks a permission, or its CRD.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type:
                      description: Ready, Synced, Conflict, AwaitingEdit or InstallationIncomplete.
                      type: string
                      maxLength: 316
                    status:
                      description: Whether the condition holds.
                      type: string
                      enum: ["True", "False", Unknown]
                    reason:
                      description: Why, as one word for programs.
                      type: string
                      maxLength: 1024
                    message:
                      description: Why, for people. For an invalid policy, the fields and the causes.
                      type: string
                      maxLength: 32768
                    observedGeneration:
                      description: The generation of the policy that this condition describes.
                      type: integer
                      format: int64
                    edition:
                      description: >-
                        On Ready, the edition of podmutator's rules under which this generation came
                        into force; 1 if absent. Pods that only a later edition finds stale aren't
                        rolled until the policy is edited.
                      type: integer
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
              pods:
                description: >-
                  The matched pods that haven't finished. Each counts under the first that fits of
                  needsRecreation, pending, skipped and upToDate. The counts changed, keptOwn and
                  leftover overlap with those.
                type: object
                properties:
                  matched:
                    description: The sum of upToDate, pending, needsRecreation and skipped.
                    type: integer
                  upToDate:
                    description: Pods that have all that the policy gives.
                    type: integer
                  pending:
                    description: Pods on which a label or annotation is still to be written.
                    type: integer
                  needsRecreation:
                    description: Pods that lack a change that only a new pod can get.
                    type: integer
                  skipped:
                    description: Pods on which a rule was skipped, for a reason given in findings.
                    type: integer
                  changed:
                    description: Matched pods that carry a change of this policy.
                    type: integer
                  keptOwn:
                    description: Matched pods in whose spec onConflict Keep left a different value.
                    type: integer
                  leftover:
                    description: >-
                      Pods, matched or not, whose spec has a change of this policy that no policy
                      gives now.
                    type: integer
              findings:
                description: >-
                  The 20 most useful things to know, by workload. `podmutator status` lists them
                  all.
                type: array
                items: {type: string}
