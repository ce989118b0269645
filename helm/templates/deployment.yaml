{{- if and (get .Values.settings "input-topic") (get .Values.settings "input-pattern") }}
{{- fail "give settings.input-topic or settings.input-pattern, not both" }}
{{- end }}
{{- include "hanenc.checkLogin" . }}
{{- $sasl := .Values.sasl }}
{{- $account := .Values.serviceAccount | default dict }}
{{- $files := include "hanenc.secretFiles" . | fromYaml }}
{{- $folder := "/run/secrets/hanenc" }}
{{- $flags := merge (dict "brokers" (include "hanenc.brokers" .)) .Values.settings }}
{{- $_ := merge $flags (dict "tls" (include "hanenc.usesTls" .) "sasl-mechanism" $sasl.mechanism "sasl-username" $sasl.username) }}
{{- $extensions := list }}
{{- range $key, $value := $sasl.extensions }}
{{- $extensions = append $extensions (printf "%s=%s" $key (include "hanenc.text" $value)) }}
{{- end }}
{{- $_ := set $flags "sasl-extension" $extensions }}
{{- $_ := set $flags "sasl-token-file" ($sasl.tokenFile | default "") }}
{{- $_ := set $flags "sasl-without-tls" ($sasl.withoutTls | default "") }}
{{- $spool := and (get .Values.settings "text-topic") (not (get .Values.settings "spool-dir")) }}
{{- if $spool }}
{{- $_ := set $flags "spool-dir" "/var/spool/hanenc" }}
{{- end }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- /* A cloud reads the account's annotations only when a pod is made, so a change must roll the pods. */}}
{{- with $account.annotations }}
{{- $_ := set $annotations "checksum/service-account" (toJson . | sha256sum) }}
{{- end }}
{{- range $flag, $_ := $files }}
{{- $_ := set $flags $flag (printf "%s/%s" $folder $flag) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hanenc.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  # A replica that can't join the group never replaces one that works.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "hanenc.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "hanenc.selectorLabels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- with include "hanenc.serviceAccountName" . }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: {{ $account.automountToken | default false }}
      # Otherwise a Service named hanenc-metrics would set HANENC_METRICS_PORT.
      enableServiceLinks: false
      # The process exits at most 5 s after its drain's deadline.
      terminationGracePeriodSeconds: {{ index .Values.settings "drain-timeout" | ceil | add 10 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with index $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.sidecars }}
      {{- include "hanenc.checkSidecars" $ }}
      # As init containers that keep running, they start before hanenc and outlast its drain.
      initContainers:
        {{- range . }}
        {{- $defaults := dict "restartPolicy" "Always" "securityContext" (deepCopy ($.Values.securityContext | default dict)) }}
        {{- mergeOverwrite $defaults . | list | toYaml | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: hanenc
          image: {{ include "hanenc.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [hanenc, run]
          # Settings stand in the pod's template, so a change rolls the pods. Kubernetes reads $$ as one $.
          env:
            {{- range $flag, $value := $flags }}
            {{- with include "hanenc.text" $value }}
            - name: HANENC_{{ $flag | upper | replace "-" "_" }}
              value: {{ replace "$" "$$" . | toJson }}
            {{- end }}
            {{- end }}
            {{- if and (hasKey $files "sasl-password-file") (not $sasl.username) }}
            - name: HANENC_SASL_USERNAME
              valueFrom:
                secretKeyRef: {name: {{ $sasl.secret | quote }}, key: {{ $sasl.usernameKey | quote }}}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ index .Values.settings "metrics-port" }}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- if or $files $spool .Values.volumeMounts }}
          volumeMounts:
            {{- if $spool }}
            - {name: hanenc-spool, mountPath: /var/spool/hanenc}
            {{- end }}
            {{- if $files }}
            - {name: secrets, mountPath: {{ $folder }}, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
      {{- if or $files $spool .Values.volumes }}
      volumes:
        {{- if $spool }}
        # The root is read-only. hanenc itself keeps this within max-spool-bytes.
        - {name: hanenc-spool, emptyDir: {}}
        {{- end }}
        {{- if $files }}
        # Only the keys that are needed, and without subPath, so that renewed ones arrive.
        - name: secrets
          projected:
            sources:
              {{- range $flag, $file := $files }}
              - secret:
                  name: {{ $file.secret | quote }}
                  items: [{key: {{ $file.key | quote }}, path: {{ $flag }}}]
              {{- end }}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
