"""Who decides which partitions a process reads: its consumer group, or the stretch of time that it was given."""

import time
from abc import ABC, abstractmethod

from aiokafka import TopicPartition

from consumer.kafka.lane import Lane


class Owner(ABC):
    def __init__(self, lanes: dict[TopicPartition, Lane]) -> None:
        self.lanes = lanes
        """Those being worked on. There are none during a rebalance."""
        self.owned: frozenset[TopicPartition] | None = None
        """None at the start, and during a rebalance."""
        self.changed_at = time.monotonic()
        self.commits_fail_since: float | None = None

    @abstractmethod
    async def start(self) -> None:
        """Before anything is fetched."""

    @abstractmethod
    async def run(self) -> None:
        """Returns if there will be nothing more to read."""

    @abstractmethod
    async def finish(self) -> None:
        """Stop judging, and publish what is done. Raises `UserError` if that leaves work undone."""

    @abstractmethod
    async def leave(self) -> None:
        """The last call."""
