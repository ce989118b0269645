"""What operators see: metrics, probes and logs."""
