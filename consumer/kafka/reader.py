"""The main loop: fetch, judge, hand to the publisher. It also takes and gives up partitions."""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors

from consumer.documents.judge import Judge
from consumer.errors import Rejection, UserError
from consumer.kafka.assignment import Assignment
from consumer.kafka.batches import Batch
from consumer.kafka.connection import FAILURES
from consumer.kafka.publisher import Publisher
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.settings import Settings
from consumer.stream.pipeline import Pipeline

log = logging.getLogger(__name__)

POLL_MS = 100
_TURN = 0.0005  # seconds of judging before other tasks get theirs; a fetch or a delivery takes about ten turns
_CALL_TIMEOUT = 10
_COMMIT_INTERVAL = 1


class Reader(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self,
        settings: Settings,
        judge: Judge,
        consumer: AIOKafkaConsumer,
        publisher: Publisher,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._settings = settings
        self._judge = judge
        self._consumer = consumer
        self._publisher = publisher
        self._metrics = metrics
        self._health = health
        self.assignment: Assignment | None = None
        self._committer: asyncio.Task[None] | None = None
        self._releasing: asyncio.Task[bool] | None = None
        self._refetched: dict[TopicPartition, int] = {}

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        pipeline = Pipeline(self._judge, self._settings.format, self._settings.chunking, self._publisher.outbox)
        self.assignment = Assignment(self._consumer, assigned, pipeline)
        self._committer = asyncio.create_task(self._keep_committing(self.assignment))
        self._releasing = None
        self._health.joined = True
        self._metrics.lost.update({tp.topic: 0 for tp in assigned})
        self._metrics.rebalances += 1
        log.info(
            "assigned %d partitions", len(assigned), extra={"partitions": [f"{t}:{p}" for t, p in sorted(assigned)]}
        )

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        await self.release()

    async def release(self) -> bool:
        """Stop judging, then publish and commit what is done. Whether that succeeded in time."""
        if self.assignment and self._committer:
            self.assignment.active = False
            self._committer.cancel()
            self._releasing = asyncio.create_task(self._commit(self.assignment, self._settings.consuming.drain_timeout))
            self.assignment = None
        return await self._releasing if self._releasing else True

    async def run(self) -> None:
        while True:
            try:
                await self._step()
            except (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError) as error:
                raise UserError(f"not authorised to read: {error}") from None
            except errors.InvalidSessionTimeoutError:
                raise UserError("--session-timeout is outside the range that the broker allows") from None
            except errors.InconsistentGroupProtocolError:
                raise UserError(f"group {self._settings.consuming.group} is in use by another program") from None
            except FAILURES as error:
                self._metrics.errors["fetch"] += 1
                log.error("reading failed, and will be tried again: %s", type(error).__name__)
                await asyncio.sleep(0.5)

    async def _step(self) -> None:
        if self.assignment and not self.assignment.restored:
            async with asyncio.timeout(_CALL_TIMEOUT):
                await self.assignment.restore(self._settings.consuming.start_from)
        fetched = await self._fetch()
        assignment = self.assignment
        if assignment is None:
            return
        turn_ends = time.monotonic() + _TURN
        for _ in self._work(assignment, fetched):
            if time.monotonic() > turn_ends or self._publisher.full:
                self._health.beat()
                await self._publisher.make_room(more_coming=True)
                if not assignment.active:
                    return
                turn_ends = time.monotonic() + _TURN
        if fetched or self._fetches_arrive(assignment):
            self._health.beat()
        assignment.pipeline.assembler.expire()
        await self._publisher.make_room(more_coming=False)

    async def _fetch(self) -> dict[TopicPartition, list[Batch]]:
        try:
            return dict(await self._consumer.getmany(timeout_ms=POLL_MS))
        except errors.NoOffsetForPartitionError:
            pass  # `restore` is about to choose one
        except errors.OffsetOutOfRangeError as error:
            if assignment := self.assignment:
                for tp in error.args[0].keys() & assignment.partitions.keys():
                    async with asyncio.timeout(_CALL_TIMEOUT):
                        self._metrics.lost[tp.topic] += await assignment.reenter_log(tp)
                    self._metrics.errors["offset_out_of_range"] += 1
        return {}

    def _work(self, assignment: Assignment, fetched: dict[TopicPartition, list[Batch]]) -> Iterator[None]:
        pipeline, max_bytes = assignment.pipeline, self._settings.limits.max_batch_bytes
        while fetched:
            tp, batches = fetched.popitem()
            partition = assignment.partitions[tp]
            for batch in batches:
                if not batch.intact and self._refetched.get(tp) != partition.position:
                    # The damage may have happened on the way, so the batch gets a second chance.
                    self._refetched[tp] = partition.position
                    self._consumer.seek(tp, partition.position)
                    break
                try:
                    yield from pipeline.process(partition, batch.records(max_bytes))
                except Rejection as why:
                    yield from pipeline.reject_unreadable(partition, batch.offsets, batch.timestamp, why)
                partition.position = max(partition.position, batch.next_offset)
                yield

    def _fetches_arrive(self, assignment: Assignment) -> bool:
        """`getmany` gives nothing both on an idle topic and when fetching has stopped; this tells them apart."""
        lately = (time.time() - 5) * 1000
        times = (self._consumer.last_poll_timestamp(tp) or 0 for tp in assignment.owned & self._consumer.assignment())
        return not assignment.owned or any(fetched_at > lately for fetched_at in times)

    async def _keep_committing(self, assignment: Assignment) -> None:
        while True:
            await asyncio.sleep(_COMMIT_INTERVAL)
            await self._commit(assignment, _CALL_TIMEOUT)

    async def _commit(self, assignment: Assignment, seconds: float) -> bool:
        try:
            async with asyncio.timeout(seconds):
                await assignment.commit(self._publisher)
        except FAILURES as error:
            self._metrics.errors["commit"] += 1
            log.warning("offsets were not committed, so some verdicts may be repeated: %s", type(error).__name__)
            return False
        return True
