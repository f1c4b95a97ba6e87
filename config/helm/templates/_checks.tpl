{{/* Refuses values that the schema allows one by one, but that couldn't work together. */}}
{{- define "podmutator.check" -}}
{{- $ports := .Values.ports }}
{{- if eq (int $ports.webhook) (int $ports.metrics) }}
  {{- fail "ports.webhook and ports.metrics must differ" }}
{{- end }}

{{- $flags := join " " .Values.extraArgs }}
{{- range .Values.extraEnv }}
  {{- if and .value (hasPrefix "PODMUTATOR_" .name) }}
    {{- $flag := trimPrefix "PODMUTATOR_" .name | lower | replace "_" "-" }}
    {{- $flags = printf "%s --%s=%s" $flags $flag .value }}
  {{- end }}
{{- end }}
{{- range $name, $port := $ports }}
  {{- range regexFindAll (printf `--%s-listen[= ]\S+` $name) $flags -1 }}
    {{- if not (hasSuffix (printf ":%d" (int $port)) .) }}
      {{- fail (printf "%s: the Service and the probes use port %d; set ports.%s instead" . (int $port) $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range regexFindAll `--namespace[= ]\S+` $flags -1 }}
  {{- if ne (substr (len "--namespace=") -1 .) $.Release.Namespace }}
    {{- fail (printf "%s: the Service and the Role are in the release's namespace; give that flag to helm instead" .) }}
  {{- end }}
{{- end }}
{{- end }}
