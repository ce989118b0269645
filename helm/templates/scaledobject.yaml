{{- if .Values.keda.enabled }}
{{- $keda := .Values.keda }}
{{- $settings := .Values.settings }}
{{- if gt (int $keda.minReplicas) (int $keda.maxReplicas) }}{{ fail "keda.minReplicas is above keda.maxReplicas" }}{{ end }}
{{- /* Without a topic, KEDA sums the lag of all topics on which the group has offsets. */}}
{{- $topics := list "" }}
{{- if not (get $settings "input-pattern") }}
{{- $topics = regexFindAll "[^, ]+" (get $settings "input-topic" | default "documents" | include "hanenc.text") -1 }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "hanenc.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "hanenc.fullname" . | quote }}
  minReplicaCount: {{ $keda.minReplicas }}
  maxReplicaCount: {{ $keda.maxReplicas }}
  triggers:
    {{- range $topic := $topics }}
    - type: kafka
      metadata:
        bootstrapServers: {{ include "hanenc.brokers" $ | quote }}
        consumerGroup: {{ $settings.group | quote }}
        {{- with $topic }}
        topic: {{ quote . }}
        {{- end }}
        lagThreshold: {{ toJson $keda.lagThreshold | quote }}
        offsetResetPolicy: {{ index $settings "start-from" }}
        # The oldest protocol that Kafka 4 speaks. KEDA's default is older.
        version: 2.1.0
        {{- if not $keda.authentication }}
        {{- if include "hanenc.usesTls" $ }}
        tls: enable
        {{- end }}
        {{- with $.Values.sasl.mechanism }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") . }}
        {{- end }}
        {{- end }}
      {{- if or $keda.authentication (include "hanenc.secretFiles" $) }}
      authenticationRef:
        name: {{ $keda.authentication | default (include "hanenc.fullname" $) | quote }}
      {{- end }}
    {{- end }}
{{- end }}
