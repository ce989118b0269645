"""How far work on one input partition has gone, and so which offset is safe to commit."""

from collections import OrderedDict
from itertools import islice

from consumer.documents.headers import DOC_ID, SOURCE, URL
from consumer.stream.attempt import Attempt
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.record import Record
from consumer.verdicts import Origin, make_origin

CLOSED_IN_CHECKPOINT = 100


class Partition:
    def __init__(self, topic: str, number: int, start: Checkpoint) -> None:
        self.topic = topic
        self.number = number
        self._id_prefix = f"{topic}:{number}:"
        self.position = start.offset
        """Every record before this has been dealt with, and its verdicts are in an outbox."""
        self.end: int | None = None
        """The log's end, when the broker was last asked."""
        self.replay_to = start.read_to
        """Records before this were read by an earlier owner."""
        self._owed = frozenset(start.unfinished)
        self._listed_to = start.listed_to
        self.unfinished: dict[bytes, Attempt] = {}
        """By the digest of the doc-id."""
        self.closed = OrderedDict(start.closed)
        """Chunked documents that had their verdict lately: the first chunks' checksums, or none if it was rejected."""

    def origin(self, record: Record, headers: dict[str, str]) -> Origin:
        doc_id = headers.get(DOC_ID) or None
        if doc_id is None and (key := record.key) is not None:
            doc_id = key.decode("utf-8", "backslashreplace")
        id = f"{self._id_prefix}{record.offset}"
        return make_origin(id, record.timestamp, doc_id, headers.get(SOURCE), headers.get(URL) or None, self.topic)

    def owes_verdict(self, first_offset: int) -> bool:
        """Whether no earlier owner finished the chunked document that starts there."""
        return first_offset >= self._listed_to or first_offset in self._owed

    def jump(self, offset: int) -> None:
        """Go on from elsewhere, because the log no longer has the position. What earlier owners did is then unknown."""
        self.position = offset
        self.replay_to = self._listed_to = 0

    def checkpoint(self) -> Checkpoint | None:
        """What may be committed once the outbox is acknowledged. None while the last commit still knows more."""
        if self.position < self.replay_to:
            return None
        starts = tuple(sorted(attempt.offset for attempt in self.unfinished.values()))
        closed = tuple(islice(reversed(self.closed.items()), CLOSED_IN_CHECKPOINT))[::-1]
        return Checkpoint(min((self.position, *starts[:1])), self.position, starts, self.position, closed)
