# Lets containers lock their memory, except those that drop that capability or all of them.
#
# A pod opts in with the label example.com/lock-memory: "true". The rule is skipped, with a warning,
# in a namespace that enforces the baseline or restricted Pod Security level.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: add-capability
spec:
  match:
    podSelector:
      matchLabels:
        example.com/lock-memory: "true"
  variables:
  # After a "?" a field may be absent, and orValue() says what to take then.
  - name: dropped
    expression: container.?securityContext.capabilities.drop.orValue([])
  overlays:
  - name: ipc-lock
    containerSelector:
      # Runtimes take these names in either case.
      when: '!variables.dropped.exists(name, name.upperAscii() in ["IPC_LOCK", "ALL"])'
    container:
      securityContext:
        capabilities: {add: [IPC_LOCK]}
