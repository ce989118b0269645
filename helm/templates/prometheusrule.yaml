{{- if .Values.prometheusRule.enabled }}
{{- $values := .Values.prometheusRule }}
{{- /* The operator names a ServiceMonitor's job after the Service. */}}
{{- $selector := $values.selector | default (printf "namespace=%q,job=%q" .Release.Namespace (include "hanenc.fullname" .)) }}
{{- $text := .Files.Get "files/rules.yml" | replace `job="hanenc"` $selector }}
{{- range $name, $number := $values.thresholds }}
{{- $text = regexReplaceAllLiteral (printf `[0-9.]+ # %s\b` $name) $text (printf "%s # %s" (include "hanenc.text" $number) $name) }}
{{- end }}
{{- $file := fromYaml $text }}
{{- range $group := required "files/rules.yml must link to deploy/prometheus/rules.yml" $file.groups }}
{{- $kept := list }}
{{- range $rule := $group.rules }}
{{- $changes := get $values.alerts ($rule.alert | default "") | default dict }}
{{- if dig "enabled" true $changes }}
{{- if and (eq $.Values.settings.depth "encoding") (has $rule.alert (list "HanencFeedGarbled" "HanencFeedMislabelled")) }}
{{- fail (printf "%s could never fire, since settings.depth=encoding looks for neither garbling nor false labels: use settings.depth=full, or set prometheusRule.alerts.%s.enabled=false" $rule.alert $rule.alert) }}
{{- end }}
{{- with $rule.annotations }}
{{- $_ := set . "runbook_url" (replace "docs/runbook.md" $values.runbookUrl .runbook_url) }}
{{- end }}
{{- $kept = append $kept (mergeOverwrite $rule (omit $changes "enabled")) }}
{{- end }}
{{- end }}
{{- $_ := set $group "rules" $kept }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "hanenc.labelledMetadata" (list . $values.labels) | nindent 2 }}
spec:
  {{- toYaml $file | nindent 2 }}
{{- end }}
