route:
  receiver: webhook
  # Never by `source`: the feeds that have one trouble make one notification.
  group_by: [namespace, job, alertname, trouble]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    - matchers: [severity = info]
      receiver: nobody

# A crawler that garbles many feeds also changes their encodings, and a stalled service silences them all.
inhibit_rules:
  - source_matchers: ['alertname =~ "HanencManyFeedsBroken|HanencStalled|HanencKafkaFailing"']
    target_matchers: ['alertname =~ "HanencFeed.+"', severity != critical]
    equal: [namespace, job]

receivers:
  - name: nobody
  - name: webhook
    webhook_configs:
      - {url: "http://127.0.0.1:9095/", max_alerts: 20}
