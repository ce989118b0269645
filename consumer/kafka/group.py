"""The partitions that this process owns: taking them, committing their progress, and giving them up."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Iterable

from aiokafka import ConsumerRebalanceListener, TopicPartition, errors

from consumer.errors import UserError
from consumer.kafka.adapter import Commit, Member
from consumer.kafka.connection import FAILURES
from consumer.kafka.lane import Lane
from consumer.kafka.loop import Bell, together
from consumer.kafka.owner import Owner
from consumer.kafka.publisher import Publisher
from consumer.kafka.worker import Worker
from consumer.monitoring.metrics import Metrics
from consumer.settings import Settings
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.pipeline import Pipeline

log = logging.getLogger(__name__)

_COMMIT_INTERVAL = 1
_RETRY = 0.1
_METADATA_ROOM = 4096  # the broker's default offset.metadata.max.bytes


class Group(Owner, ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self,
        settings: Settings,
        member: Member,
        lanes: dict[TopicPartition, Lane],
        pipeline: Pipeline,
        worker: Worker,
        publisher: Publisher,
        metrics: Metrics,
        on_new_lanes: Callable[[], None],
    ) -> None:
        super().__init__(lanes)
        self._topics = settings.topics
        self._settings = settings.consuming
        self._call_timeout = settings.connection.request_timeout
        self._member = member
        self._pipeline = pipeline
        self._worker = worker
        self._publisher = publisher
        self._metrics = metrics
        self._on_new_lanes = on_new_lanes
        self._paused: dict[TopicPartition, Lane] = {}
        self._assigned = Bell()
        self._committing = asyncio.Lock()
        self._releasing: asyncio.Task[bool] | None = None
        self._metadata_room = _METADATA_ROOM

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.owned, self.changed_at = frozenset(assigned), time.monotonic()
        self._releasing = self.commits_fail_since = None
        self._metrics.assigned({tp.topic for tp in assigned})
        self._assigned.ring()
        log.info(
            "assigned %d partitions", len(assigned), extra={"partitions": [f"{t}:{p}" for t, p in sorted(assigned)]}
        )

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        await self.release()

    async def release(self) -> bool:
        """Stop judging, then publish and commit what is done. Whether that succeeded in time."""
        if self.owned is not None:
            lanes = list(self.lanes.values())
            self._paused |= self.lanes
            self.lanes.clear()
            self.owned, self.changed_at = None, time.monotonic()
            self._releasing = asyncio.create_task(self._drain(lanes))
        return await asyncio.shield(self._releasing) if self._releasing else True

    async def start(self) -> None:
        await self._member.join(self._topics.inputs, self._topics.subscription_pattern, self)

    async def run(self) -> None:
        async with together() as tasks:
            tasks.create_task(self._keep_committing())
            await self._follow_assignments()

    async def finish(self) -> None:
        if not await self.release():
            raise UserError("stopped before the last offsets were committed; their documents will be judged again")

    async def leave(self) -> None:
        await self._member.leave()

    async def _follow_assignments(self) -> None:
        while True:
            await self._assigned.wait(2 * _RETRY)
            try:
                self._member.check()
                if self.owned is not None and (self._paused or len(self.lanes) < len(self.owned)):
                    await self._take(self.owned)
            except (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError) as error:
                raise UserError(f"not authorised to read: {error}") from None
            except errors.InvalidSessionTimeoutError:
                raise UserError("--session-timeout is outside the range that the broker allows") from None
            except errors.InconsistentGroupProtocolError:
                raise UserError(f"group {self._settings.group} is in use by another program") from None
            except FAILURES as error:
                self._metrics.errors["fetch"] += 1
                log.error("a call to the group's coordinator failed, and will be tried again: %s", type(error).__name__)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_INTERVAL)
            owned = self.owned
            points = await self._published(self.lanes.values())  # however long that takes, as under a quota
            if self.owned is owned and owned:
                await self._commit(points, self._call_timeout, insist=False)

    async def _take(self, owned: frozenset[TopicPartition]) -> None:
        """Start each partition where its last commit says. If that commit is our own, go on with the work in hand."""
        missing = owned - self.lanes.keys()
        async with asyncio.timeout(self._call_timeout):
            commits = await self._member.committed(missing) if missing else {}
        if self.owned is not owned:
            return
        for tp, commit in commits.items():
            if tp in self._paused and self._paused[tp].committed == commit:
                self.lanes[tp] = self._paused.pop(tp)
            else:
                self.lanes[tp] = Lane(tp, commit, self._pipeline, self._metrics)
        while self._paused:
            self._worker.forget(self._paused.popitem()[1])
        self._on_new_lanes()

    async def _drain(self, lanes: list[Lane]) -> bool:
        deadline = time.monotonic() + self._settings.drain_timeout
        try:
            async with asyncio.timeout(self._settings.drain_timeout):
                points = await self._published(lanes)
        except TimeoutError as error:
            return self._not_committed(error)
        return await self._commit(points, deadline - time.monotonic(), insist=True)

    async def _published(self, lanes: Iterable[Lane]) -> dict[Lane, Checkpoint]:
        """Note how far work has gone, and wait until the broker has its verdicts. Only that may be committed."""
        points = {lane: lane.partition.checkpoint() for lane in lanes if lane.placed and not self._worker.crashed}
        await self._publisher.flush()
        return points

    async def _commit(self, points: dict[Lane, Checkpoint], seconds: float, insist: bool) -> bool:
        try:
            async with asyncio.timeout(seconds), self._committing:
                while error := await self._store(
                    {lane: (point.offset, point.metadata(self._metadata_room)) for lane, point in points.items()}
                ):
                    if isinstance(error, errors.OffsetMetadataTooLargeError):
                        self._metadata_room //= 2
                    elif not (insist and _may_pass(error)):
                        raise error
                    await asyncio.sleep(_RETRY)
        except FAILURES as error:
            return self._not_committed(error)
        self.commits_fail_since = None
        return True

    def _not_committed(self, error: Exception) -> bool:
        self._metrics.errors["commit"] += 1
        self.commits_fail_since = self.commits_fail_since or time.monotonic()
        log.warning("offsets were not committed, so some verdicts may be repeated: %s", type(error).__name__)
        return False

    async def _store(self, commits: dict[Lane, Commit]) -> Exception | None:
        """Try once to commit those that are new. Gives one of the errors."""
        news = {lane: commit for lane, commit in commits.items() if commit != lane.committed}
        try:
            outcomes = await self._member.commit({lane.tp: commit for lane, commit in news.items()}) if news else {}
        except FAILURES as error:
            return error
        for lane, commit in news.items():
            if lane.tp in outcomes and outcomes[lane.tp] is None:
                lane.committed = commit
        # The offsets of a topic that was deleted have no use.
        gone = errors.UnknownTopicOrPartitionError
        return next((error for error in outcomes.values() if error and not isinstance(error, gone)), None)


def _may_pass(error: Exception) -> bool:
    return not isinstance(error, errors.KafkaError) or error.retriable
