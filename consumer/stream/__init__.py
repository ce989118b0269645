"""From records to verdicts and safe offsets. Plain synchronous code, with no I/O."""
