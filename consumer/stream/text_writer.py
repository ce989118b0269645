"""Puts each document's text in the outbox: in one record if it fits, and else in chunks."""

import secrets
from collections import deque
from collections.abc import Iterator, Sequence

from consumer.documents.headers import VERDICT
from consumer.documents.judge import Reading
from consumer.documents.steps import Steps
from consumer.documents.texts import Text, in_form, lasting_headers, memory_of, text_of
from consumer.settings import TextForm
from consumer.stream.budget import Budget
from consumer.stream.message import Message
from consumer.stream.outbox import Outbox
from consumer.stream.outputs import TEXTS
from consumer.stream.partition import Partition
from consumer.stream.record import Record, value_of
from consumer.verdicts import Judged, encode
from hanenc_core.crawl.headers import DOC_ID, Chunk, Header
from hanenc_core.encodings import decode_as

RECORD_BYTES = 1_000_000
"""What brokers and clients take by default."""
_LEAST_RECORD_BYTES = 8 << 10  # a topic that refuses so little is at fault, and is waited for
_LEAST_VALUE_BYTES = 1024
_MAX_KEY_BYTES = 256 << 10
_MOST_MEMORY = 6 << 20  # a few pieces of text, and two records
_MEMORY_PER_BYTE = 12  # of a document that is smaller than those


class TextWriter:
    def __init__(self, form: TextForm, record_bytes: int, budget: Budget, outbox: Outbox) -> None:
        self._form = form
        self._budget = budget
        self._outbox = outbox
        self.signature: Header = "hanenc-writer", secrets.token_hex(4).encode()
        """Tells its chunks from those of a process that has lost the partition and does not know it yet."""
        self._most_bytes = self.record_bytes = record_bytes
        """The most for key, headers and value together. It falls if the topic refuses a record."""

    def write(
        self,
        reading: Reading,
        verdict: Judged,
        key: bytes | None,
        headers: list[Header],
        partition: Partition,
        offset: int,
    ) -> Steps[None]:
        """`offset` is the document's first. Only the repair may raise `Rejection`, and that comes before any record."""
        if verdict.encoding is None:
            return
        assert reading.transcript
        working = text_of(reading.transcript, verdict.encoding, reading.content_type, self._form, reading.text_form)
        text = yield from self._budget.limited(working, partition, offset)
        memory = min(_MEMORY_PER_BYTE * reading.size, _MOST_MEMORY)
        yield from (memory for _ in self._put(text, verdict, key, headers, partition.number))

    def write_plain(self, record: Record, content_type: str | None, verdict: Judged, input_partition: int) -> None:
        """The same in one step, for a small, raw record that is not garbled."""
        if verdict.encoding:
            text = in_form(iter([decode_as(value_of(record), verdict.encoding)]), content_type, self._form)
            deque(self._put(text, verdict, record.key, lasting_headers(record.headers, {}), input_partition), 0)

    def _put(
        self, text: Text, verdict: Judged, key: bytes | None, headers: list[Header], input_partition: int
    ) -> Iterator[None]:
        """It pauses after each piece."""
        headers = [*headers, *text.headers, (VERDICT, encode(verdict))]
        record = TextRecord(key, b"", headers, input_partition, verdict, self)
        if key and len(key) > _MAX_KEY_BYTES:
            record.key_by_uid()
        held = bytearray()
        for piece in text.pieces:
            held += piece.encode()
            while len(held) > (room := record.room()):
                record.value = _take_characters(held, room)
                following = record.followed_by(b"")
                self._outbox.put(TEXTS, record)
                record = following
            yield
        record.value = bytes(held)
        self._outbox.put(TEXTS, record)
        if record.number:  # the topic's limit may have been raised since
            self.record_bytes = min(self.record_bytes + self.record_bytes // 16, self._most_bytes)


class TextRecord(Message, gc=False):
    """A whole text, or a chunk. Each chunk knows the next, so that all can be numbered anew if one must be divided."""

    writer: TextWriter
    number: int | None = None
    following: TextRecord | None = None
    about: Sequence[Header] = ()
    """A chunk's headers without those of the chunk format."""

    def room(self) -> int:
        return max(self.writer.record_bytes - len(self.key or b"") - memory_of(self.headers), _LEAST_VALUE_BYTES)

    def followed_by(self, value: bytes) -> TextRecord:
        """Insert a chunk after this one."""
        self.about = self.about or self.headers
        self.following = TextRecord(
            self.key, value, [], self.input_partition, self.verdict, self.writer, 0, self.following, self.about
        )
        for number, chunk in enumerate(self._chain(), self.number or 0):
            chunk._place(number)
        return self.following

    def lighter(self) -> Sequence[Message]:
        value = bytearray(self.value or b"")
        size = len(value) + len(self.key or b"") + memory_of(self.headers)
        if size <= _LEAST_RECORD_BYTES:
            return ()
        if len(value) <= _LEAST_VALUE_BYTES:
            return super().lighter() or self._without_longest_header()
        if len(value) > size // 2:  # else the fault is this document's, and others need not be cut so small
            self.writer.record_bytes = min(self.writer.record_bytes, max(size // 2, _LEAST_RECORD_BYTES))
        room = max(min(self.room(), len(value) // 2 + 4), _LEAST_VALUE_BYTES)
        self.value, parts = _take_characters(value, room), [self]
        while value:
            parts.append(parts[-1].followed_by(_take_characters(value, room)))
        return parts

    def _without_longest_header(self) -> Sequence[Message]:
        """The verdict stays, as the output topic must take that too."""
        *others, verdict = self.about or self.headers
        spare = [header for header in others if header[0].lower() != DOC_ID and not header[0].startswith("hanenc-")]
        if not spare:
            return ()
        others.remove(max(spare, key=lambda header: memory_of([header])))
        for chunk in self._chain():
            chunk.about = chunk.headers = [*others, verdict]
            if chunk.number is not None:
                chunk._place(chunk.number)
        return (self,)

    def _chain(self) -> Iterator[TextRecord]:
        chunk: TextRecord | None = self
        while chunk:
            yield chunk
            chunk = chunk.following

    def _place(self, number: int) -> None:
        has_own_id = any(name.lower() == DOC_ID and value for name, value in self.about)
        others = [header for header in self.about if header[0].lower() != DOC_ID]
        doc_id = self.verdict.doc_id if has_own_id else self.verdict.uid
        chunk = Chunk(str(doc_id), number, self.following is None)
        self.number, self.headers = number, [*chunk.headers(), self.writer.signature, *others]


def _take_characters(utf8: bytearray, size: int) -> bytes:
    """Takes off its start as many whole characters as fit."""
    while size < len(utf8) and utf8[size] & 0xC0 == 0x80:
        size -= 1
    taken = bytes(memoryview(utf8)[:size])
    del utf8[:size]
    return taken
