# Copied by hack/generate-chart from config/components/tenants/admission-policy.yaml: do not edit.
# The operator acts on a tenant's policy with its own rights, so the author must have them too. They
# are checked only when the spec is written.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: podmutator-tenant-rights
  labels:
    app.kubernetes.io/name: podmutator
spec:
  failurePolicy: Fail
  # Deletions and writes of the status don't match.
  matchConstraints:
    resourceRules:
    - apiGroups: [podmutator.dev]
      apiVersions: ["*"]
      resources: [namespacedpodmutationpolicies]
      operations: [CREATE, UPDATE]
  # The garbage collector, for one, must be able to remove a finalizer.
  matchConditions:
  - name: writes-the-spec
    expression: request.operation == 'CREATE' || object.spec != oldObject.spec
  variables:
  - name: rolls
    expression: object.spec.?reconcile.?stalePods.orValue('') == 'Restart'
  # A check costs 350,000, of the 1,000,000 that an expression may spend and the 10,000,000 that the
  # whole policy may. So these can't be one loop.
  validations:
  # A policy changes new and running pods.
  - message: you need the right to create pods in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('').resource('pods')
      .namespace(request.namespace).check('create').allowed()
  - message: you need the right to patch pods in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('').resource('pods')
      .namespace(request.namespace).check('patch').allowed()

  # Its tests, transfers and expressions read a pod's workload.
  - message: you need the right to get deployments.apps in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('apps').resource('deployments')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get statefulsets.apps in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('apps').resource('statefulsets')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get daemonsets.apps in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('apps').resource('daemonsets')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get replicasets.apps in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('apps').resource('replicasets')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get replicationcontrollers in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('').resource('replicationcontrollers')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get jobs.batch in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('batch').resource('jobs')
      .namespace(request.namespace).check('get').allowed()
  - message: you need the right to get cronjobs.batch in this namespace
    reason: Forbidden
    expression: >-
      authorizer.group('batch').resource('cronjobs')
      .namespace(request.namespace).check('get').allowed()

  # A rollout starts with a patch of the workload.
  - message: for stalePods Restart, you need the right to patch deployments.apps in this namespace
    reason: Forbidden
    expression: >-
      !variables.rolls || authorizer.group('apps').resource('deployments')
      .namespace(request.namespace).check('patch').allowed()
  - message: for stalePods Restart, you need the right to patch statefulsets.apps in this namespace
    reason: Forbidden
    expression: >-
      !variables.rolls || authorizer.group('apps').resource('statefulsets')
      .namespace(request.namespace).check('patch').allowed()
  - message: for stalePods Restart, you need the right to patch daemonsets.apps in this namespace
    reason: Forbidden
    expression: >-
      !variables.rolls || authorizer.group('apps').resource('daemonsets')
      .namespace(request.namespace).check('patch').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: podmutator-tenant-rights
  labels:
    app.kubernetes.io/name: podmutator
spec:
  policyName: podmutator-tenant-rights
  validationActions: [Deny]
