{{- /* Helm never upgrades or deletes what is in a chart's crds folder, so these are templates. */}}
{{- if .Values.crds.enabled }}
{{- $crds := dict "root" . "files" "crds/*" "labels" (include "podmutator.selector" . | fromYaml) }}
{{- if .Values.crds.keep }}
{{- $_ := set $crds "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
{{- include "podmutator.manifests" $crds }}
{{- else if .Release.IsUpgrade }}
{{- include "podmutator.checkCrdsStay" . }}
{{- end }}
