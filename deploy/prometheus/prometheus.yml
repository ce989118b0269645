global:
  scrape_interval: 30s
rule_files: [rules.yml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  # Compose's DNS gives the address of every replica.
  - job_name: hanenc
    dns_sd_configs:
      - {names: [hanenc], type: A, port: 9464}
