"""The application around `hanenc_core`: the Kafka service, its metrics and the command line."""
