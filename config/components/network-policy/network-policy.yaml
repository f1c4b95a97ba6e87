apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: podmutator
  namespace: podmutator-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: podmutator
  policyTypes: [Ingress]
  # The ports are numbers, since OVN-Kubernetes takes a named port to mean all of them.
  ingress:
  # No selector names the API server on every cluster. If you know its addresses, add them here
  # as `from: [{ipBlock: {cidr: ...}}]`.
  - ports:
    - port: 9443
  - ports:
    - port: 8080
    from:
    - namespaceSelector:
        matchLabels:
          metrics: enabled
