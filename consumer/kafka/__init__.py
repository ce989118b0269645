"""The shell that talks to Kafka."""
