"""How far work on one input partition has gone, and so which offset is safe to commit."""

from collections import OrderedDict
from heapq import nlargest
from itertools import islice

from msgspec import UNSET, structs

from consumer.documents.headers import TEXT, read_status
from consumer.stream import epochs
from consumer.stream.attempt import Attempt
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.record import NO_TIMESTAMP, Record
from consumer.verdicts import MAX_COPIED, Origin, make_origin
from hanenc_core.crawl.headers import DOC_ID, HTTP_STATUS, SOURCE, URL

CLOSED_IN_CHECKPOINT = 100
_SLOW_IN_CHECKPOINT = 32
MAX_TICK = 1.0
"""The most seconds that a partition's clock moves at once. Longer silences are outages, and don't count."""


class Partition:
    def __init__(self, topic: str, number: int, start: Checkpoint) -> None:
        self.topic = topic
        self.number = number
        self.topic_id = start.topic_id
        self.epochs = start.epochs
        self._start = start
        self._id_prefix = f"{topic}:{number}:"
        self._uid_prefix = ""
        self.position = start.offset
        """Every record before this has been dealt with, and its verdicts are in an outbox."""
        self.end: int | None = None
        """The log's end when its leader last told it, open transactions included."""
        self.clock = 0.0
        """Seconds during which its leader has answered."""
        self.replay_to = start.read_to
        """Records before this were read by an earlier owner."""
        self._owed = frozenset(start.unfinished)
        self._listed_to = start.listed_to
        self.unseen = set(start.unfinished)
        """Where an earlier owner's unfinished documents start, until their first chunks have been read again."""
        self.unfinished: dict[bytes, Attempt] = {}
        """By the digest of the doc-id."""
        self.closed = OrderedDict(start.closed)
        """Chunked documents that had their verdict lately: the first chunks' checksums, or none if it was rejected."""
        self.spent = {offset: tenths / 10 for offset, tenths in start.spent}
        """Processor seconds that any owner has spent on documents without a verdict yet, by their first offset."""
        self.unpacking = 0
        """Bytes of memory that unpacking its current batch holds."""
        self.failures = 0
        """Internal errors since the last judged document."""
        self._before_failures = start

    @property
    def read_to(self) -> int:
        """How far any owner has read."""
        return max(self.position, self.replay_to)

    def origin(self, record: Record, headers: dict[str, str], copied: tuple[str, ...] = ()) -> Origin:
        """`copied` names the headers that go into the verdict."""
        doc_id = headers.get(DOC_ID) or None
        if doc_id is None and (key := record.key) is not None:
            doc_id = key[TEXT].decode("utf-8", "backslashreplace")
        offset, time = str(record.offset), NO_TIMESTAMP if record.timestamp is None else record.timestamp
        # Where brokers give topics no ids, only the time tells a recreated topic's record from the old one.
        uid = self._uid_prefix + offset if self.topic_id else f"{self._uid_prefix}{offset}:{time}"
        url = headers.get(URL) or None
        origin = make_origin(self._id_prefix + offset, time, doc_id, headers.get(SOURCE), url, self.topic, uid)
        if HTTP_STATUS in headers:
            origin.http_status = read_status(headers[HTTP_STATUS]) or UNSET
        if copied:
            origin.headers = {name: headers[name.lower()][:MAX_COPIED] for name in copied if name.lower() in headers}
        return origin

    def is_replaced(self, offset: int, epoch: int) -> bool:
        """Whether an earlier owner read another batch at that offset."""
        return offset < self.replay_to and epochs.epoch_at(self.epochs, offset) not in (epoch, epochs.UNKNOWN)

    def enter(self, epoch: int) -> None:
        """Note the leader epoch of the records that come next."""
        self._name_epoch(epoch)
        if self.position >= self.replay_to and not (self.epochs and self.epochs[-1][0] == epoch):
            self.epochs = epochs.extended(self.epochs, epoch, self.position)

    def _name_epoch(self, epoch: int) -> None:
        self._uid_prefix = f"{self.topic_id or self.topic}:{self.number}:{epoch}:"

    def origin_of_lost(self, offset: int) -> Origin:
        """All that is known of a record that the log no longer has. Call it between batches."""
        self._name_epoch(epochs.epoch_at(self.epochs, offset))
        return self.origin(Record(offset, NO_TIMESTAMP, None, None, ()), {})

    def tick(self, end: int, seconds: float) -> None:
        """Let time pass, now that the leader has told the log's end."""
        self.end = end
        self.clock += max(0, min(seconds, MAX_TICK))

    def owes_verdict(self, first_offset: int) -> bool:
        """Whether no earlier owner finished the chunked document that starts there."""
        return first_offset >= self._listed_to or first_offset in self._owed

    def skip_to(self, log_start: int) -> int:
        """Go on from the log's start. Gives the number of deleted offsets that may have lacked a verdict."""
        owed = sum(self.position <= offset < min(log_start, self._listed_to) for offset in self._owed)
        lost = owed + max(0, log_start - max(self.position, self._listed_to))
        self.position = log_start
        return lost

    def cut_at(self, offset: int) -> Checkpoint:
        """Where to start anew, if from that offset on the log may have other records. This partition is then spent."""
        self.position = self.replay_to = offset
        self.epochs, self.failures = epochs.cut(self.epochs, offset), 0
        self.spent.pop(offset, None)
        return self.checkpoint()

    def fail(self) -> None:
        """Count an internal error. Commits stay before it until a document is judged, which shows that hanenc works."""
        self._before_failures = self.checkpoint()
        self.failures += 1

    def checkpoint(self) -> Checkpoint:
        """What may be committed once the outbox is acknowledged."""
        if self.failures or self.position < self.replay_to:
            point = self._before_failures if self.failures else self._start
        else:
            starts = tuple(sorted(attempt.offset for attempt in self.unfinished.values()))
            closed = tuple(islice(reversed(self.closed.items()), CLOSED_IN_CHECKPOINT))[::-1]
            read = self.position
            point = Checkpoint(min((read, *starts[:1])), read, starts, read, closed, self.topic_id, self.epochs)
            self.spent = {offset: self.spent[offset] for offset in (*starts, read) if offset in self.spent}
        slowest = nlargest(_SLOW_IN_CHECKPOINT, self.spent, key=self.spent.__getitem__)
        spent = tuple((offset, tenths) for offset in slowest if (tenths := int(10 * self.spent[offset])))
        return structs.replace(point, spent=spent)
