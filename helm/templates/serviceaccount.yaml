{{- if (.Values.serviceAccount).create }}
{{- $metadata := include "hanenc.metadata" . | fromYaml }}
{{- $_ := set $metadata "name" (include "hanenc.serviceAccountName" .) }}
{{- with .Values.serviceAccount.annotations }}
{{- $_ := set $metadata "annotations" . }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- toYaml $metadata | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
