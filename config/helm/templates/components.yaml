{{- $folders := dict
    "certManager" "cert-manager"
    "prometheus" "prometheus"
    "tenants" "tenants"
    "viewers" "viewers"
    "workloadChanges" "workload-changes" }}
{{- range $name, $folder := $folders }}
{{- $values := get $.Values $name }}
{{- if $values.enabled }}
{{- $files := printf "components/%s/*" $folder }}
{{- include "podmutator.manifests" (dict "root" $ "files" $files "labels" (default dict $values.labels)) }}
{{- end }}
{{- end }}
