"""Character encoding, language and garbled-text detection, Chinese first."""
