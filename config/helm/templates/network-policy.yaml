{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: podmutator
  namespace: {{ quote .Release.Namespace }}
  {{- include "podmutator.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "podmutator.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports:
    - port: {{ .Values.ports.webhook }}
  - ports:
    - port: {{ .Values.ports.metrics }}
    from:
    - namespaceSelector:
        matchLabels:
          metrics: enabled
{{- end }}
