"""Starts the service's parts, runs them until told to stop, and drains them."""

import asyncio
import gc
import logging
import signal

from aiokafka import AIOKafkaConsumer

from consumer.documents.judge import Judge
from consumer.errors import UserError
from consumer.kafka.batches import UNOPENED
from consumer.kafka.connection import FAILURES, Cluster, close_within
from consumer.kafka.publisher import Publisher
from consumer.kafka.reader import POLL_MS, Reader
from consumer.kafka.watch import Watch
from consumer.monitoring import logs
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.monitoring.server import serving
from consumer.settings import Settings

log = logging.getLogger(__name__)

_CLOSE_TIMEOUT = 3


async def serve(settings: Settings) -> None:
    """Run the service as a process's one job, until SIGTERM or SIGINT."""
    stop = asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    service = Service(settings)
    # Verdicts are many, short-lived and free of cycles, so frequent collections would find nothing.
    gc.freeze()
    gc.set_threshold(50_000)
    await service.run(stop)


class Service:
    """Build it on the event loop that will run it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cluster = Cluster(settings.connection)
        self._judge = Judge(settings.judging)
        self.metrics = Metrics(settings, self._judge.model_id)
        self.health = Health(settings.monitoring.stall_timeout)
        self._publisher = Publisher(self._cluster, settings.topics, self.metrics, self.health)
        self._consumer = self._make_consumer()
        self._reader = Reader(settings, self._judge, self._consumer, self._publisher, self.metrics, self.health)

    async def run(self, stop: asyncio.Event) -> None:
        """Judge until `stop` is set. Raises `UserError` if it can't start, or can't drain."""
        with serving(self._settings.monitoring, self.metrics, self.health) as port:
            stopped: asyncio.Task[object] = asyncio.create_task(stop.wait())
            publishing = asyncio.create_task(self._publisher.run())
            working = asyncio.create_task(self._work(port))
            try:
                done, _ = await asyncio.wait([stopped, publishing, working], return_when=asyncio.FIRST_COMPLETED)
                self.health.stopping = True
                working.cancel()
                drained = await self._reader.release()
            finally:
                for task in stopped, publishing, working:
                    task.cancel()
                await asyncio.gather(
                    close_within(_CLOSE_TIMEOUT, self._consumer.stop()), self._publisher.sender.close()
                )
        for task in done:
            task.result()
        if not drained:
            raise UserError("stopped before the last offsets were committed; their documents will be judged again")
        log.info("stopped")

    async def _work(self, port: int) -> None:
        await self._connect()
        topics, group = self._settings.topics, self._settings.consuming.group
        self._consumer.subscribe(topics.inputs, topics.subscription_pattern, self._reader)
        logs.include_client_library()
        log.info(
            "judging %s into %s, with metrics on port %d",
            topics.input_pattern or ", ".join(topics.inputs),
            topics.output_topic,
            port,
            extra={"group": group, "model": self._judge.model_id, "metrics_port": port},
        )
        watch = Watch(self._cluster, self._consumer, self._reader, self.metrics, self.health, topics.output_topic)
        tasks = [asyncio.create_task(self._reader.run()), asyncio.create_task(watch.run())]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()

    async def _connect(self) -> None:
        await self._cluster.check()
        try:
            producer = await self._publisher.sender.producer()
            for topic in self._settings.topics.inputs + self._settings.topics.outputs:
                await self._cluster.partitions(producer, topic)
                self.health.beat()
            await self._consumer.start()
        except FAILURES as error:
            raise UserError(f"Kafka failed during the start: {error!r}") from None

    def _make_consumer(self) -> AIOKafkaConsumer:
        consuming = self._settings.consuming
        rebalance_timeout = consuming.drain_timeout + 10
        return AIOKafkaConsumer(
            **self._cluster.options,
            group_id=consuming.group,
            enable_auto_commit=False,
            auto_offset_reset="none",  # aiokafka's own reset would hide records lost to retention
            isolation_level="read_committed",
            value_deserializer=UNOPENED,
            fetch_max_bytes=consuming.fetch_bytes,
            max_partition_fetch_bytes=consuming.fetch_bytes,
            fetch_max_wait_ms=POLL_MS,
            session_timeout_ms=int(consuming.session_timeout * 1000),
            heartbeat_interval_ms=int(min(1, consuming.session_timeout / 4) * 1000),
            rebalance_timeout_ms=int(rebalance_timeout * 1000),
            request_timeout_ms=int((max(rebalance_timeout, consuming.session_timeout) + 5) * 1000),
            metadata_max_age_ms=10_000,  # how soon new topics and partitions are found
        )
