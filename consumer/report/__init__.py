"""One self-contained page about many verdicts."""
