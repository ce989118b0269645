apiVersion: v2
name: hanenc
description: Character encoding, language and garbled-text detection for crawls on Kafka
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
