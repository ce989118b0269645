"""The service beside its peers, on Apache Kafka. `make bench-service` runs it."""
