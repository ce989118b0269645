"""Empties the outbox while judging goes on: whatever gathers during one delivery makes up the next."""

import asyncio
import logging
import time

from consumer.kafka.connection import Cluster
from consumer.kafka.sender import Sender
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.settings import Topics
from consumer.stream.outbox import Outbox

log = logging.getLogger(__name__)

_MAX_OUTBOX_BYTES = 4 << 20
_LINGER = 0.005  # seconds between deliveries while one fetch is being judged, since each has a fixed cost


class Publisher:
    def __init__(self, cluster: Cluster, topics: Topics, metrics: Metrics, health: Health) -> None:
        self._topics = topics
        self._metrics = metrics
        self._health = health
        self.sender = Sender(cluster, self._failed)
        self.outbox = Outbox(topics)
        self._work = asyncio.Event()
        self._waiters: list[asyncio.Event] = []
        self._lighter = asyncio.Event()
        self._delivering = 0
        self._taken_at = 0.0

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            waiters, self._waiters = self._waiters, []
            self._delivering = self.outbox.memory
            mail, self._taken_at = self.outbox.take(), time.monotonic()
            self._lighter.set()
            for output, messages in mail.messages.items():
                if messages and (topic := output.topic_in(self._topics)):
                    await self.sender.deliver(topic, messages)
            if mail:
                self._metrics.count(mail, time.monotonic() - self._taken_at)
            if not self._health.publishing:
                self._health.publishing = True
                log.info("publishing works again")
            del mail, messages
            self._delivering = 0
            self._lighter.set()
            for waiter in waiters:
                waiter.set()

    async def make_room(self, more_coming: bool) -> None:
        """Have the outbox sent, and let other tasks run. As backpressure, wait while the outbox is full."""
        if self.outbox.mail and (not more_coming or self.full or time.monotonic() > self._taken_at + _LINGER):
            self._work.set()
        await asyncio.sleep(0)
        while self.full:
            self._lighter.clear()
            await self._lighter.wait()

    @property
    def full(self) -> bool:
        """Also while a large quarantine copy is on its way, as that has the memory of the record it came from."""
        return self.outbox.memory > _MAX_OUTBOX_BYTES or self._delivering > 2 * _MAX_OUTBOX_BYTES

    async def flush(self) -> None:
        """Return once the broker has all that was put in the outbox before this call."""
        done = asyncio.Event()
        self._waiters.append(done)
        self._work.set()
        await done.wait()

    def _failed(self, topic: str, error: BaseException) -> None:
        self._health.publishing = False
        self._metrics.errors["publish"] += 1
        log.error("publishing to %s failed, and will be tried again: %s", topic, type(error).__name__)
