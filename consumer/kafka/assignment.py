"""The partitions that this process owns from one rebalance to the next: where each starts, and what is committed."""

import asyncio
import logging
from collections.abc import Collection

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition, errors

from consumer.kafka.publisher import Publisher
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.partition import Partition
from consumer.stream.pipeline import Pipeline

log = logging.getLogger(__name__)

_METADATA_ROOM = 4096  # the broker's default offset.metadata.max.bytes


class Assignment:
    def __init__(self, consumer: AIOKafkaConsumer, owned: Collection[TopicPartition], pipeline: Pipeline) -> None:
        self._consumer = consumer
        self.owned = frozenset(owned)
        self.pipeline = pipeline
        self.partitions: dict[TopicPartition, Partition] = {}
        """Empty until `restore`."""
        self.active = True
        """False from the moment that the partitions are being given up."""
        self._committed: dict[TopicPartition, Checkpoint] = {}
        self._commit_lock = asyncio.Lock()
        self._metadata_room = _METADATA_ROOM
        consumer.pause(*owned)

    @property
    def restored(self) -> bool:
        return len(self.partitions) == len(self.owned)

    async def restore(self, start_from: str) -> None:
        """Start each partition where its last commit says."""
        # The public `committed` leaves out the metadata.
        commits = await self._consumer._coordinator.fetch_committed_offsets(self.owned)
        starts = {tp: Checkpoint.restore(commit.offset, commit.metadata) for tp, commit in commits.items()}
        if new := list(self.owned - starts.keys()):
            ask = self._consumer.beginning_offsets if start_from == "earliest" else self._consumer.end_offsets
            starts |= {tp: Checkpoint(offset) for tp, offset in (await ask(new)).items()}
        if self.active:
            for tp, start in starts.items():
                self.partitions[tp] = Partition(tp.topic, tp.partition, start)
                self._consumer.seek(tp, start.offset)
            self._consumer.resume(*self.owned)

    async def reenter_log(self, tp: TopicPartition) -> int:
        """Move a position that the log no longer has to the log's start. Gives the number of offsets lost unread."""
        start: int = (await self._consumer.beginning_offsets([tp]))[tp]
        if not self.active:
            return 0
        partition = self.partitions[tp]
        lost = max(0, start - partition.position)
        if lost:
            problem = f"{lost} records were deleted before they were judged, from offset {partition.position}"
        else:
            problem = f"the log ends before offset {partition.position}, so it is judged again from its start"
        where = f"{tp.topic}:{tp.partition}"
        log.error("%s: %s", where, problem, extra={"about": where})
        partition.jump(start)
        self._consumer.seek(tp, start)
        return lost

    async def commit(self, publisher: Publisher) -> None:
        """Note how far work has gone, wait until the broker has its verdicts, and only then commit."""
        async with self._commit_lock:
            points = {tp: partition.checkpoint() for tp, partition in self.partitions.items()}
            news = {tp: point for tp, point in points.items() if point and point != self._committed.get(tp)}
            await publisher.flush()
            while news:
                offsets = {tp: OffsetAndMetadata(p.offset, p.metadata(self._metadata_room)) for tp, p in news.items()}
                try:
                    # The public `commit` refuses from the moment that a pattern matches a new topic, which is before
                    # these partitions are revoked. The broker still checks that we own them.
                    await self._consumer._coordinator.commit_offsets(None, offsets)
                except errors.OffsetMetadataTooLargeError:
                    self._metadata_room //= 2
                else:
                    self._committed |= news
                    return
