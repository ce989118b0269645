# Required: Kafka brokers as HOST:PORT, in a list or separated by commas.
brokers: ""

image:
  # Required: where you pushed the image built from deploy/Dockerfile.
  repository: ""
  # The chart's appVersion if empty. A digest overrules it.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Flags of `hanenc run`, without their dashes, such as `input-topic: [pages, feeds]`. See docs/settings.md.
settings:
  group: hanenc
  start-from: earliest
  depth: full
  drain-timeout: 20
  metrics-port: 9464

# A replica uses at most one core. More replicas than input partitions would be idle.
replicas: 1

# docs/chart.md has the measurements. There is no CPU limit, since one process can't run away.
resources:
  requests:
    cpu: 500m
    memory: 256Mi
  limits:
    memory: 512Mi

# Secrets named below must exist in the release's namespace.
tls:
  # Trust the system's authorities. Naming either Secret turns TLS on too.
  enabled: false
  caSecret: ""
  caKey: ca.crt
  # A client certificate, for mutual TLS.
  clientSecret: ""
  certKey: tls.crt
  keyKey: tls.key
  # Set it if the private key is encrypted.
  keyPasswordKey: ""

sasl:
  # PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.
  mechanism: ""
  secret: ""
  # The user's name, if the Secret does not hold it.
  username: ""
  usernameKey: username
  passwordKey: password
  tokenKey: token
  # In place of `secret`, for OAUTHBEARER: the token's path on one of `volumeMounts`.
  tokenFile: ""
  # For OAUTHBEARER, such as `logicalCluster: lkc-abc123`.
  extensions: {}
  # Let PLAIN and OAUTHBEARER send their secret in the clear.
  withoutTls: false

serviceAccount:
  create: false
  # The one to create, by default under the release's name, or one that exists.
  name: ""
  # For the created one, such as `eks.amazonaws.com/role-arn`.
  annotations: {}
  # Mount a token for the Kubernetes API. hanenc itself needs none.
  automountToken: false

# Containers that start before hanenc and stop after it. `securityContext` is their default. Needs Kubernetes 1.29.
sidecars: []

# These two need the Prometheus Operator. `labels` are for your Prometheus's selectors.
serviceMonitor:
  enabled: false
  labels: {}
  # The rules need 60s or less.
  interval: 30s

prometheusRule:
  enabled: false
  labels: {}
  # Label matchers for this release's series, if it is not the ServiceMonitor that scrapes them.
  selector: ""
  # Where your people can read docs/runbook.md.
  runbookUrl: docs/runbook.md
  # Such as `garbledShare: 0.2`. docs/runbook.md lists the names and defaults.
  thresholds: {}
  # By alert: `enabled`, `for` and `labels`, such as `HanencFeedGarbled: {labels: {severity: warning}}`.
  alerts: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# Allows only the metrics port in, and only DNS and Kafka out. An empty list of peers allows any peer.
networkPolicy:
  enabled: false
  metricsFrom: []
  kafkaTo: []
  # Ports that brokers advertise, beside those in `brokers`.
  kafkaPorts: []
  # Further egress rules, such as a sidecar's way to its identity provider.
  extraEgress: []

# Scaling on the group's lag, in place of `replicas`. Needs KEDA.
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  # Records of lag for each replica.
  lagThreshold: 10000
  # A TriggerAuthentication of your own, in place of the one made from `tls` and `sasl`.
  authentication: ""

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]

# For a file that a setting names, such as `model`. Sidecars can mount the volumes too.
volumes: []
volumeMounts: []

fullnameOverride: ""
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
