# For trying hanenc on one machine: nothing here has a password, so ports open on loopback only.
name: hanenc

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_NUM_PARTITIONS: 4
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      start_period: 2m

  hanenc:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      HANENC_BROKERS: kafka:19092
      HANENC_TEXT_TOPIC: texts
      HANENC_SPOOL_DIR: /var/tmp
    volumes: [/var/tmp]
    tmpfs: [/tmp]
    depends_on:
      kafka: {condition: service_healthy}
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]

  prometheus:
    image: prom/prometheus:v2.53.4
    # With a grace period below the alerts' waits, those that were firing go on firing after a restart.
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, --rules.alert.for-grace-period=1m]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/rules.yml:/etc/prometheus/rules.yml:ro

  alertmanager:
    image: prom/alertmanager:v0.27.0
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

  # It shares Alertmanager's loopback. `docker compose logs webhook` shows what a person would receive.
  webhook:
    image: python:3.14-slim
    command: [python, /webhook.py, "9095"]
    network_mode: service:alertmanager
    volumes:
      - ./alertmanager/webhook.py:/webhook.py:ro
    read_only: true
    cap_drop: [ALL]

  grafana:
    image: grafana/grafana:11.6.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hanenc.json
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/hanenc.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/hanenc.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/hanenc.json:ro
