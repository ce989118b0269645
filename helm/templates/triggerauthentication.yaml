{{- $files := include "hanenc.secretFiles" . | fromYaml }}
{{- $sasl := .Values.sasl }}
{{- if and .Values.keda.enabled (or $files $sasl.tokenFile) (not .Values.keda.authentication) }}
{{- if eq $sasl.mechanism "OAUTHBEARER" }}
{{- fail "KEDA can't log in with a token file: name a TriggerAuthentication in keda.authentication" }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "hanenc.metadata" . | nindent 2 }}
spec:
  secretTargetRef:
    {{- range $files }}
    - {parameter: {{ .keda }}, name: {{ quote .secret }}, key: {{ quote .key }}}
    {{- end }}
    {{- if and $sasl.mechanism (not $sasl.username) }}
    - {parameter: username, name: {{ quote $sasl.secret }}, key: {{ quote $sasl.usernameKey }}}
    {{- end }}
  {{- if $sasl.username }}
  env:
    - {parameter: username, name: HANENC_SASL_USERNAME}
  {{- end }}
{{- end }}
