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
      - series: hanenc_feed_lost_total{job="hanenc",instance="a",source="news.example.cn"}
        values: _x31 5+5x19 100x29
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
              description: "The damage can be repaired in part: 12% of it is lost.\nSee an example: hanenc explain --id documents:3:12000037"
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

  - name: every title is garbled from 30m, beside a feed whose footer always was
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="titles"}
        values: 0+100x60
      - series: hanenc_feed_encodings_total{job="hanenc",source="titles",encoding="UTF-8"}
        values: 0+100x60
      - series: hanenc_feed_spoilt_total{job="hanenc",source="titles"}
        values: _x31 100+100x29
      - series: hanenc_feed_damage_total{job="hanenc",source="titles",kind="utf8-as-latin1"}
        values: _x31 2.6+2.6x29
      - series: hanenc_feed_lost_total{job="hanenc",source="titles"}
        values: 0x60
      - series: hanenc_feed_usual_ratio{job="hanenc",source="titles",of="spoilt"}
        values: 0x60
      - series: hanenc_feed_documents_total{job="hanenc",source="footer"}
        values: 0+100x60
      - series: hanenc_feed_encodings_total{job="hanenc",source="footer",encoding="UTF-8"}
        values: 0+100x60
      - series: hanenc_feed_spoilt_total{job="hanenc",source="footer"}
        values: 0+100x60
      - series: hanenc_feed_damage_total{job="hanenc",source="footer",kind="utf8-as-latin1"}
        values: 0+2.6x60
      - series: hanenc_feed_lost_total{job="hanenc",source="footer"}
        values: 0x60
      - series: hanenc_feed_usual_ratio{job="hanenc",source="footer",of="spoilt"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 36m, alertname: HanencFeedGarbled}
      - eval_time: 38m
        alertname: HanencFeedGarbled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: titles}
            exp_annotations:
              summary: "titles is 3% garbled: UTF-8 read as Latin-1"
              description: "The damage can be repaired."
              runbook_url: docs/runbook.md#hanencfeedgarbled

  - name: bodies are empty from 30m, and a replica that starts at 40m takes that for usual; an image feed is as ever
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="shop"}
        values: 0+100x90
      - series: hanenc_feed_unreadable_total{job="hanenc",source="shop",status="empty"}
        values: _x31 100+100x39 4000x20
      - series: hanenc_feed_usual_ratio{job="hanenc",source="shop",of="unreadable"}
        values: 0x39 1x50
      - series: hanenc_feed_example_offset{job="hanenc",source="shop",problem="unreadable",topic="documents",partition="1"}
        values: 9x90
      - series: hanenc_feed_documents_total{job="hanenc",source="images"}
        values: 0+100x90
      - series: hanenc_feed_unreadable_total{job="hanenc",source="images",status="binary"}
        values: 0+100x90
      - series: hanenc_feed_usual_ratio{job="hanenc",source="images",of="unreadable"}
        values: 1x90
    alert_rule_test:
      - {eval_time: 37m, alertname: HanencFeedUnreadable}
      - eval_time: 39m
        alertname: HanencFeedUnreadable
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: shop}
            exp_annotations:
              summary: "shop has no text in 100% of its documents: they are empty"
              description: "That can't be repaired here: mend the crawler, and fetch the documents again.\nSee an example: hanenc explain --id documents:1:9"
              runbook_url: docs/runbook.md#hanencfeedunreadable
      - eval_time: 70m
        alertname: HanencFeedUnreadable
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: shop}
            exp_annotations:
              summary: "shop has no text in 100% of its documents: they are empty"
              description: "That can't be repaired here: mend the crawler, and fetch the documents again.\nSee an example: hanenc explain --id documents:1:9"
              runbook_url: docs/runbook.md#hanencfeedunreadable
      - {eval_time: 75m, alertname: HanencFeedUnreadable}

  - name: a slow feed is denied access from 30m, while another has always been half English
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="forum"}
        values: 0+2x90
      - series: hanenc_feed_languages_total{job="hanenc",source="forum",language="zh-Hans"}
        values: 0+2x30 60x59
      - series: hanenc_feed_languages_total{job="hanenc",source="forum",language="other"}
        values: _x31 2+2x59
      - series: hanenc_feed_usual_ratio{job="hanenc",source="forum",of="zh-Hans"}
        values: 1x90
      - series: hanenc_feed_documents_total{job="hanenc",source="mixed"}
        values: 0+100x90
      - series: hanenc_feed_languages_total{job="hanenc",source="mixed",language="zh-Hans"}
        values: 0+40x90
      - series: hanenc_feed_languages_total{job="hanenc",source="mixed",language="other"}
        values: 0+60x90
      - series: hanenc_feed_usual_ratio{job="hanenc",source="mixed",of="zh-Hans"}
        values: 0.6x90
    alert_rule_test:
      - {eval_time: 50m, alertname: HanencFeedLanguageChanged}
      - eval_time: 66m
        alertname: HanencFeedLanguageChanged
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning, source: forum}
            exp_annotations:
              summary: "forum has changed its language: 100% of its documents are now not Chinese, Japanese or Korean"
              description: "It may be serving an error or a login page. That can't be repaired, so look with hanenc verdicts --source."
              runbook_url: docs/runbook.md#hanencfeedlanguagechanged

  - name: a steady feed stops at 60m, loses its series at 80m and is back at 100m; a site's crawl ends, and another tails off
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="wire"}
        values: 0+100x60 6000x18 stale _x20 100+100x20
      - series: hanenc_feed_documents_total{job="hanenc",source="others"}
        values: 0+100x120
      - series: hanenc_feed_documents_total{job="hanenc",source="site"}
        values: _x30 100+100x30 3100x60
      - series: hanenc_feed_documents_total{job="hanenc",source="tail"}
        values: 0+100x50 5000+25x9 5225x60
    alert_rule_test:
      - {eval_time: 69m, alertname: HanencFeedSilent}
      - eval_time: 70m
        alertname: HanencFeedSilent
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning, source: wire}
            exp_annotations:
              summary: "wire has sent nothing for over ten minutes, while other feeds go on"
              description: "It had been busy and steady until then. Look at its crawler."
              runbook_url: docs/runbook.md#hanencfeedsilent
      - eval_time: 99m
        alertname: HanencFeedSilent
        exp_alerts:
          - exp_labels: {job: hanenc, severity: warning, source: wire}
            exp_annotations:
              summary: "wire has sent nothing for over ten minutes, while other feeds go on"
              description: "It had been busy and steady until then. Look at its crawler."
              runbook_url: docs/runbook.md#hanencfeedsilent
      - {eval_time: 102m, alertname: HanencFeedSilent}

  - name: the whole crawl finishes at 60m
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="a"}
        values: 0+100x60 6000x60
      - series: hanenc_feed_documents_total{job="hanenc",source="b"}
        values: 0+100x62 6200x58
    alert_rule_test:
      - {eval_time: 70m, alertname: HanencFeedSilent}
      - {eval_time: 72m, alertname: HanencFeedSilent}
      - {eval_time: 90m, alertname: HanencFeedSilent}

  - name: twenty feeds are garbled at once from 10m
    interval: 1m
    input_series:
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="0",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="0",kind="utf8-as-gbk"}', values: _x11 30+30x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="1",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="1",kind="utf8-as-gbk"}', values: _x11 31+31x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="2",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="2",kind="utf8-as-gbk"}', values: _x11 32+32x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="3",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="3",kind="utf8-as-gbk"}', values: _x11 33+33x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="4",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="4",kind="utf8-as-gbk"}', values: _x11 34+34x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="5",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="5",kind="utf8-as-gbk"}', values: _x11 35+35x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="6",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="6",kind="utf8-as-gbk"}', values: _x11 36+36x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="7",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="7",kind="utf8-as-gbk"}', values: _x11 37+37x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="8",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="8",kind="utf8-as-gbk"}', values: _x11 38+38x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="9",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="9",kind="utf8-as-gbk"}', values: _x11 39+39x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="10",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="10",kind="utf8-as-gbk"}', values: _x11 40+40x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="11",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="11",kind="utf8-as-gbk"}', values: _x11 41+41x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="12",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="12",kind="utf8-as-gbk"}', values: _x11 42+42x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="13",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="13",kind="utf8-as-gbk"}', values: _x11 43+43x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="14",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="14",kind="utf8-as-gbk"}', values: _x11 44+44x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="15",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="15",kind="utf8-as-gbk"}', values: _x11 45+45x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="16",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="16",kind="utf8-as-gbk"}', values: _x11 46+46x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="17",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="17",kind="utf8-as-gbk"}', values: _x11 47+47x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="18",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="18",kind="utf8-as-gbk"}', values: _x11 48+48x29}
      - {series: 'hanenc_feed_encodings_total{job="hanenc",source="19",encoding="UTF-8"}', values: 0+100x40}
      - {series: 'hanenc_feed_damage_total{job="hanenc",source="19",kind="utf8-as-gbk"}', values: _x11 49+49x29}
    alert_rule_test:
      - {eval_time: 15m, alertname: HanencManyFeedsBroken}
      - eval_time: 20m
        alertname: HanencManyFeedsBroken
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, trouble: garbled}
            exp_annotations:
              summary: "20 feeds are garbled at once, so look at the crawler"
              description: "Most have the kind utf8-as-gbk. Among them: 19 18 17"
              runbook_url: docs/runbook.md#hanencmanyfeedsbroken
      - {eval_time: 17m, alertname: HanencFeedGarbled}
      - {eval_time: 30m, alertname: HanencFeedGarbled}

  - name: a busy feed is throttled to a trickle of bad documents at 60m
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="g",encoding="UTF-8"}
        values: 0+100x60 6002+2x30
      - series: hanenc_feed_damage_total{job="hanenc",source="g",kind="utf8-as-gbk"}
        values: 0x60 2+2x30
      - series: hanenc_feed_documents_total{job="hanenc",source="e"}
        values: 0+100x60 6002+2x30
      - series: hanenc_feed_unreadable_total{job="hanenc",source="e",status="empty"}
        values: _x61 2+2x30
      - series: hanenc_feed_usual_ratio{job="hanenc",source="e",of="unreadable"}
        values: 0x91
    promql_expr_test:
      - eval_time: 62m
        expr: &firing count by (alertname) (ALERTS{alertstate="firing",alertname!="HanencAbsent"})
      - eval_time: 80m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedGarbled"}', value: 1}
          - {labels: '{alertname="HanencFeedUnreadable"}', value: 1}

  - name: a feed that is mended at 58m does not page again when it stops at 65m
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="g",encoding="UTF-8"}
        values: 0+100x65 6500x30
      - series: hanenc_feed_damage_total{job="hanenc",source="g",kind="utf8-as-gbk"}
        values: 0x30 100+100x27 2800x37
    promql_expr_test:
      - eval_time: 40m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedGarbled"}', value: 1}
      - eval_time: 64m
        expr: *firing
      - eval_time: 76m
        expr: *firing

  - name: a feed is denied access from 30m to 60m, and a replica that starts at 40m takes English for usual
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",instance="a",source="f"}
        values: 0+100x39 stale
      - series: hanenc_feed_languages_total{job="hanenc",instance="a",source="f",language="zh-Hans"}
        values: 0+100x30 3000x8 stale
      - series: hanenc_feed_languages_total{job="hanenc",instance="a",source="f",language="other"}
        values: _x31 100+100x8 stale
      - series: hanenc_feed_usual_ratio{job="hanenc",instance="a",source="f",of="zh-Hans"}
        values: 1x39 stale
      - series: hanenc_feed_documents_total{job="hanenc",instance="b",source="f"}
        values: _x40 100+100x50
      - series: hanenc_feed_languages_total{job="hanenc",instance="b",source="f",language="other"}
        values: _x40 100+100x20 2100x30
      - series: hanenc_feed_languages_total{job="hanenc",instance="b",source="f",language="zh-Hans"}
        values: _x61 100+100x30
      - series: hanenc_feed_usual_ratio{job="hanenc",instance="b",source="f",of="other"}
        values: _x41 1x50
    promql_expr_test:
      - eval_time: 59m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedLanguageChanged"}', value: 1}
      - eval_time: 66m
        expr: *firing
      - eval_time: 90m
        expr: *firing

  - name: the crawl finishes at 60m, but for a trickle
    interval: 1m
    input_series:
      - series: hanenc_feed_documents_total{job="hanenc",source="site"}
        values: 0+100x60 6000x30
      - series: hanenc_feed_documents_total{job="hanenc",source="rss"}
        values: 0+1x90
    promql_expr_test:
      - eval_time: 72m
        expr: *firing
      - eval_time: 90m
        expr: *firing

  - name: nineteen feeds are garbled from 10m, and a twentieth comes and goes
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="f0",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f0",kind="utf8-as-gbk"}
        values: 0x10 55x7 110x7 165x7 220x7 275x7 330x7 385x7 440x7
      - series: hanenc_feed_encodings_total{job="hanenc",source="f1",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f1",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f2",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f2",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f3",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f3",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f4",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f4",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f5",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f5",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f6",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f6",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f7",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f7",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f8",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f8",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f9",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f9",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f10",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f10",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f11",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f11",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f12",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f12",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f13",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f13",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f14",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f14",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f15",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f15",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f16",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f16",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f17",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f17",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f18",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f18",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f19",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f19",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
    promql_expr_test:
      - eval_time: 25m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedGarbled"}', value: 19}
      - eval_time: 44m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedGarbled"}', value: 19}

  - name: of twenty garbled feeds, one is mended at 30m
    interval: 1m
    input_series:
      - series: hanenc_feed_encodings_total{job="hanenc",source="f0",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f0",kind="utf8-as-gbk"}
        values: 0x10 100+100x19 2000x40
      - series: hanenc_feed_encodings_total{job="hanenc",source="f1",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f1",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f2",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f2",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f3",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f3",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f4",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f4",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f5",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f5",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f6",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f6",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f7",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f7",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f8",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f8",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f9",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f9",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f10",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f10",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f11",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f11",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f12",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f12",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f13",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f13",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f14",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f14",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f15",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f15",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f16",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f16",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f17",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f17",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f18",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f18",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
      - series: hanenc_feed_encodings_total{job="hanenc",source="f19",encoding="UTF-8"}
        values: 0+100x70
      - series: hanenc_feed_damage_total{job="hanenc",source="f19",kind="utf8-as-gbk"}
        values: 0x10 100+100x59
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencManyFeedsBroken"}', value: 1}
      - eval_time: 37m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencManyFeedsBroken"}', value: 1}
      - eval_time: 45m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HanencFeedGarbled"}', value: 19}

  - name: old trouble pages nobody when Prometheus first sees its process at 90m, nor after a gap from 120m to 132m
    interval: 1m
    input_series:
      - series: hanenc_process_start_time_seconds{job="hanenc",instance="a"}
        values: _x90 0x29 stale _x11 0x60
      - series: hanenc_feed_encodings_total{job="hanenc",instance="a",source="news",encoding="UTF-8"}
        values: _x90 900x29 stale _x11 900x60
      - series: hanenc_feed_damage_total{job="hanenc",instance="a",source="news",kind="filler"}
        values: _x90 800x29 stale _x11 800x60
      - series: hanenc_lost_records_total{job="hanenc",instance="a",topic="documents"}
        values: _x90 500x29 stale _x11 500x60
      - series: hanenc_loss_timestamp_seconds{job="hanenc",instance="a",topic="documents"}
        values: _x90 600x29 stale _x11 600x60
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~"HanencFeed.+|HanencRecordsLost"}[3h])
        eval_time: 180m
        exp_samples: []

  - name: a burst is new if its process was being watched, or has just started
    interval: 1m
    input_series:
      - series: hanenc_process_start_time_seconds{job="hanenc",instance="old"}
        values: 0x60
      - series: hanenc_process_start_time_seconds{job="hanenc",instance="new"}
        values: _x30 1790x30
      - series: hanenc_feed_encodings_total{job="hanenc",instance="old",source="news",encoding="UTF-8"}
        values: _x30 100x30
      - series: hanenc_feed_damage_total{job="hanenc",instance="old",source="news",kind="filler"}
        values: _x30 20x30
      - series: hanenc_feed_lost_total{job="hanenc",instance="old",source="news"}
        values: _x30 20x30
      - series: hanenc_feed_encodings_total{job="hanenc",instance="new",source="news",encoding="UTF-8"}
        values: _x30 100x30
      - series: hanenc_feed_damage_total{job="hanenc",instance="new",source="news",kind="filler"}
        values: _x30 60x30
      - series: hanenc_feed_lost_total{job="hanenc",instance="new",source="news"}
        values: _x30 60x30
    alert_rule_test:
      - eval_time: 35m
        alertname: HanencFeedGarbled
        exp_alerts:
          - exp_labels: {job: hanenc, severity: critical, source: news}
            exp_annotations:
              summary: "news is 40% garbled: filler"
              description: "The damage can't be repaired: fetch the documents again."
              runbook_url: docs/runbook.md#hanencfeedgarbled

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
