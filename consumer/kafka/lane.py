"""One partition's way from fetched batches to verdicts. It does no I/O.

Only a lane moves its partition's position, and only over a batch whose records have their verdicts, or on the broker's
word that the log has changed. Each fetched item says from which offset it follows. One that does not follow from the
position is dropped and asked for again, so no lost, late or repeated answer can skip a record.
"""

import logging
import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from aiokafka import TopicPartition

from consumer.documents.steps import Steps
from consumer.errors import Rejection
from consumer.kafka.adapter import Commit
from consumer.kafka.batches import Batch
from consumer.kafka.protocol import Leader, Question, partition_name
from consumer.kafka.records import runs_in
from consumer.monitoring.metrics import Metrics, Reset
from consumer.stream import epochs
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.partition import Partition
from consumer.stream.pipeline import Pipeline
from consumer.stream.stretch import Stretch

log = logging.getLogger(__name__)

RECREATED = "the topic was deleted and made again, so it is judged from its start"
_OBJECT_BYTES = 250


class Diverged(NamedTuple):
    """The log was cut. It shares at most `epoch` with what we read, and has that up to `end`."""

    after: int
    epoch: int
    end: int


class OutOfRange(NamedTuple):
    after: int
    log_start: int


class Recreated(NamedTuple):
    after: int
    topic_id: str


News = Diverged | OutOfRange | Recreated


def _memory_of(item: Batch | News) -> int:
    return _OBJECT_BYTES + len(item.data) if isinstance(item, Batch) else _OBJECT_BYTES


class Lane:
    def __init__(self, tp: TopicPartition, committed: Commit | None, pipeline: Pipeline, metrics: Metrics) -> None:
        self.tp = tp
        self._pipeline = pipeline
        self._metrics = metrics
        self.committed = committed
        """What the coordinator was last known to have."""
        self.placed = committed is not None
        """Without a commit, a lane has no position until the log's leader tells where to start."""
        start = Checkpoint.restore(*committed) if committed else Checkpoint(0)
        self.partition = Partition(tp.topic, tp.partition, start)

        self._queue: deque[Batch | News] = deque()
        self.queued_bytes = 0
        self._next: tuple[int, int] | None = None
        """The offset and epoch that follow what is queued or in hand."""
        self._refetched_at: int | None = None
        self.question: Question | None = None
        """The one fetch whose answer is still wanted."""

        self.work: Iterator[int] | None = None
        self.needs = 0
        """Bytes of memory for the next step of `work`; 0 between batches."""
        self.stretch: Stretch | None = None
        """Set if only the documents of a stretch of time are wanted."""
        self.served = 0.0
        """Seconds of the worker's time, for fairness."""

        self.end: int | None = None
        """Where the log's committed records end. While the lane is too busy for a fetch, open transactions count."""
        self.exists = True
        self.trouble: str | None = None
        self.retry_at = 0.0
        self.heard_at = self.fed_at = -math.inf

    @property
    def idle(self) -> bool:
        return not (self._queue or self.work)

    @property
    def has_news(self) -> bool:
        """Whether something is queued that will move the position, so that fetching ahead is of no use."""
        return bool(self._queue) and not isinstance(self._queue[-1], Batch)

    @property
    def is_behind(self) -> bool:
        """Whether the log is known to hold more than has been fetched."""
        return self._following()[0] < (self.end or 0)

    def place(self, offset: int, leader: Leader) -> None:
        self._begin(Checkpoint(offset, topic_id=leader.topic_id))
        self.placed = True

    def ask(self, leader: Leader) -> Question | None:
        """What to fetch next. None if the topic turns out to be another than the one that was read."""
        offset, epoch = self._following()
        self.partition.topic_id = self.partition.topic_id or leader.topic_id
        if leader.topic_id not in (self.partition.topic_id, ""):
            self.add(Recreated(offset, leader.topic_id))
            return None
        self.question = Question(leader, offset, epoch)
        return self.question

    def add(self, item: Batch | News) -> None:
        self._queue.append(item)
        self.queued_bytes += _memory_of(item)
        if isinstance(item, Batch):
            self._next = item.next_offset, item.epoch

    def caught_up(self, leader: Leader) -> None:
        """The log ends at the position. Without a batch to tell it, the leader's epoch will show a later cut."""
        if self.idle and not self.partition.epochs:
            self.partition.enter(leader.epoch)

    def shed(self) -> None:
        """Drop what is queued, to make room for other partitions. It will be fetched again."""
        if self._queue:
            first = self._queue[0]
            self._next = (first.after, first.after_epoch) if isinstance(first, Batch) else self._next
            self._queue.clear()
        self.queued_bytes, self.question = 0, None

    def close(self) -> None:
        """Give the partition up. If it was deleted, no next owner will finish its documents."""
        if not self.exists:
            self._pipeline.assembler.cut_off(self.partition, 0)
            if lost := max(0, (self.end or 0) - self.partition.read_to):
                self._lose(lost, "with their topic before they were judged")
        self._pipeline.assembler.forget(self.partition)
        self.work = None

    def _following(self) -> tuple[int, int]:
        if self.idle or self._next is None:
            self._next = self.partition.position, epochs.epoch_at(self.partition.epochs, self.partition.position)
        return self._next

    def _start_over(self) -> None:
        self.shed()
        self._next = None

    def steps(self) -> Steps[None]:
        """Deal with all that is queued."""
        while self._queue:
            yield _memory_of(self._queue[0])
            if self._queue:  # it may have been shed meanwhile
                yield from self._take(self._queue.popleft())
            yield 0

    def _take(self, item: Batch | News) -> Steps[None]:
        self.queued_bytes -= _memory_of(item)
        if item.after != self.partition.position:
            self._start_over()
        elif isinstance(item, Batch):
            yield from self._judge(item)
        else:
            self._follow(item)
            self._start_over()

    def _judge(self, batch: Batch) -> Steps[None]:
        partition, pipeline, size = self.partition, self._pipeline, _memory_of(batch)
        if not batch.intact and self._refetched_at != partition.position:
            # The damage may have happened on the way, so the batch gets a second chance.
            self._refetched_at = partition.position
            self._start_over()
            return
        if partition.is_replaced(max(batch.first_offset, partition.position), batch.epoch):
            self._cut(partition.position)
            return
        partition.enter(batch.epoch)
        try:
            for records, partition.unpacking in runs_in(batch, pipeline.budget):
                if partition.unpacking:
                    pipeline.budget.check_memory(partition.unpacking)
                    yield size + partition.unpacking
                wanted = self.stretch.select(partition, records) if self.stretch else records
                for memory in pipeline.process(partition, wanted):
                    yield size + partition.unpacking + memory
        except Rejection as why:
            offsets = range(batch.first_offset, batch.next_offset)
            yield from (size for _ in pipeline.reject_batch(partition, offsets, batch.timestamp, why.bare()))
        partition.position = batch.next_offset
        self._end_replay()

    def _end_replay(self) -> None:
        if self.partition.unseen and self.partition.position >= self.partition.replay_to:
            self._pipeline.assembler.reject_lost(self.partition, range(self.partition.position))

    def _follow(self, news: News) -> None:
        partition = self.partition
        match news:
            case Recreated():
                self._report("recreated", RECREATED)
                self._restart(Checkpoint(0, topic_id=news.topic_id))
            case Diverged():
                self._cut(epochs.common_end(partition.epochs, news.epoch, news.end))
            case OutOfRange() if news.log_start > partition.position:
                self._metrics.errors["offset_out_of_range"] += 1
                if lost := partition.skip_to(news.log_start):
                    self._lose(lost, f"before they were judged, from offset {news.after}")
                self._end_replay()
            case OutOfRange():
                self._metrics.errors["offset_out_of_range"] += 1
                self._report("truncated", f"the log ends before offset {news.after}, so it is judged from its start")
                self._restart(Checkpoint(news.log_start, topic_id=partition.topic_id))

    def _cut(self, offset: int) -> None:
        if dropped := self.partition.read_to - offset:
            problem = f"Kafka dropped {dropped} offsets that had been read, as after an unclean election"
            self._report("truncated", f"{problem}; what the log has now is judged from offset {offset}")
        self._pipeline.assembler.cut_off(self.partition, offset)
        self._begin(self.partition.cut_at(offset))

    def _restart(self, start: Checkpoint) -> None:
        """Nothing that was read is in the log any more."""
        self._pipeline.assembler.cut_off(self.partition, 0)
        self._begin(start)

    def _begin(self, start: Checkpoint) -> None:
        """Go on as a new owner would, which reads unfinished documents again as the log has them now."""
        self._pipeline.assembler.forget(self.partition)
        self.partition = Partition(self.tp.topic, self.tp.partition, start)
        self._start_over()

    def _report(self, reason: Reset, problem: str) -> None:
        self._metrics.reset(self.tp.topic, reason)
        where = partition_name(self.tp)
        log.error("%s: %s", where, problem, extra={"about": where})

    def _lose(self, records: int, how: str) -> None:
        """It logs on a line of its own, so that a loss just after a reset is not dropped as a repeat."""
        self._metrics.lose(self.tp.topic, records)
        where = partition_name(self.tp)
        log.error("%s: %d records were deleted %s", where, records, how, extra={"about": where})
