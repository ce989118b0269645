# The chart reads this file too. It replaces each job="hanenc" with its release's selector, and a number followed by
# "# name" with prometheusRule.thresholds.name, if that is set.
groups:
  - name: hanenc-feeds
    interval: 30s
    rules:
      # Every feed counter's growth, with the counter's name in the label `of`.
      - record: instance_source:hanenc_feed:total
        expr: label_replace({__name__=~"hanenc_feed_.+_total",job="hanenc"}, "of", "$1", "__name__", "hanenc_feed_(.+)_total")
      - record: instance:hanenc_process:start
        expr: hanenc_process_start_time_seconds{job="hanenc"}
      # The processes that ran five minutes ago and were not being scraped.
      - record: instance:hanenc_process:unwatched
        expr: |
          last_over_time(hanenc_process_start_time_seconds{job="hanenc"}[5m]) < scalar(min_over_time(vector(time())[5m:10s]))
          unless last_over_time(instance:hanenc_process:start{job="hanenc"}[1m] offset 5m)

      # A series is born with counts in it, which increase() would miss, so a new one counts in full. But it is only
      # known to be new if its process is, or was being watched five minutes ago.
      - record: source_detail:hanenc_feed:increase5m
        expr: |
          sum by (namespace, job, source, of, kind, encoding, language, status) (
            instance_source:hanenc_feed:total{job="hanenc"}
              unless last_over_time(instance_source:hanenc_feed:total{job="hanenc"}[5m] offset 5m)
              unless on (namespace, job, instance) instance:hanenc_process:unwatched{job="hanenc"}
            or increase(instance_source:hanenc_feed:total{job="hanenc"}[5m])
          )
      - record: source:hanenc_feed:increase5m
        expr: sum by (namespace, job, source, of) (source_detail:hanenc_feed:increase5m{job="hanenc"})
      - record: source:hanenc_feed_documents:increase5m
        expr: sum without (of) (source:hanenc_feed:increase5m{job="hanenc",of="documents"})
      - record: source:hanenc_feed_texts:increase5m
        expr: sum without (of) (source:hanenc_feed:increase5m{job="hanenc",of="encodings"})
      - record: source:hanenc_feed_damage:increase5m
        expr: sum without (of) (source:hanenc_feed:increase5m{job="hanenc",of="damage"})

      # Five minutes with too few documents to judge are added up, apart from busy ones, which would drown them.
      - record: source_detail:hanenc_feed:slow5m
        expr: |
          source_detail:hanenc_feed:increase5m{job="hanenc",of=~"documents|unreadable|spoilt|languages"}
            and on (namespace, job, source) source:hanenc_feed_documents:increase5m{job="hanenc"} < 20 # habitDocuments
          or source:hanenc_feed:increase5m{job="hanenc",of=~"damage|encodings"}
            and on (namespace, job, source) source:hanenc_feed_texts:increase5m{job="hanenc"} < 20 # garbledDocuments

      # The damaged share. A slow feed is judged on an hour, and by the lower of that and its last twenty minutes, so
      # that it resolves soon. A burst stands for twenty minutes, so that it outlasts the alert's wait.
      - record: source:hanenc_feed_damage:ratio5m
        expr: |
          source:hanenc_feed_damage:increase5m{job="hanenc"} / (
            source:hanenc_feed_texts:increase5m{job="hanenc"} >= 20 # garbledDocuments
          )
      - record: source:hanenc_feed_damage:ratio1h
        expr: |
          sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of="damage"}[1h:5m]) / ignoring (of) (
            sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of="encodings"}[1h:5m]) >= 20 # garbledDocuments
          )
      - record: source:hanenc_feed_damage:slow
        expr: |
          sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of="damage"}[20m:5m]) / ignoring (of)
            clamp_min(sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of="encodings"}[20m:5m]), 1)
            < source:hanenc_feed_damage:ratio1h{job="hanenc"}
          or source:hanenc_feed_damage:ratio1h{job="hanenc"}
      - record: source:hanenc_feed_damage:ratio
        expr: |
          clamp_max(
            source:hanenc_feed_damage:ratio5m{job="hanenc"}
            or source:hanenc_feed_damage:slow{job="hanenc"} > last_over_time(source:hanenc_feed_damage:ratio5m{job="hanenc"}[20m])
            or last_over_time(source:hanenc_feed_damage:ratio5m{job="hanenc"}[20m])
            or source:hanenc_feed_damage:slow{job="hanenc"},
            1
          )
      # By damage, not by count: a stray byte on every page would outvote the pages that are ruined.
      - record: source_kind:hanenc_feed_damage:main
        expr: |
          topk by (namespace, job, source) (1,
            sum_over_time(source_detail:hanenc_feed:increase5m{job="hanenc",of="damage"}[20m]) > 0
          )
      - record: source:hanenc_feed_lost:ratio
        expr: |
          sum_over_time(source:hanenc_feed:increase5m{job="hanenc",of="lost"}[20m])
            / ignoring (of) (sum_over_time(source:hanenc_feed_damage:increase5m{job="hanenc"}[20m]) > 0)

      # A feed against its own past. `recent` is five minutes, or half an hour for a slow feed. In a lull, as at a
      # restart, it stays as it was.
      - record: source_detail:hanenc_feed:busy5m
        expr: |
          source_detail:hanenc_feed:increase5m{job="hanenc",of=~"documents|unreadable|spoilt|languages"}
            and on (namespace, job, source) source:hanenc_feed_documents:increase5m{job="hanenc"} >= 20 # habitDocuments
      - record: source_detail:hanenc_feed:recent
        expr: |
          source_detail:hanenc_feed:busy5m{job="hanenc"}
          or on (namespace, job, source)
            sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of!~"damage|encodings"}[30m:5m])
            and on (namespace, job, source)
            sum_over_time(source_detail:hanenc_feed:slow5m{job="hanenc",of="documents"}[30m:5m]) >= 20 # habitDocuments
          or on (namespace, job, source) last_over_time(source_detail:hanenc_feed:busy5m{job="hanenc"}[10m])
      - record: source:hanenc_feed:enough
        expr: |
          sum by (namespace, job, source, of) (
            source_detail:hanenc_feed:recent{job="hanenc",of=~"documents|languages"}
          ) >= 20 # habitDocuments
      # The quantiles keep a feed's past through a restart, after which a replica takes the fault for the habit.
      # A few documents differ from it by chance, so 1 / sqrt(n) is taken off.
      - record: source:hanenc_feed:rise
        expr: |
          sum by (namespace, job, source, of) (source_detail:hanenc_feed:recent{job="hanenc",of=~"unreadable|spoilt"})
            / ignoring (of) group_left () source:hanenc_feed:enough{job="hanenc",of="documents"}
          - min by (namespace, job, source, of) (quantile_over_time(0.1, hanenc_feed_usual_ratio{job="hanenc"}[6h:2m]))
          - ignoring (of) group_left () 1 / sqrt(source:hanenc_feed:enough{job="hanenc",of="documents"})
      - record: source_language:hanenc_feed_languages:ratio
        expr: |
          clamp_max(
            sum without (of) (source_detail:hanenc_feed:recent{job="hanenc",of="languages"})
              / ignoring (of, language) group_left () source:hanenc_feed:enough{job="hanenc",of="languages"},
            1
          )
      - record: source_language:hanenc_feed_languages:habit
        expr: |
          avg by (namespace, job, source, language) (
            label_replace(hanenc_feed_usual_ratio{job="hanenc",of!~"unreadable|spoilt"}, "language", "$1", "of", "(.+)")
          )
      # A habit that is older than Prometheus's memory may have been learnt during a fault.
      - record: source:hanenc_feed_languages:inherited
        expr: |
          count by (namespace, job, source) (
            hanenc_feed_usual_ratio{job="hanenc"} and on (namespace, job, instance) instance:hanenc_process:unwatched{job="hanenc"}
          )
          or last_over_time(source:hanenc_feed_languages:inherited{job="hanenc"}[5m])
            and on (namespace, job, source) hanenc_feed_usual_ratio{job="hanenc"}
      # A feed keeps its language until it has been out of it for six hours. It first gets the one that its replicas
      # name: if they differ, the one that it is in.
      - record: source_language:hanenc_feed_languages:confirmed
        expr: |
          (source_language:hanenc_feed_languages:habit{job="hanenc"} or source_language:hanenc_feed_languages:usual{job="hanenc"})
            and last_over_time(source_language:hanenc_feed_languages:confirmed{job="hanenc"}[6h])
            and source_language:hanenc_feed_languages:ratio{job="hanenc"} > 0.5
          or (
            source_language:hanenc_feed_languages:habit{job="hanenc"} and source_language:hanenc_feed_languages:ratio{job="hanenc"} > 0.5
            or on (namespace, job, source) topk by (namespace, job, source) (1, source_language:hanenc_feed_languages:habit{job="hanenc"})
              unless on (namespace, job, source) source:hanenc_feed_languages:inherited{job="hanenc"}
          )
            and on (namespace, job, source) source_language:hanenc_feed_languages:ratio{job="hanenc"}
            unless on (namespace, job, source) last_over_time(source_language:hanenc_feed_languages:confirmed{job="hanenc"}[6h])
      - record: source_language:hanenc_feed_languages:usual
        expr: last_over_time(source_language:hanenc_feed_languages:confirmed{job="hanenc"}[6h])

      # Steady is busy for nearly as long as the crawl has been, up to three hours, and not tailing off.
      - record: job:hanenc_feed_documents:max5m
        expr: max by (namespace, job) (source:hanenc_feed_documents:increase5m{job="hanenc"})
      - record: source:hanenc_feed_documents:steady
        expr: |
          source:hanenc_feed_documents:increase5m{job="hanenc",source!="(other)"}
            > 0.5 * avg_over_time(source:hanenc_feed_documents:increase5m{job="hanenc"}[30m])
          and count_over_time((
            source:hanenc_feed_documents:increase5m{job="hanenc"} >= 100 # busyDocuments
          )[3h:1m]) > ignoring (source) group_left () 0.8 * (count_over_time((
            job:hanenc_feed_documents:max5m{job="hanenc"} >= 100 # busyDocuments
          )[3h:1m]) >= 5)

      # Each feed that is in trouble now, with the figure that its alert gives.
      - record: source:hanenc_feed:trouble
        labels: {trouble: garbled}
        expr: |
          source:hanenc_feed_damage:ratio{job="hanenc"} > 0.1 # garbledShare
          or source:hanenc_feed_damage:ratio{job="hanenc"}
            and ignoring (of) source:hanenc_feed:rise{job="hanenc",of="spoilt"} > 0.25 # spoiltShift
      - record: source:hanenc_feed:trouble
        labels: {trouble: unreadable}
        expr: |
          clamp_max(
            sum by (namespace, job, source) (source_detail:hanenc_feed:recent{job="hanenc",of="unreadable"})
              / ignoring (of) source:hanenc_feed:enough{job="hanenc",of="documents"},
            1
          )
          and ignoring (of) source:hanenc_feed:rise{job="hanenc",of="unreadable"} > 0.4 # unreadableShift
      # A language that is no longer seen has a share of 0.
      - record: source:hanenc_feed:trouble
        labels: {trouble: in another language}
        expr: |
          max without (language) (
            source_language:hanenc_feed_languages:usual{job="hanenc"} - source_language:hanenc_feed_languages:ratio{job="hanenc"}
            or source_language:hanenc_feed_languages:usual{job="hanenc"}
          ) - ignoring (of) 1 / sqrt(source:hanenc_feed:enough{job="hanenc",of="languages"}) > 0.5 # languageShift
      # Once silent, a feed stays so until it sends again or six hours have passed, even if its series end.
      - record: source:hanenc_feed_documents:missing
        expr: |
          (
            source:hanenc_feed_documents:steady{job="hanenc"} offset 5m
              and source:hanenc_feed_documents:increase5m{job="hanenc"} == 0
            or max without (trouble) (last_over_time(source:hanenc_feed:trouble{job="hanenc",trouble="silent"}[15m]))
              and present_over_time(source:hanenc_feed_documents:steady{job="hanenc"}[6h])
          )
          unless source:hanenc_feed_documents:increase5m{job="hanenc"} > 0
      # The crawl goes on if it is still busy, or if most feeds do and are more than a trickle.
      - record: job:hanenc_feed_documents:increase5m
        expr: sum by (namespace, job) (source:hanenc_feed_documents:increase5m{job="hanenc"})
      - record: source:hanenc_feed:trouble
        labels: {trouble: silent}
        expr: |
          source:hanenc_feed_documents:missing{job="hanenc"} and on (namespace, job) (
            job:hanenc_feed_documents:increase5m{job="hanenc"} >= 100 # busyDocuments
            or job:hanenc_feed_documents:increase5m{job="hanenc"} >= 20 # habitDocuments
              and count by (namespace, job) (source:hanenc_feed_documents:increase5m{job="hanenc"} > 0)
                >= count by (namespace, job) (source:hanenc_feed_documents:missing{job="hanenc"})
          )

      - record: trouble:hanenc_feeds:many
        expr: count by (namespace, job, trouble) (source:hanenc_feed:trouble{job="hanenc"}) >= 20 # manyFeeds
      # When only a few feeds are left, it goes on until their own alerts have had their wait.
      - alert: HanencManyFeedsBroken
        expr: |
          trouble:hanenc_feeds:many{job="hanenc"}
          or last_over_time(trouble:hanenc_feeds:many{job="hanenc"}[6m])
            and on (namespace, job, trouble) source:hanenc_feed:trouble{job="hanenc"}
            and on (namespace, job, trouble) ALERTS{job="hanenc",alertname="HanencManyFeedsBroken",alertstate="firing"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} feeds are {{ $labels.trouble }} at once, so look at the crawler"
          description: >-
            {{ if eq $labels.trouble "garbled" }}
            {{- range query `topk(1, count by (kind) (source_kind:hanenc_feed_damage:main{job="hanenc"}
              and on (source) source:hanenc_feed:trouble{job="hanenc",trouble="garbled"}))` -}}
            Most have the kind {{ .Labels.kind }}.
            {{ end }}
            {{- range query `avg(source:hanenc_feed_lost:ratio{job="hanenc"}
              and on (source) source:hanenc_feed:trouble{job="hanenc",trouble="garbled"})` -}}
            {{ printf "%.2f" .Value | humanizePercentage }} of the damage can't be repaired.
            {{ end }}
            {{- end -}}
            Among them:
            {{- range printf `sort_desc(topk(3, source:hanenc_feed:trouble{job="hanenc",trouble=%q}))` $labels.trouble | query }}
            {{ .Labels.source }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencmanyfeedsbroken
      # That alert holds the feeds' own back. While it is pending, which it may be again and again, it only delays new ones.
      - record: source:hanenc_feed:own_trouble
        expr: |
          source:hanenc_feed:trouble{job="hanenc"}
          unless on (namespace, job, trouble) (
            ALERTS{job="hanenc",alertname="HanencManyFeedsBroken",alertstate="firing"}
            and on (namespace, job, trouble) trouble:hanenc_feeds:many{job="hanenc"}
          )
          unless (
            source:hanenc_feed:trouble{job="hanenc"} unless source:hanenc_feed:trouble{job="hanenc"} offset 5m
            and on (namespace, job, trouble) ALERTS{job="hanenc",alertname="HanencManyFeedsBroken",alertstate="pending"}
          )

      # The kind and the example are annotations: as labels, each change of theirs would start the alert anew.
      # The example is the busiest series that still exists: one that moves to another partition leaves a stale one.
      # %+q quotes a feed's name, which is untrusted, as a PromQL string; in ASCII, since PromQL refuses a bare U+FFFD.
      - alert: HanencFeedGarbled
        expr: max without (trouble) (source:hanenc_feed:own_trouble{job="hanenc",trouble="garbled"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.source }} is {{ if lt $value 0.005 }}under 1%{{ else }}{{ printf "%.2f" $value | humanizePercentage }}{{ end }} garbled
            {{- range printf `source_kind:hanenc_feed_damage:main{job="hanenc",source=%+q}` $labels.source | query }}:
            {{ .Labels.kind | reReplaceAll "-as-" " read as " | reReplaceAll "utf8" "UTF-8" | reReplaceAll "gbk" "GBK"
              | reReplaceAll "big5" "Big5" | reReplaceAll "sjis" "SJIS" | reReplaceAll "latin1" "Latin-1"
              | reReplaceAll "euckr" "EUC-KR" | reReplaceAll "eucjp" "EUC-JP" | reReplaceAll "cp125" "CP125"
              | reReplaceAll "utf16" "UTF-16" | reReplaceAll "codepage" "a regional code page" }}
            {{- end }}
          description: >-
            {{ range printf `source:hanenc_feed_lost:ratio{job="hanenc",source=%+q}` $labels.source | query }}
            {{- if lt .Value 0.02 }}The damage can be repaired.
            {{- else if gt .Value 0.9 }}The damage can't be repaired: fetch the documents again.
            {{- else }}The damage can be repaired in part: {{ printf "%.2f" .Value | humanizePercentage }} of it is lost.
            {{- end }}
            {{- end }}
            {{- range printf `hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q}
              and topk(1, changes(hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q}[5m])
                and hanenc_feed_example_offset{job="hanenc",problem="garbled",source=%+[1]q})`
              $labels.source | query }}
            See an example: hanenc explain --id {{ .Labels.topic }}:{{ .Labels.partition }}:{{ printf "%.0f" .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencfeedgarbled

      - alert: HanencFeedUnreadable
        expr: max without (trouble) (source:hanenc_feed:own_trouble{job="hanenc",trouble="unreadable"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.source }} has no text in {{ printf "%.2f" $value | humanizePercentage }} of its documents
            {{- range printf `topk(1, source_detail:hanenc_feed:recent{job="hanenc",of="unreadable",source=%+q})`
              $labels.source | query }}: they are {{ .Labels.status }}
            {{- end }}
          description: >-
            That can't be repaired here: mend the crawler, and fetch the documents again.
            {{- range printf `hanenc_feed_example_offset{job="hanenc",problem="unreadable",source=%+[1]q}
              and topk(1, changes(hanenc_feed_example_offset{job="hanenc",problem="unreadable",source=%+[1]q}[5m])
                and hanenc_feed_example_offset{job="hanenc",problem="unreadable",source=%+[1]q})`
              $labels.source | query }}
            See an example: hanenc explain --id {{ .Labels.topic }}:{{ .Labels.partition }}:{{ printf "%.0f" .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#hanencfeedunreadable

      - alert: HanencFeedLanguageChanged
        expr: max without (trouble) (source:hanenc_feed:own_trouble{job="hanenc",trouble="in another language"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.source }} has changed its language
            {{- range printf `topk(1, source_language:hanenc_feed_languages:ratio{job="hanenc",source=%+q})`
              $labels.source | query }}: {{ printf "%.2f" .Value | humanizePercentage }} of its documents are now {{
              .Labels.language | reReplaceAll "other" "not Chinese, Japanese or Korean" }}
            {{- end }}
          description: It may be serving an error or a login page. That can't be repaired, so look with hanenc verdicts --source.
          runbook_url: docs/runbook.md#hanencfeedlanguagechanged

      - alert: HanencFeedSilent
        expr: max without (trouble) (source:hanenc_feed:own_trouble{job="hanenc",trouble="silent"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.source }} has sent nothing for over ten minutes, while other feeds go on
          description: It had been busy and steady until then. Look at its crawler.
          runbook_url: docs/runbook.md#hanencfeedsilent

      - alert: HanencFeedMislabelled
        expr: |
          sum_over_time(source:hanenc_feed:increase5m{job="hanenc",of="mislabelled",source!="(other)"}[1h:5m])
          / ignoring (of) (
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
          sum without (of) (
            sum_over_time(source_detail:hanenc_feed:increase5m{job="hanenc",of="encodings",source!="(other)"}[15m:5m])
          ) / ignoring (encoding) group_left () (
            sum_over_time(source:hanenc_feed_texts:increase5m{job="hanenc"}[15m:5m]) >= 50 # encodingDocuments
          )

      # An encoding that the feed did not use before had a share of 0. Garbling often changes it too, and says more.
      - alert: HanencFeedEncodingChanged
        expr: |
          (
            source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}
              - avg_over_time(source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}[30m] offset 30m)
            or source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}
              and ignoring (encoding)
              present_over_time(source_encoding:hanenc_feed_encodings:ratio15m{job="hanenc"}[30m] offset 30m)
          ) > 0.4 # encodingShift
          unless on (namespace, job, source) present_over_time(source:hanenc_feed:trouble{job="hanenc"}[15m])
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

      # A process counts what was lost while none ran before its first scrape, so a new series counts in full,
      # unless its process says that the loss is older than an hour.
      - alert: HanencRecordsLost
        expr: |
          sum by (namespace, job, topic) (
            max_over_time(hanenc_lost_records_total{job="hanenc"}[1h])
              unless last_over_time(hanenc_lost_records_total{job="hanenc"}[1h] offset 1h)
              unless max_over_time(hanenc_loss_timestamp_seconds{job="hanenc"}[1h]) < scalar(min_over_time(vector(time())[1h:1m]))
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
