{{- /* config/manager/deployment.yaml gives the reasons for these settings. */}}
{{- include "podmutator.check" . }}
{{- $values := .Values }}
{{- $selector := include "podmutator.selector" . | fromYaml }}
{{- $labels := mergeOverwrite dict (default dict $values.commonLabels) (default dict $values.podLabels) $selector }}
{{- $annotations := mergeOverwrite dict (default dict $values.commonAnnotations) (default dict $values.podAnnotations) }}
{{- $volumes := default list $values.extraVolumes }}
{{- $mounts := default list $values.extraVolumeMounts }}
{{- if $values.certManager.enabled }}
{{- $volumes = prepend $volumes (dict "name" "tls" "secret" (dict "secretName" "podmutator-serving")) }}
{{- $mounts = prepend $mounts (dict "name" "tls" "mountPath" "/etc/podmutator/tls" "readOnly" true) }}
{{- end }}
{{- $strategy := deepCopy (default dict $values.strategy) }}
{{- if not (or $strategy.rollingUpdate (eq (get $strategy "type") "Recreate")) }}
{{- /* With hostNetwork, an extra pod would wait for ever if every node had the ports taken. */}}
{{- $surge := ternary 0 1 $values.hostNetwork }}
{{- $_ := set $strategy "rollingUpdate" (dict "maxSurge" $surge "maxUnavailable" (sub 1 $surge)) }}
{{- end }}
{{- /* extraEnv wins. Server-side apply refuses a name that is there twice. */}}
{{- $env := default list $values.extraEnv }}
{{- $given := list }}
{{- range $env }}
{{- $given = append $given .name }}
{{- end }}
{{- range include "podmutator.env" . | fromYamlArray | reverse }}
{{- if not (has .name $given) }}
{{- $env = prepend $env . }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podmutator
  namespace: {{ quote .Release.Namespace }}
  {{- mergeOverwrite (include "podmutator.metadata" . | fromYaml) (dict "labels" $selector) | toYaml | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    {{- toYaml $strategy | nindent 4 }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- toYaml $labels | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: podmutator
      enableServiceLinks: false
      {{- with $values.dnsPolicy | default (ternary "ClusterFirstWithHostNet" "" $values.hostNetwork) }}
      dnsPolicy: {{ . }}
      {{- end }}
      {{- range $field := list "hostNetwork" "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with $values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
      - name: podmutator
        image: {{ include "podmutator.image" . | quote }}
        {{- with $values.image.pullPolicy }}
        imagePullPolicy: {{ . }}
        {{- end }}
        args:
          {{- prepend (default list $values.extraArgs) "run" | toYaml | nindent 8 }}
        {{- with $env }}
        env:
          {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - name: webhook
          containerPort: {{ $values.ports.webhook }}
        - name: metrics
          containerPort: {{ $values.ports.metrics }}
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        {{- with $values.resources }}
        resources:
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with $values.securityContext }}
        securityContext:
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with $mounts }}
        volumeMounts:
          {{- toYaml . | nindent 8 }}
        {{- end }}
        terminationMessagePolicy: FallbackToLogsOnError
