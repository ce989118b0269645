"""Keeps each lane supplied with batches. Each broker has a task of its own, and each partition its own trouble."""

import asyncio
import time
from collections.abc import Mapping
from operator import attrgetter

from aiokafka import TopicPartition, errors

from consumer.errors import UserError
from consumer.kafka.batches import batches_in
from consumer.kafka.brokers import END, START, Brokers
from consumer.kafka.connection import FAILURES
from consumer.kafka.lane import Diverged, Lane, OutOfRange
from consumer.kafka.loop import Bell, together
from consumer.kafka.protocol import READ_UNCOMMITTED, Answer, Question, error_name
from consumer.kafka.starts import Starts
from consumer.kafka.worker import Worker
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.settings import Settings

_POLL = 0.1
_RETRY = 0.25
_END_INTERVAL = 0.5
_METADATA_INTERVAL = 2
_PATIENCE = 0.5  # how long a partition with nothing to do waits for others to make room


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        brokers: Brokers,
        lanes: Mapping[TopicPartition, Lane],
        starts: Starts,
        worker: Worker,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._named_topics = settings.topics.inputs
        self._fetch_bytes = settings.consuming.fetch_bytes
        self._brokers = brokers
        self._lanes = lanes
        self._starts = starts
        self._worker = worker
        self._metrics = metrics
        self._health = health
        self._led: dict[int, list[Lane]] = {}
        self._had_room_at = 0.0
        self.stale = Bell()
        """Ring it when the lanes or their leaders have changed."""

    async def run(self) -> None:
        followed: dict[int, asyncio.Task[None]] = {}
        async with together() as tasks:
            while True:
                if await self._find_leaders():
                    for node in self._led:
                        if node not in followed or followed[node].done():
                            followed[node] = tasks.create_task(self._follow(node))
                await asyncio.sleep(_POLL if self._lanes else 0)
                await self.stale.wait(_METADATA_INTERVAL)

    async def _find_leaders(self) -> bool:
        lanes = list(self._lanes.values())
        try:
            await self._brokers.refresh({*self._named_topics, *(lane.tp.topic for lane in lanes)})
        except FAILURES:
            await asyncio.sleep(_RETRY)
            self.stale.ring()
            return False
        self._led = {}
        for lane in lanes:
            leader = self._brokers.leaders.get(lane.tp)
            lane.exists = leader is not None or lane.tp.topic in self._brokers.forbidden
            if leader and leader.node >= 0:
                self._led.setdefault(leader.node, []).append(lane)
            elif time.monotonic() > lane.retry_at:
                self._fail(lane, "it has no leader" if leader else "it does not exist, or may not be read")
        return True

    async def _follow(self, node: int) -> None:
        """Serve the lanes that a broker leads, for as long as there are any."""
        asked_at = 0.0
        while node in self._led:
            now = time.monotonic()
            lanes = [lane for lane in self._led[node] if self._lanes.get(lane.tp) is lane and lane.retry_at < now]
            hungry = self._hungry(lanes, now)
            # A long poll for some lanes would hold up the others when they come to need more.
            for_all = len(hungry) == len(lanes)
            try:
                if unplaced := [lane for lane in lanes if not lane.placed]:
                    await self._place(node, unplaced)
                elif hungry and (for_all or now > asked_at + _POLL or any(lane.is_behind for lane in hungry)):
                    asked_at = now
                    await self._fetch(node, hungry, _POLL if for_all else 0)
                else:
                    await self._worker.progress.wait(_POLL)
                if unheard := [lane for lane in lanes if lane.heard_at < now - _END_INTERVAL and not _fails(lane)]:
                    await self._ask_for_ends(node, unheard)
            except FAILURES as error:
                for lane in lanes:
                    if lane in self._led.get(node, ()):
                        self._fail(lane, f"its leader does not answer ({type(error).__name__})")

    def _hungry(self, lanes: list[Lane], now: float) -> list[Lane]:
        """Those to fetch for now, from the one that has waited longest."""
        if self._has_room():
            self._had_room_at = now
        elif now > self._had_room_at + _PATIENCE and any(_starves(lane) for lane in lanes):
            for lane in sorted(self._lanes.values(), key=attrgetter("queued_bytes"), reverse=True):
                if lane.work and not self._has_room():
                    lane.shed()
                    lane.fed_at = now
            lanes = [lane for lane in lanes if lane.idle] if self._has_room() else []
        else:
            return []
        hungry = (lane for lane in lanes if lane.placed and lane.queued_bytes < self._fetch_bytes and not lane.has_news)
        return sorted(hungry, key=attrgetter("fed_at"))

    def _has_room(self) -> bool:
        return sum(lane.queued_bytes for lane in self._lanes.values()) < 2 * self._fetch_bytes

    async def _fetch(self, node: int, lanes: list[Lane], wait: float) -> None:
        asked = {lane.tp: (lane, question) for lane in lanes if (question := lane.ask(self._brokers.leaders[lane.tp]))}
        if not asked:
            self._worker.more_work.ring()
            return
        max_bytes = min(self._fetch_bytes, 2 * self._fetch_bytes // len(self._led))
        questions = {tp: question for tp, (_, question) in asked.items()}
        answers = await self._brokers.fetch(node, questions, max_bytes, int(wait * 1000))
        out_of_range, fed = {}, False
        for tp, answer in answers.items():
            lane, question = asked[tp]
            if lane.question is not question:
                fed = True
            elif answer.error == errors.OffsetOutOfRangeError.errno:
                out_of_range[lane] = question
            elif answer.error:
                self._refused(lane, answer.error)
            else:
                fed |= self._deliver(lane, question, answer, others_were_fed=fed)
        if out_of_range:
            starts = await self._brokers.offsets(node, [lane.tp for lane in out_of_range], START)
            for lane, question in out_of_range.items():
                if lane.tp not in starts:
                    self._fail(lane, "its leader does not tell where the log starts")
                elif lane.question is question:
                    lane.add(OutOfRange(question.offset, starts[lane.tp]))
        self._worker.more_work.ring()

    def _deliver(self, lane: Lane, question: Question, answer: Answer, others_were_fed: bool) -> bool:
        queued = lane.queued_bytes
        if answer.diverging:
            lane.add(Diverged(question.offset, *answer.diverging))
            return True  # the broker then answers at once, perhaps without the others' records
        for batch in batches_in(answer, question):
            lane.add(batch)
        if fed := lane.queued_bytes > queued:
            lane.fed_at = time.monotonic()
        elif question.offset >= answer.end:
            lane.caught_up(question.leader)
        elif not others_were_fed:
            self._fail(lane, f"its leader gives no whole batch at offset {question.offset}")
            return False
        self._heard(lane, answer.end, answer.high_watermark)
        return fed

    async def _place(self, node: int, lanes: list[Lane]) -> None:
        leaders = {lane.tp: self._brokers.leaders[lane.tp] for lane in lanes}
        starts = await self._brokers.offsets(node, leaders, START)
        ends = await self._brokers.offsets(node, leaders, END)
        for lane in lanes:
            if (tp := lane.tp) not in starts or tp not in ends:
                self._fail(lane, "its leader does not tell where the log starts and ends")
            elif not lane.placed:
                lane.place(self._starts.choose(tp, leaders[tp], starts[tp], ends[tp]), leaders[tp])

    async def _ask_for_ends(self, node: int, lanes: list[Lane]) -> None:
        """For the lag and the probes, while a lane is too busy to be fetched for."""
        ends = await self._brokers.offsets(node, [lane.tp for lane in lanes], END, READ_UNCOMMITTED)
        for lane in lanes:
            if lane.tp in ends:
                self._heard(lane, ends[lane.tp], ends[lane.tp])
            else:
                self._fail(lane, "its leader does not tell where the log ends")

    def _heard(self, lane: Lane, end: int, high_watermark: int) -> None:
        now = time.monotonic()
        lane.partition.tick(high_watermark, now - lane.heard_at)
        lane.end, lane.heard_at, lane.trouble = end, now, None

    def _refused(self, lane: Lane, code: int) -> None:
        at_start = not self._health.was_ready and lane.tp.topic in self._named_topics
        if code == errors.TopicAuthorizationFailedError.errno and at_start:
            raise UserError(f"not authorised to read topic {lane.tp.topic}")
        self._fail(lane, f"fetching fails with {error_name(code)}")

    def _fail(self, lane: Lane, trouble: str) -> None:
        lane.trouble, lane.retry_at = trouble, time.monotonic() + _RETRY
        self._metrics.errors["fetch"] += 1
        self.stale.ring()


def _starves(lane: Lane) -> bool:
    return _fails(lane) or (lane.idle and lane.is_behind)


def _fails(lane: Lane) -> bool:
    """Whether it stands still for some trouble. Only a fetch will tell that this is over."""
    return lane.idle and lane.trouble is not None
