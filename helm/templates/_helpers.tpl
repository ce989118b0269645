{{- define "hanenc.fullname" -}}
{{- $name := contains "hanenc" .Release.Name | ternary .Release.Name (printf "%s-hanenc" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "hanenc.selectorLabels" -}}
app.kubernetes.io/name: hanenc
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "hanenc.metadata" -}}
name: {{ include "hanenc.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "hanenc.selectorLabels" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
  helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* The same, with further labels: takes (list $ labels). */}}
{{- define "hanenc.labelledMetadata" -}}
{{ include "hanenc.metadata" (first .) }}
{{- range $name, $value := last . }}
  {{ $name | quote }}: {{ $value | quote }}
{{- end }}
{{- end -}}

{{/* A value as a flag takes it. Numbers go through JSON, since Helm would print a million as 1e+06. */}}
{{- define "hanenc.text" -}}
{{- if kindIs "slice" . }}{{ join "," . }}{{ else if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end -}}

{{- define "hanenc.brokers" -}}
{{- include "hanenc.text" .Values.brokers | nospace | required "set brokers to Kafka's address, as HOST:PORT" -}}
{{- end -}}

{{- define "hanenc.image" -}}
{{- $image := .Values.image -}}
{{- required "set image.repository to the image built from deploy/Dockerfile" $image.repository -}}
{{- if $image.digest }}@{{ $image.digest }}{{ else }}:{{ include "hanenc.text" ($image.tag | default .Chart.AppVersion) }}{{ end -}}
{{- end -}}

{{- define "hanenc.usesTls" -}}
{{- if or .Values.tls.enabled .Values.tls.caSecret .Values.tls.clientSecret }}true{{ end -}}
{{- end -}}

{{/* Fails on a login that hanenc would refuse at its start. */}}
{{- define "hanenc.checkLogin" -}}
{{- $sasl := .Values.sasl }}
{{- /* The schema refuses these too, but Helm can be told to skip it. */}}
{{- range $flag, $_ := .Values.settings }}
{{- if regexMatch "(?i)^(tls|sasl)" $flag }}{{ fail (printf "settings.%s belongs under tls or sasl" $flag) }}{{ end }}
{{- end }}
{{- if and (has $sasl.mechanism (list "PLAIN" "OAUTHBEARER")) (not (include "hanenc.usesTls" .)) (not $sasl.withoutTls) }}
{{- fail (printf "%s would send its secret in the clear: set tls.enabled, or allow it with sasl.withoutTls" $sasl.mechanism) }}
{{- end }}
{{- range $name := list "tokenFile" "extensions" }}
{{- if and (get $sasl $name) (ne $sasl.mechanism "OAUTHBEARER") }}
{{- fail (printf "sasl.%s needs sasl.mechanism OAUTHBEARER" $name) }}
{{- end }}
{{- end }}
{{- if and $sasl.tokenFile $sasl.secret }}{{ fail "give sasl.secret or sasl.tokenFile, not both" }}{{ end }}
{{- end -}}

{{/* Fails on sidecars that would hold up hanenc for ever, or let it start before its token exists. */}}
{{- define "hanenc.checkSidecars" -}}
{{- if semverCompare "<1.29.0-0" .Capabilities.KubeVersion.Version }}{{ fail "sidecars need Kubernetes 1.29 or later" }}{{ end }}
{{- $tokenVolumes := list }}
{{- range .Values.volumeMounts }}
{{- if hasPrefix (printf "%s/" (trimSuffix "/" .mountPath)) ($.Values.sasl.tokenFile | default "") }}
{{- $tokenVolumes = append $tokenVolumes .name }}
{{- end }}
{{- end }}
{{- range $sidecar := .Values.sidecars }}
{{- range .volumeMounts }}
{{- if and (has .name $tokenVolumes) (not .readOnly) (not $sidecar.startupProbe) }}
{{- fail (printf "sidecar %s can write sasl.tokenFile: give it a startupProbe that passes once the file exists, or a readOnly mount" $sidecar.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Empty for the namespace's default. `helm upgrade --reuse-values` may bring no serviceAccount at all. */}}
{{- define "hanenc.serviceAccountName" -}}
{{- with .Values.serviceAccount }}
{{- if and .annotations (not .create) }}{{ fail "serviceAccount.annotations needs serviceAccount.create" }}{{ end }}
{{- if .name }}{{ .name }}{{ else if .create }}{{ include "hanenc.fullname" $ }}{{ end }}
{{- end }}
{{- end -}}

{{/* For each flag that takes a secret file: its Secret and key, and KEDA's name for it. */}}
{{- define "hanenc.secretFiles" -}}
{{- $tls := .Values.tls }}
{{- $sasl := .Values.sasl }}
{{- if $tls.caSecret }}
tls-ca-file: {{ dict "secret" $tls.caSecret "key" $tls.caKey "keda" "ca" | toJson }}
{{- end }}
{{- if $tls.clientSecret }}
tls-cert-file: {{ dict "secret" $tls.clientSecret "key" $tls.certKey "keda" "cert" | toJson }}
tls-key-file: {{ dict "secret" $tls.clientSecret "key" $tls.keyKey "keda" "key" | toJson }}
{{- if $tls.keyPasswordKey }}
tls-key-password-file: {{ dict "secret" $tls.clientSecret "key" $tls.keyPasswordKey "keda" "keyPassword" | toJson }}
{{- end }}
{{- end }}
{{- if and (or $sasl.mechanism $sasl.secret $sasl.username) (not $sasl.tokenFile) }}
{{- if not (and $sasl.mechanism $sasl.secret) }}{{ fail "SASL needs both sasl.mechanism and sasl.secret, or for OAUTHBEARER sasl.tokenFile" }}{{ end }}
{{- if eq $sasl.mechanism "OAUTHBEARER" }}
sasl-token-file: {{ dict "secret" $sasl.secret "key" $sasl.tokenKey | toJson }}
{{- else }}
sasl-password-file: {{ dict "secret" $sasl.secret "key" $sasl.passwordKey "keda" "password" | toJson }}
{{- end }}
{{- end }}
{{- end -}}
