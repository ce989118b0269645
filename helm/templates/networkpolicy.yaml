{{- if .Values.networkPolicy.enabled }}
{{- $ports := .Values.networkPolicy.kafkaPorts }}
{{- range include "hanenc.brokers" . | splitList "," }}
{{- $ports = append $ports (splitList ":" . | last) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "hanenc.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "hanenc.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: {{ index .Values.settings "metrics-port" }}
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    - ports:
        {{- range toStrings $ports | uniq }}
        - port: {{ . }}
        {{- end }}
      {{- with .Values.networkPolicy.kafkaTo }}
      to:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- with .Values.networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
