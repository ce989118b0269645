"""What the probes answer. Liveness is about this process alone; readiness is also about Kafka."""

import time


class Health:
    def __init__(self, stall_timeout: float) -> None:
        self._stall_timeout = stall_timeout
        self._last_beat = time.monotonic()
        self.reading: str | None = "joining the consumer group"
        """What is wrong with reading the input; None if every partition of this process is being read."""
        self.was_ready = False
        self.publishing = True
        self.stopping = False

    def beat(self) -> None:
        """The main loop made progress, or has a good reason to wait."""
        self._last_beat = time.monotonic()

    def why_dead(self) -> str | None:
        silence = time.monotonic() - self._last_beat
        return f"the main loop has been stuck for {silence:.0f} s" if silence > self._stall_timeout else None

    def why_unready(self) -> str | None:
        if self.stopping:
            return "stopping"
        return self.reading or (self.why_dead() if self.publishing else "publishing fails")
