{{- /* What config/base has besides the Deployment. */}}
{{- $base := dict "root" . "labels" (include "podmutator.selector" . | fromYaml) }}
{{- include "podmutator.manifests" (set $base "files" "rbac/*") }}
{{- include "podmutator.manifests" (set $base "files" "manager/service.yaml") }}
{{- if .Values.podDisruptionBudget.enabled }}
{{- include "podmutator.manifests" (set $base "files" "manager/disruption-budget.yaml") }}
{{- end }}
