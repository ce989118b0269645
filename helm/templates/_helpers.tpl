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
{{- if or $sasl.mechanism $sasl.secret $sasl.username }}
{{- if not (and $sasl.mechanism $sasl.secret) }}{{ fail "SASL needs both sasl.mechanism and sasl.secret" }}{{ end }}
{{- if eq $sasl.mechanism "OAUTHBEARER" }}
sasl-token-file: {{ dict "secret" $sasl.secret "key" $sasl.tokenKey | toJson }}
{{- else }}
sasl-password-file: {{ dict "secret" $sasl.secret "key" $sasl.passwordKey "keda" "password" | toJson }}
{{- end }}
{{- end }}
{{- end -}}
