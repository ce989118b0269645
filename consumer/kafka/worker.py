"""The main loop: it gives each partition's work a turn, and lets the event loop run in between."""

import asyncio
import time
from collections.abc import Mapping
from operator import attrgetter

from aiokafka import TopicPartition

from consumer.kafka.lane import Lane
from consumer.kafka.loop import Bell
from consumer.kafka.publisher import Publisher
from consumer.monitoring.health import Health
from consumer.stream.pipeline import Pipeline
from consumer.stream.workbench import Workbench

_TURN = 0.0005  # seconds of judging before other tasks get theirs; a fetch or a delivery takes about ten turns
_LONG_TURN = 20 * _TURN
_ROUND = 0.25  # seconds between checks for overdue chunks


class Worker:
    def __init__(
        self, lanes: Mapping[TopicPartition, Lane], pipeline: Pipeline, publisher: Publisher, health: Health
    ) -> None:
        self._lanes = lanes
        self._pipeline = pipeline
        self._publisher = publisher
        self._health = health
        self._bench = Workbench()
        self._least_served = 0.0
        self.more_work = Bell()
        self.progress = Bell()
        self.crashed = False
        """Whether a step raised. The partitions' positions may then disagree with the outbox."""

    async def run(self) -> None:
        next_round = 0.0
        while True:
            self._health.beat()
            began = time.monotonic()
            self.crashed = True
            if began > next_round and self._lanes:
                next_round = began + _ROUND
                self._pipeline.assembler.expire()
            busy = self._turn(began + _TURN)
            self.crashed = False
            took = time.monotonic() - began
            await self._publisher.make_room(more_coming=busy and took < _LONG_TURN)
            if took > _LONG_TURN:
                await asyncio.sleep(took / 10)  # or each of a delivery's ten turns would wait for such a step
            if not busy:
                await self.more_work.wait(_ROUND)

    def forget(self, lane: Lane) -> None:
        lane.close()
        self._bench.release(lane)

    def _turn(self, ends: float) -> bool:
        """Work on the lanes that have had the least time. Whether any has more to do."""
        waiting = sorted((lane for lane in self._lanes.values() if not lane.idle), key=attrgetter("served"))
        crowded = False
        for lane in waiting:
            if not self._bench.claim(lane, lane.needs):
                crowded = True
                continue
            began, queued = time.monotonic(), lane.queued_bytes
            # A lane that was idle has saved up no time, but goes before the busy ones.
            self._least_served = lane.served = max(lane.served, self._least_served - _TURN)
            self._advance(lane, ends, crowded)
            now = time.monotonic()
            lane.served += now - began
            if lane.queued_bytes != queued or lane.idle:
                self.progress.ring()
            if now > ends or self._publisher.full:
                break
        return any(not lane.idle for lane in waiting)

    def _advance(self, lane: Lane, ends: float, crowded: bool) -> None:
        lane.work = lane.work or lane.steps()
        claim, publisher = self._bench.claim, self._publisher
        for needs in lane.work:
            if needs != lane.needs:
                lane.needs = needs
                if not claim(lane, needs) or (crowded and not needs):
                    return
            if time.monotonic() > ends or publisher.full:
                return
        lane.work = None
        self._bench.release(lane)
