{{/* Pods are selected by this alone, as with kustomize: a Deployment's selector can't be changed. */}}
{{- define "podmutator.selector" -}}
app.kubernetes.io/name: podmutator
{{- end }}

{{/* What every object gets. Annotations come first, or the last would lose a final line break. */}}
{{- define "podmutator.metadata" -}}
{{- with .Values.commonAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
labels:
  {{- $ours := dict
      "app.kubernetes.io/instance" .Release.Name
      "app.kubernetes.io/managed-by" .Release.Service
      "app.kubernetes.io/version" (include "podmutator.labelValue" .Chart.AppVersion)
      "helm.sh/chart" (include "podmutator.labelValue" (print "podmutator-" .Chart.Version)) }}
  {{- mergeOverwrite $ours (default dict .Values.commonLabels) | toYaml | nindent 2 }}
{{- end }}

{{- define "podmutator.labelValue" -}}
{{ replace "+" "_" . | trunc 63 | trimAll "-_." }}
{{- end }}

{{/*
Writes the objects in the files manifests/FILES, which hack/generate-chart copies from kustomize's,
for the release's namespace. It takes a dict of `root`, `files` (a glob), and optionally `labels` and
`annotations`.
*/}}
{{- define "podmutator.manifests" -}}
{{- $namespace := .root.Release.Namespace }}
{{- $added := include "podmutator.metadata" .root | fromYaml }}
{{- $added = mergeOverwrite $added (pick . "labels" "annotations" | deepCopy) }}
{{- range $path, $_ := .root.Files.Glob (print "manifests/" .files) }}
{{- $text := $.root.Files.Get $path
    | replace "namespace: podmutator-system" (printf "namespace: %q" $namespace)
    | replace "$(PODMUTATOR_NAMESPACE)" $namespace }}
{{- range regexSplit "(?m)^---" $text -1 }}
{{- $object := fromYaml . }}
{{- $_ := mergeOverwrite $object.metadata (deepCopy $added) }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}

{{/* A tag can't have the + of a version. */}}
{{- define "podmutator.image" -}}
{{- $image := .Values.image }}
{{- $tag := $image.tag | default (replace "+" "_" .Chart.AppVersion) -}}
{{ $image.repository }}:{{ $tag }}{{ with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The variables that values stand for. */}}
{{- define "podmutator.env" -}}
{{- if .Values.tenants.enabled }}
- {name: PODMUTATOR_TENANT_POLICIES, value: "true"}
{{- end }}
{{- if .Values.certManager.enabled }}
- {name: PODMUTATOR_TLS_CERT_FILE, value: /etc/podmutator/tls/tls.crt}
- {name: PODMUTATOR_TLS_KEY_FILE, value: /etc/podmutator/tls/tls.key}
- {name: PODMUTATOR_TLS_CA_FILE, value: /etc/podmutator/tls/ca.crt}
{{- end }}
{{- if ne (int .Values.ports.webhook) 9443 }}
- {name: PODMUTATOR_WEBHOOK_LISTEN, value: ":{{ .Values.ports.webhook }}"}
{{- end }}
{{- if ne (int .Values.ports.metrics) 8080 }}
- {name: PODMUTATOR_METRICS_LISTEN, value: ":{{ .Values.ports.metrics }}"}
{{- end }}
{{- end }}
