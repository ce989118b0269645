"""From what a crawler sent to a verdict, with no Kafka: headers, input formats, decompression and judging."""
