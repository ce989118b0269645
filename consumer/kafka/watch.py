"""Asks the broker for the partitions' ends, twice a second. That gives the lag, readiness and the chunks' clock."""

import asyncio
import logging
import time

from aiokafka import AIOKafkaConsumer, TopicPartition

from consumer.errors import UserError
from consumer.kafka.connection import FAILURES, Cluster
from consumer.kafka.reader import Reader
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics, Progress

log = logging.getLogger(__name__)

_INTERVAL = 0.5
_TIMEOUT = 5


class Watch:
    def __init__(
        self, cluster: Cluster, consumer: AIOKafkaConsumer, reader: Reader, metrics: Metrics, health: Health, topic: str
    ) -> None:
        self._cluster = cluster
        self._consumer = consumer
        self._reader = reader
        self._metrics = metrics
        self._health = health
        self._any_partition = TopicPartition(topic, 0)

    async def run(self) -> None:
        last = time.monotonic()
        while True:
            await asyncio.sleep(_INTERVAL)
            now = time.monotonic()
            try:
                async with asyncio.timeout(_TIMEOUT):
                    await self._ask(now - last)
            except FAILURES:
                await self._lost()
            else:
                if not self._health.connected:
                    log.info("the broker answers again")
                self._health.connected = True
            last = now
            if not (self._health.connected and self._health.publishing):
                self._health.beat()  # the main loop is waiting for Kafka, which no restart would mend
            self._report()

    async def _ask(self, elapsed: float) -> None:
        assignment = self._reader.assignment
        if assignment is None or not assignment.partitions:
            await self._consumer.committed(self._any_partition)  # only to hear from the group's coordinator
            return
        for tp, end in (await self._consumer.end_offsets(list(assignment.partitions))).items():
            assignment.partitions[tp].end = end
        assignment.pipeline.assembler.waiting.tick(elapsed)

    async def _lost(self) -> None:
        self._health.beat()
        if self._reader.assignment is None and self._health.connected and await self._fault() is None:
            return  # the coordinator is only busy with a rebalance
        self._health.connected = False
        self._metrics.errors["broker"] += 1
        log.error("Kafka does not answer: %s", await self._fault() or "a partition's leader is missing")

    async def _fault(self) -> str | None:
        try:
            self._cluster.renew_certificate()
            await self._cluster.check()
        except UserError as error:
            return str(error)
        return None

    def _report(self) -> None:
        assignment, progress = self._reader.assignment, Progress()
        if assignment:
            waiting = assignment.pipeline.assembler.waiting
            progress = Progress(len(assignment.owned), len(waiting), waiting.memory)
            for tp, partition in assignment.partitions.items():
                if partition.end is not None:
                    progress.lag[tp] = max(0, partition.end - partition.position)
                progress.position[tp] = partition.position
        self._metrics.progress = progress
