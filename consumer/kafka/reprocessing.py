"""Reads a stretch of the input topics. It joins no group and commits nothing, so the live service never notices."""

import asyncio
import logging
import math
import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from aiokafka import TopicPartition

from consumer.errors import UserError
from consumer.kafka.brokers import END, START, Brokers
from consumer.kafka.connection import FAILURES
from consumer.kafka.lane import Lane
from consumer.kafka.owner import Owner
from consumer.kafka.protocol import partition_name
from consumer.kafka.publisher import Publisher
from consumer.kafka.worker import Worker
from consumer.monitoring.metrics import Metrics
from consumer.settings import Settings
from consumer.stream.pipeline import Pipeline
from consumer.stream.stretch import Stretch

log = logging.getLogger(__name__)

_INTERVAL = 0.05
_RETRY = 0.25


class Reprocessing(Owner):
    def __init__(
        self,
        settings: Settings,
        brokers: Brokers,
        lanes: dict[TopicPartition, Lane],
        pipeline: Pipeline,
        worker: Worker,
        publisher: Publisher,
        metrics: Metrics,
        on_new_lanes: Callable[[], None],
    ) -> None:
        super().__init__(lanes)
        self._settings = settings
        self._brokers = brokers
        self._pipeline = pipeline
        self._worker = worker
        self._publisher = publisher
        self._metrics = metrics
        self._on_new_lanes = on_new_lanes
        self._announced: set[str] = set()
        self._since, self._until = settings.consuming.stretch or (0, math.inf)

    async def start(self) -> None:
        topics = self._settings.topics
        await self._brokers.refresh(topics.inputs or None)
        is_input = re.compile(topics.subscription_pattern or "(?!)").match
        leaders = {
            tp: leader
            for tp, leader in self._brokers.leaders.items()
            if tp.topic in topics.inputs or (is_input(tp.topic) and not tp.topic.startswith("__"))
        }
        if not leaders:
            raise UserError("no topic matches --input-pattern")
        async with asyncio.timeout(self._settings.connection.connect_timeout):
            # In this order, so that a record which comes in between is not passed over.
            ends = await self._offsets(leaders, END)
            starts = await self._offsets(leaders, self._since or START)
        for tp, leader in leaders.items():
            lane = self.lanes[tp] = Lane(tp, None, self._pipeline, self._metrics)
            lane.place(starts[tp] if starts[tp] >= 0 else ends[tp], leader)
            lane.stretch = Stretch(self._since, self._until, self._settings.chunking.chunk_timeout)
        self.owned = frozenset(leaders)
        self._on_new_lanes()

    async def run(self) -> None:
        if self._until < math.inf:
            await asyncio.sleep(self._until / 1000 - time.time())
        while self.lanes:
            await self._find_ends()
            for lane in list(self.lanes.values()):
                self._mind_unfinished(lane)
                if self._is_done(lane):
                    self._worker.forget(self.lanes.pop(lane.tp))
                    self.owned = frozenset(self.lanes)
            await asyncio.sleep(_INTERVAL)
        await self._publisher.flush()  # however long that takes

    async def finish(self) -> None:
        is_complete = self.owned is not None and not self.lanes
        self.lanes.clear()
        try:
            async with asyncio.timeout(self._settings.consuming.drain_timeout):
                await self._publisher.flush()
        except TimeoutError:
            is_complete = False
        if not is_complete:
            raise UserError("stopped before the end of the stretch; run it again to judge all of it")
        if lost := self._metrics.lost.total():
            raise UserError(f"{lost} records of the stretch were deleted before they could be judged")
        log.info("the stretch is done: %d documents have their verdicts", self._metrics.documents)

    async def leave(self) -> None:
        """There is no group to leave."""

    async def _find_ends(self) -> None:
        """One try, as a topic may be gone for good. The fetcher keeps the leaders fresh."""
        endless = [tp for tp, lane in self.lanes.items() if self._stretch_of(lane).end == math.inf]
        ends = await self._brokers.offsets_at_leaders(endless, END)
        for tp, end in ends.items():
            self._stretch_of(self.lanes[tp]).end = end
        if len(ends) < len(endless):
            await asyncio.sleep(_RETRY)

    def _mind_unfinished(self, lane: Lane) -> None:
        stretch, partition = self._stretch_of(lane), lane.partition
        if stretch.is_long_over:
            self._pipeline.assembler.expire(partition)
        if stretch.is_read(partition) and partition.unfinished and lane.idle:
            where = partition_name(lane.tp)
            if where not in self._announced:
                log.info(
                    "%s: waiting up to --chunk-timeout for the last chunks of %d documents",
                    where,
                    len(partition.unfinished),
                )
            self._announced.add(where)

    def _is_done(self, lane: Lane) -> bool:
        return not lane.exists or (self._stretch_of(lane).is_read(lane.partition) and not lane.partition.unfinished)

    def _stretch_of(self, lane: Lane) -> Stretch:
        assert lane.stretch
        return lane.stretch

    async def _offsets(self, partitions: Collection[TopicPartition], which: int) -> dict[TopicPartition, int]:
        """It asks until every partition's leader has answered."""
        found = await self._brokers.offsets_at_leaders(partitions, which)
        while missing := [tp for tp in partitions if tp not in found]:
            await asyncio.sleep(_RETRY)
            with suppress(*FAILURES):
                await self._brokers.refresh({tp.topic for tp in partitions})
            found |= await self._brokers.offsets_at_leaders(missing, which)
        return found
