# The chart reads this file too. It replaces each job="hanenc" with its release's selector, and a number followed by
# "# name" with prometheusRule.thresholds.name, if that is set.
groups:
  - name: hanenc-feeds
    interval: 30s
    rules:
      # A feed's series are born with counts in them, which increase() would miss, so a new series counts in full.
      # Longer windows are sums of these five-minute steps.
      - record: source_encoding:hanenc_feed_encodings:increase5m
        expr: |
          sum by (namespace, job, source, encoding) (
            hanenc_feed_encodings_total{job="hanenc"}
              unless last_over_time(hanenc_feed_encodings_total{job="hanenc"}[5m] offset 5m)
            or increase(hanenc_feed_encodings_total{job="hanenc"}[5m])
          )
      - record: source_kind:hanenc_feed_damage:increase5m
        expr: |
          sum by (namespace, job, source, kind) (
            hanenc_feed_damage_total{job="hanenc"}
              unless last_over_time(hanenc_feed_damage_total{job="hanenc"}[5m] offset 5m)
            or increase(hanenc_feed_damage_total{job="hanenc"}[5m])
          )
      - record: source:hanenc_feed_damage:increase5m
        expr: sum without (kind) (source_kind:hanenc_feed_damage:increase5m{job="hanenc"})
      - record: source:hanenc_feed_mislabelled:increase5m
        expr: |
          sum by (namespace, job, source) (
            hanenc_feed_mislabelled_total{job="hanenc"}
              unless last_over_time(hanenc_feed_mislabelled_total{job="hanenc"}[5m] offset 5m)
            or increase(hanenc_feed_mislabelled_total{job="hanenc"}[5m])
          )
      - record: source:hanenc_feed_texts:increase5m
        expr: sum without (encoding) (source_encoding:hanenc_feed_encodings:increase5m{job="hanenc"})

      # By damage, not by count: a stray byte on every page would outvote the pages that are ruined.
      - record: source_kind:hanenc_feed_damage:main
        expr: |
          topk by (namespace, job, source) (1,
            sum_over_time(source_kind:hanenc_feed_damage:increase5m{job="hanenc"}[20m]) > 0
          )

      # A busy feed is judged on five minutes. One with too few documents for that is judged on an hour, and by the
      # lower of that and its last twenty minutes, so that a feed that was mended and fell quiet does not page again.
      - record: source:hanenc_feed_damage:ratio1h
        expr: |
          sum_over_time(source:hanenc_feed_damage:increase5m{job="hanenc"}[1h:5m]) / (
            sum_over_time(source:hanenc_feed_texts:increase5m{job="hanenc"}[1h:5m]) >= 20 # garbledDocuments
          )
      - record: source:hanenc_feed_damage:ratio
        expr: |
          clamp_max(
            source:hanenc_feed_damage:increase5m{job="hanenc"} / (
              source:hanenc_feed_texts:increase5m{job="hanenc"} >= 20 # garbledDocuments
            )
            or sum_over_time(source:hanenc_feed_damage:increase5m{job="hanenc"}[20m:5m])
              / clamp_min(sum_over_time(source:hanenc_feed_texts:increase5m{job="hanenc"}[20m:5m]), 1)
              < source:hanenc_feed_damage:ratio1h{job="hanenc"}
            or source:hanenc_feed_damage:ratio1h{job="hanenc"},
            1
          )

      # The kind and the example are annotations: as labels, each change of theirs would start the alert anew.
      # The example is the busiest series that still exists: one that moves to another partition leaves a stale one.
      # %+q quotes a feed's name, which is untrusted, as a PromQL string; in ASCII, since PromQL refuses a bare U+FFFD.
      - alert: HanencFeedGarbled
        expr: |
          source:hanenc_feed_damage:ratio{job="hanenc"} > 0.1 # garbledShare
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.source }} is {{ printf "%.2f" $value | humanizePercentage }} garbled
            {{- range printf `source_kind:hanenc_feed_damage:main{job="hanenc",source=%+q}` $labels.source | query }}:
            {{ .Labels.kind | reReplaceAll "-as-" " read as " | reReplaceAll "utf8" "UTF-8" | reReplaceAll "gbk" "GBK"
              | reReplaceAll "big5" "Big5" | reReplaceAll "sjis" "SJIS" | reReplaceAll "latin1" "Latin-1"
              | reReplaceAll "euckr" "EUC-KR" | reReplaceAll "eucjp" "EUC-JP" | reReplaceAll "cp125" "CP125"
              | reReplaceAll "utf16" "UTF-16" | reReplaceAll "codepage" "a regional code page" }}
            {{- end }}
          description: >-
            {{ range printf `hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q}
              and topk(1, changes(hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q}[5m])
                and hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q})`
              $labels.source | query -}}
            See an example: hanenc explain --id {{ .Labels.topic }}:{{ .Labels.partition }}:{{ printf "%.0f" .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencfeedgarbled

      - alert: HanencFeedMislabelled
        expr: |
          sum_over_time(source:hanenc_feed_mislabelled:increase5m{job="hanenc",source!="(other)"}[1h:5m]) / (
            sum_over_time(source:hanenc_feed_texts:increase5m{job="hanenc"}[1h:5m]) >= 50 # mislabelledDocuments
          ) > 0.25 # mislabelledShare
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.source }} has a false charset label on
            {{ printf "%.2f" $value | humanizePercentage }} of its documents
          description: >-
            {{ range printf `hanenc_feed_example_offset{job="hanenc",problem="mislabelled",source=%+[1]q}
              and topk(1, changes(hanenc_feed_example_offset{job="hanenc",problem="mislabelled",source=%+[1]q}[5m])
                and hanenc_feed_example_offset{job="hanenc",problem="mislabelled",source=%+[1]q})`
              $labels.source | query -}}
            See an example: hanenc explain --id {{ .Labels.topic }}:{{ .Labels.partition }}:{{ printf "%.0f" .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencfeedmislabelled

      - record: source_encoding:hanenc_feed_encodings:ratio15m
        expr: |
          sum_over_time(source_encoding:hanenc_feed_encodings:increase5m{job="hanenc",source!="(other)"}[15m:5m])
          / ignoring (encoding) group_left () (
            sum_over_time(source:hanenc_feed_texts:increase5m{job="hanenc"}[15m:5m]) >= 50 # encodingDocuments
          )

      # An encoding that the feed did not use before had a share of 0.
      - alert: HanencFeedEncodingChanged
        expr: |
          (
            source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}
              - avg_over_time(source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}[30m] offset 30m)
            or source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}
              and ignoring (encoding)
              present_over_time(source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}[30m] offset 30m)
          ) > 0.4 # encodingShift
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.source }} has moved {{ printf "%.2f" $value | humanizePercentage }} of its documents
            to {{ $labels.encoding }}
          runbook_url: docs/runbook.md#hanencfeedencodingchanged

  - name: hanenc-consumer
    interval: 30s
    rules:
      # In a stream of WARC records, not_a_document is routine.
      - alert: HanencRejections
        expr: |
          (
            sum by (namespace, job, reason) (
              increase(hanenc_rejections_total{job="hanenc",reason!="not_a_document"}[10m])
            ) >= 10 # rejectedDocuments
          ) / ignoring (reason) group_left ()
          sum by (namespace, job) (increase(hanenc_documents_total{job="hanenc"}[10m])) > 0.01 # rejectedShare
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: hanenc rejects {{ humanizePercentage $value }} of documents as {{ $labels.reason }}
          description: >-
            {{ range printf `hanenc_rejection_example_offset{job="hanenc",reason=%+[1]q}
              and topk(1, changes(hanenc_rejection_example_offset{job="hanenc",reason=%+[1]q}[5m])
                and hanenc_rejection_example_offset{job="hanenc",reason=%+[1]q})`
              $labels.reason | query -}}
            See an example: hanenc explain --id {{ .Labels.topic }}:{{ .Labels.partition }}:{{ printf "%.0f" .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencrejections

      # Around a rebalance, two replicas may report one partition.
      - record: job:hanenc_lag_records:sum
        expr: sum by (namespace, job) (max by (namespace, job, topic, partition) (hanenc_lag_records{job="hanenc"}))

      # The wait is longer than the slope's window, so a bulk load that is being worked off stays quiet.
      - alert: HanencLagGrowing
        expr: |
          last_over_time(job:hanenc_lag_records:sum{job="hanenc"}[2m]) > 10000 # lagRecords
          and deriv(job:hanenc_lag_records:sum{job="hanenc"}[10m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: hanenc is {{ humanize $value }} records behind, and falling further
          runbook_url: docs/runbook.md#hanenclaggrowing

      - alert: HanencStalled
        expr: |
          count by (namespace, job, topic) (
            max by (namespace, job, topic, partition) (min_over_time(hanenc_lag_records{job="hanenc"}[5m])) > 0
            unless max by (namespace, job, topic, partition) (changes(hanenc_position_offset{job="hanenc"}[5m])) > 0
          )
        for: 6m
        labels:
          severity: critical
        annotations:
          summary: hanenc has stopped on {{ $value }} of the partitions of {{ $labels.topic }}, where records wait
          runbook_url: docs/runbook.md#hanencstalled

      # Without Kafka the lag stays as last seen, so the alert above would miss an outage that began at no lag.
      - alert: HanencKafkaFailing
        expr: sum by (namespace, job, kind) (increase(hanenc_errors_total{job="hanenc"}[3m])) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: hanenc's calls to Kafka keep failing ({{ $labels.kind }})
          runbook_url: docs/runbook.md#hanenckafkafailing

      - alert: HanencAbsent
        expr: |
          sum by (namespace, job) (hanenc_assigned_partitions{job="hanenc"}) == 0
          or absent(hanenc_assigned_partitions{job="hanenc"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No hanenc process is reading documents
          runbook_url: docs/runbook.md#hanencabsent

      # A process counts what was lost while none ran before its first scrape, so a new series counts in full.
      - alert: HanencRecordsLost
        expr: |
          sum by (namespace, job, topic) (
            max_over_time(hanenc_lost_records_total{job="hanenc"}[1h])
              unless last_over_time(hanenc_lost_records_total{job="hanenc"}[1h] offset 1h)
            or increase(hanenc_lost_records_total{job="hanenc"}[1h])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: Kafka deleted about {{ printf "%.0f" $value }} records of {{ $labels.topic }} before hanenc read them
          runbook_url: docs/runbook.md#hanencrecordslost

      - alert: HanencPartitionReset
        expr: |
          time() - max by (namespace, job, topic, reason) (
            max_over_time(hanenc_reset_timestamp_seconds{job="hanenc"}[1h])
          ) < 3600
        labels:
          severity: warning
        annotations:
          summary: hanenc could not go on from where it was in {{ $labels.topic }} ({{ $labels.reason }})
          runbook_url: docs/runbook.md#hanencpartitionreset
