apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
policies: [a]
cases:
- &a
  name: a
  object:
    spec:
      containers:
      - {name: a, args: [b], env: [{name: A}, {name: A}], ports: [{containerPort: 1}]}
      tolerations: [{key: a, effect: NoSchedule}]
  expect:
    spec:
      containers:
      - {name: a, args: [], env: [{name: A, value: b}], resources: {limits: {cpu: 1}}}
      tolerations: [{}]
  expectAbsent: ["spec.containers[b].env[*]", "spec.tolerations[a NoSchedule]"]
- {<<: *a, name: b, expectSkipped: [NameTaken], expectUnchanged: true}
