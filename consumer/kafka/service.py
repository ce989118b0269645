"""Starts the service's parts, runs them until told to stop, and drains them."""

import asyncio
import gc
import logging
import signal
from contextlib import nullcontext

from aiokafka import TopicPartition

from consumer.documents.judge import Judge
from consumer.documents.spool import Spool
from consumer.errors import UserError
from consumer.kafka.adapter import Member
from consumer.kafka.brokers import Brokers
from consumer.kafka.connection import FAILURES, Cluster, close_within
from consumer.kafka.fetcher import Fetcher
from consumer.kafka.group import Group
from consumer.kafka.lane import Lane
from consumer.kafka.loop import together
from consumer.kafka.owner import Owner
from consumer.kafka.publisher import Publisher
from consumer.kafka.reprocessing import Reprocessing
from consumer.kafka.starts import Starts
from consumer.kafka.watch import Watch
from consumer.kafka.worker import Worker
from consumer.monitoring import logs
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.monitoring.server import serving
from consumer.settings import Settings
from consumer.stream.pipeline import Pipeline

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
        self._cluster = cluster = Cluster(settings.connection)
        spool = (
            Spool(settings.writing.spool_dir, settings.writing.max_spool_bytes) if settings.topics.text_topic else None
        )
        self._judge = judge = Judge(settings.judging, spool)
        self.metrics = metrics = Metrics(settings, judge.model_id)
        self.health = health = Health(settings.monitoring.stall_timeout)
        self._publisher = publisher = Publisher(cluster, settings.topics, metrics, health)
        self._brokers = brokers = Brokers(cluster)
        self._starts = Starts(settings, metrics)

        lanes: dict[TopicPartition, Lane] = {}
        pipeline = Pipeline(judge, settings, publisher.outbox)
        self._worker = worker = Worker(lanes, pipeline, publisher, health)
        self._fetcher = fetcher = Fetcher(settings, brokers, lanes, self._starts, worker, metrics, health)
        parts, consuming = (lanes, pipeline, worker, publisher, metrics, fetcher.stale.ring), settings.consuming
        self._owner: Owner
        if consuming.stretch:
            self._owner = Reprocessing(settings, brokers, *parts)
        else:
            member = Member(cluster.options, consuming.group, consuming.session_timeout, consuming.rebalance_timeout)
            self._owner = Group(settings, member, *parts)
        self._watch = Watch(settings, cluster, brokers, self._owner, pipeline.waiting, metrics, health)

    async def run(self, stop: asyncio.Event) -> None:
        """Judge until `stop` is set or the stretch ends. Raises `UserError` if it can't start, go on or drain."""
        # Old documents must not reach the live service's alerts, nor may their process take its port.
        is_live = self._settings.consuming.stretch is None
        with serving(self._settings.monitoring, self.metrics, self.health) if is_live else nullcontext() as port:
            stopped: asyncio.Task[object] = asyncio.create_task(stop.wait())
            publishing = asyncio.create_task(self._publisher.run())
            working = asyncio.create_task(self._work(port, stop))
            done: set[asyncio.Task[object]] = set()
            try:
                done, _ = await asyncio.wait([stopped, publishing, working], return_when=asyncio.FIRST_COMPLETED)
                self.health.stopping = True
                working.cancel()
                if not publishing.done():
                    await self._owner.finish()
            finally:
                for task in stopped, publishing, working:
                    task.cancel()
                self._brokers.close()
                await asyncio.gather(close_within(_CLOSE_TIMEOUT, self._owner.leave()), self._publisher.sender.close())
                for task in done:
                    task.result()  # what made it stop says more than what went wrong while it did
        log.info("stopped")

    async def _work(self, port: int | None, stop: asyncio.Event) -> None:
        await self._connect()
        topics, group = self._settings.topics, self._settings.consuming.group
        logs.include_client_library()
        log.info(
            "judging %s into %s, %s",
            topics.input_pattern or ", ".join(topics.inputs),
            ", ".join(topics.outputs),
            "for a stretch of time" if port is None else f"with metrics on port {port}",
            extra={"group": group, "model": self._judge.model_id, "metrics_port": port},
        )
        async with together() as tasks:
            for part in self._fetcher, self._worker, self._watch:
                tasks.create_task(part.run())
            tasks.create_task(self._watch.explain())
            await self._owner.run()
            stop.set()

    async def _connect(self) -> None:
        await self._cluster.check()
        topics = self._settings.topics
        try:
            producer = await self._publisher.sender.producer()
            for topic in topics.inputs + topics.outputs:
                await self._cluster.partitions(producer, topic)
                self.health.beat()
            await self._starts.survey(self._brokers)
            await self._owner.start()
        except FAILURES as error:
            raise UserError(f"Kafka failed during the start: {error!r}") from None
