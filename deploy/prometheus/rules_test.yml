# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a feed on two replicas turns 40% garbled at 30m, on top of a stray byte in every page, and is mended at 50m
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",instance="a",source="news.example.cn",encoding="UTF-8"}
        values: 0+50x80
      - series: hanenc_feed_encodings_total{job="hanenc",instance="b",source="news.example.cn",encoding="UTF-8"}
        values: 0+50x80
      - series: hanenc_feed_damage_total{job="hanenc",instance="b",source="news.example.cn",kind="undecodable"}
        values: 0+0.05x80
      - series: hanenc_feed_damage_total{job="hanenc",instance="a",source="news.example.cn",kind="utf8-as-gbk"}
        values: _x31 20+20x19 400x29
      - series: hanenc_feed_damage_total{job="hanenc",instance="b",source="news.example.cn",kind="utf8-as-gbk"}
        values: _x31 20+20x19 400x29
      - series: hanenc_feed_example_offset{job="hanenc",source="news.example.cn",problem="garbled",topic="documents",partition="0"}
        values: 7x80
      - series: hanenc_feed_example_offset{job="hanenc",source="news.example.cn",problem="garbled",topic="documents",partition="3"}
        values: _x36 12000036+1x44
      - series: hanenc_feed_example_offset{job="hanenc",source="news.example.cn",problem="garbled",topic="documents",partition="2"}
        values: 500+1x35 stale
    alert_rule_test:
      - {eval_time: 36m, alertname: HanencFeedGarbled}
      - eval_time: 37m
        alertname: HanencFeedGarbled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: news.example.cn}
            exp_annotations:
              summary: "news.example.cn is 40% garbled: UTF-8 read as GBK"
              description: "See an example: hanenc explain --id documents:3:12000037"
              runbook_url: docs/runbook.md#hanencfeedgarbled
      - {eval_time: 55m, alertname: HanencFeedGarbled}

  - name: stray bytes, too few documents, and a feed that was mended before it fell quiet page nobody
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="footer",encoding="UTF-8"}
        values: 0+100x90
      - series: hanenc_feed_damage_total{job="hanenc",source="footer",kind="undecodable"}
        values: 0+0.1x90
      - series: hanenc_feed_encodings_total{job="hanenc",source="tiny",encoding="UTF-8"}
        values: 0+0.25x90
      - series: hanenc_feed_damage_total{job="hanenc",source="tiny",kind="filler"}
        values: 0+0.25x90
      - series: hanenc_feed_encodings_total{job="hanenc",source="mended",encoding="UTF-8"}
        values: 0+100x30 3000x59
      - series: hanenc_feed_damage_total{job="hanenc",source="mended",kind="filler"}
        values: 0+100x10 1000x79
    promql_expr_test:
      - expr: count by (source) (count_over_time(ALERTS{alertname="HanencFeedGarbled"}[70m]))
        eval_time: 90m
        exp_samples: []

  - name: a slow feed fires once it has sent enough
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="slow",encoding="Big5"}
        values: 0+1x40
      - series: hanenc_feed_damage_total{job="hanenc",source="slow",kind="mixed-encoding"}
        values: 0+0.5x40
    alert_rule_test:
      - {eval_time: 24m, alertname: HanencFeedGarbled}
      - eval_time: 25m
        alertname: HanencFeedGarbled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: slow}
            exp_annotations:
              summary: "slow is 50% garbled: mixed-encoding"
              description: ""
              runbook_url: docs/runbook.md#hanencfeedgarbled

  - name: a burst that is over before its series' first scrape, under a name that looks like a query
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="a\"}\\\ufffd",encoding="UTF-8"}
        values: _x11 100x60
      - series: hanenc_feed_damage_total{job="hanenc",source="a\"}\\\ufffd",kind="gbk-as-latin1"}
        values: _x11 29x60
    alert_rule_test:
      - {eval_time: 15m, alertname: HanencFeedGarbled}
      - eval_time: 16m
        alertname: HanencFeedGarbled
        exp_alerts: &burst
          - exp_labels: {job: hanenc, severity: critical, source: "a\"}\\\ufffd"}
            exp_annotations:
              summary: "a\"}\\\ufffd is 29% garbled: GBK read as Latin-1"
              description: ""
              runbook_url: docs/runbook.md#hanencfeedgarbled
      - {eval_time: 34m, alertname: HanencFeedGarbled, exp_alerts: *burst}
      - {eval_time: 40m, alertname: HanencFeedGarbled}

  - name: false labels
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="liar",encoding="gb18030"}
        values: 0+20x30
      - series: hanenc_feed_mislabelled_total{job="hanenc",source="liar"}
        values: 0+15x30
      - series: hanenc_feed_example_offset{job="hanenc",source="liar",problem="mislabelled",topic="documents",partition="1"}
        values: 9x30
      - series: hanenc_feed_encodings_total{job="hanenc",source="careless",encoding="gb18030"}
        values: 0+20x30
      - series: hanenc_feed_mislabelled_total{job="hanenc",source="careless"}
        values: 0+2x30
    alert_rule_test:
      - {eval_time: 19m, alertname: HanencFeedMislabelled}
      - eval_time: 20m
        alertname: HanencFeedMislabelled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: info, source: liar}
            exp_annotations:
              summary: liar has a false charset label on 75% of its documents
              description: "See an example: hanenc explain --id documents:1:9"
              runbook_url: docs/runbook.md#hanencfeedmislabelled

  - name: one feed moves to another encoding at 60m, while one stays mixed and one is new
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="mover",encoding="gb18030"}
        values: 0+20x60 1200x79
      - series: hanenc_feed_encodings_total{job="hanenc",source="mover",encoding="UTF-8"}
        values: _x61 20+20x79
      - series: hanenc_feed_encodings_total{job="hanenc",source="mixed",encoding="gb18030"}
        values: 0+20x140
      - series: hanenc_feed_encodings_total{job="hanenc",source="mixed",encoding="Big5"}
        values: 0+20x140
      - series: hanenc_feed_encodings_total{job="hanenc",source="new",encoding="UTF-8"}
        values: _x61 20+20x79
    alert_rule_test:
      - {eval_time: 79m, alertname: HanencFeedEncodingChanged}
      - eval_time: 80m
        alertname: HanencFeedEncodingChanged
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning, source: mover, encoding: UTF-8}
            exp_annotations:
              summary: mover has moved 100% of its documents to UTF-8
              runbook_url: docs/runbook.md#hanencfeedencodingchanged
      - {eval_time: 140m, alertname: HanencFeedEncodingChanged}

  - name: rejections from 20m, beside rare and routine ones
    interval: 1m
    input_series:
      - series: hanenc_documents_total{job="hanenc"}
        values: 0+1000x40
      - series: hanenc_rejections_total{job="hanenc",reason="bad_envelope"}
        values: 0x20 200+200x19
      - series: hanenc_rejections_total{job="hanenc",reason="null_value"}
        values: 0+2x40
      - series: hanenc_rejections_total{job="hanenc",reason="not_a_document"}
        values: 0+500x40
      - series: hanenc_rejection_example_offset{job="hanenc",reason="bad_envelope",topic="documents",partition="2"}
        values: 88x40
    alert_rule_test:
      - {eval_time: 25m, alertname: HanencRejections}
      - eval_time: 31m
        alertname: HanencRejections
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning, reason: bad_envelope}
            exp_annotations:
              summary: hanenc rejects 20% of documents as bad_envelope
              description: "See an example: hanenc explain --id documents:2:88"
              runbook_url: docs/runbook.md#hanencrejections

  - name: a bulk load at 10m is worked off, and from 60m the lag grows
    interval: 1m
    input_series:
      - series: hanenc_lag_records{job="hanenc",topic="documents",partition="0"}
        values: 0x9 400000-10000x40 0x9 20000+20000x20
    alert_rule_test:
      - {eval_time: 26m, alertname: HanencLagGrowing}
      - {eval_time: 75m, alertname: HanencLagGrowing}
      - eval_time: 76m
        alertname: HanencLagGrowing
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning}
            exp_annotations:
              summary: hanenc is 320k records behind, and falling further
              runbook_url: docs/runbook.md#hanenclaggrowing

  - name: one partition stops at 10m, while one is idle and one is behind but moving
    interval: 1m
    input_series:
      - series: hanenc_lag_records{job="hanenc",topic="documents",partition="0"}
        values: 0x10 5+5x20
      - series: hanenc_position_offset{job="hanenc",topic="documents",partition="0"}
        values: 0+5x10 50x20
      - series: hanenc_lag_records{job="hanenc",topic="documents",partition="1"}
        values: 0x30
      - series: hanenc_position_offset{job="hanenc",topic="documents",partition="1"}
        values: 7x30
      - series: hanenc_lag_records{job="hanenc",topic="documents",partition="2"}
        values: 900x30
      - series: hanenc_position_offset{job="hanenc",topic="documents",partition="2"}
        values: 0+5x30
    alert_rule_test:
      - {eval_time: 20m, alertname: HanencStalled}
      - eval_time: 22m
        alertname: HanencStalled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, topic: documents}
            exp_annotations:
              summary: hanenc has stopped on 1 of the partitions of documents, where records wait
              runbook_url: docs/runbook.md#hanencstalled

  - name: a broker's restart at 5m, and an outage from 30m
    interval: 1m
    input_series:
      - series: hanenc_errors_total{job="hanenc",kind="broker"}
        values: 0x5 10 20x23 30+10x20
    alert_rule_test:
      - {eval_time: 16m, alertname: HanencKafkaFailing}
      - {eval_time: 40m, alertname: HanencKafkaFailing}
      - eval_time: 41m
        alertname: HanencKafkaFailing
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, kind: broker}
            exp_annotations:
              summary: hanenc's calls to Kafka keep failing (broker)
              runbook_url: docs/runbook.md#hanenckafkafailing

  - name: beside a spare replica, the working one loses its partitions at 10m, and both are gone at 20m
    interval: 1m
    input_series:
      - series: hanenc_assigned_partitions{job="hanenc",instance="a"}
        values: 4x9 0x9 stale
      - series: hanenc_assigned_partitions{job="hanenc",instance="b"}
        values: 0x19 stale
    alert_rule_test:
      - {eval_time: 14m, alertname: HanencAbsent}
      - eval_time: 15m
        alertname: HanencAbsent
        exp_alerts: &absent
          - exp_labels: {job: hanenc, severity: critical}
            exp_annotations:
              summary: No hanenc process is reading documents
              runbook_url: docs/runbook.md#hanencabsent
      - {eval_time: 22m, alertname: HanencAbsent, exp_alerts: *absent}

  - name: a process that starts at 10m finds records gone, and loses more at 100m
    interval: 1m
    input_series:
      - series: hanenc_lost_records_total{job="hanenc",instance="a",topic="documents"}
        values: 0x5 stale
      - series: hanenc_lost_records_total{job="hanenc",instance="b",topic="documents"}
        values: _x10 500x89 520x10
    alert_rule_test:
      - {eval_time: 9m, alertname: HanencRecordsLost}
      - eval_time: 10m
        alertname: HanencRecordsLost
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, topic: documents}
            exp_annotations:
              summary: Kafka deleted about 500 records of documents before hanenc read them
              runbook_url: docs/runbook.md#hanencrecordslost
      - {eval_time: 99m, alertname: HanencRecordsLost}
      - eval_time: 100m
        alertname: HanencRecordsLost
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, topic: documents}
            exp_annotations:
              summary: Kafka deleted about 20 records of documents before hanenc read them
              runbook_url: docs/runbook.md#hanencrecordslost

  - name: a log is cut at 10m, and the process that saw it is gone by 20m
    interval: 1m
    input_series:
      - series: hanenc_reset_timestamp_seconds{job="hanenc",instance="a",topic="documents",reason="truncated"}
        values: _x10 600x9 stale
    alert_rule_test:
      - {eval_time: 9m, alertname: HanencPartitionReset}
      - eval_time: 10m
        alertname: HanencPartitionReset
        exp_alerts: &reset
          - exp_labels: {job: hanenc, severity: warning, topic: documents, reason: truncated}
            exp_annotations:
              summary: hanenc could not go on from where it was in documents (truncated)
              runbook_url: docs/runbook.md#hanencpartitionreset
      - {eval_time: 69m, alertname: HanencPartitionReset, exp_alerts: *reset}
      - {eval_time: 70m, alertname: HanencPartitionReset}
