{{/* Refuses values that the schema allows one by one, but that couldn't work together. */}}
{{- define "podmutator.check" -}}
{{- $ports := .Values.ports }}
{{- if eq (int $ports.webhook) (int $ports.metrics) }}
  {{- fail "ports.webhook and ports.metrics must differ" }}
{{- end }}

{{- /* Only the kubelet knows what a $(VARIABLE) holds, so a flag that ends in one passes. */}}
{{- $flags := join " " .Values.extraArgs }}
{{- range .Values.extraEnv }}
  {{- if and .value (hasPrefix "PODMUTATOR_" .name) }}
    {{- $flag := trimPrefix "PODMUTATOR_" .name | lower | replace "_" "-" }}
    {{- $flags = printf "%s --%s=%s" $flags $flag .value }}
  {{- end }}
{{- end }}
{{- range $name, $port := $ports }}
  {{- range regexFindAll (printf `--%s-listen[= ]\S+` $name) $flags -1 }}
    {{- if not (or (hasSuffix (printf ":%d" (int $port)) .) (hasSuffix ")" .)) }}
      {{- fail (printf "%s: the Service and the probes use port %d; set ports.%s instead" . (int $port) $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range regexFindAll `--namespace[= ]\S+` $flags -1 }}
  {{- if not (or (eq (substr (len "--namespace=") -1 .) $.Release.Namespace) (hasSuffix ")" .)) }}
    {{- fail (printf "%s: the Service and the Role are in the release's namespace; give that flag to helm instead" .) }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Helm deletes what leaves a release, unless the object in the cluster already says to keep it. */}}
{{- define "podmutator.checkCrdsStay" -}}
{{- range $path, $_ := .Files.Glob "manifests/crds/*" }}
  {{- $name := ($.Files.Get $path | fromYaml).metadata.name }}
  {{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
  {{- $annotations := dig "metadata" "annotations" dict $live }}
  {{- if and (eq (get $annotations "meta.helm.sh/release-name") $.Release.Name) (ne (get $annotations "helm.sh/resource-policy") "keep") }}
    {{- fail "crds.enabled=false would delete the CRDs, and with them every policy; first upgrade with crds.keep=true alone" }}
  {{- end }}
{{- end }}
{{- end }}
