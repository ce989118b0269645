"""Takes a batch's records out of it in steps, holding little more than one at a time.

Small records go in runs through aiokafka's compiled parser. That one builds all of a record at once, and refuses a
header name that is not UTF-8, so the others are read here, field by field.
"""

import io
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from aiokafka import errors

from consumer.documents.codings import PIECE
from consumer.errors import Reason, Rejection
from consumer.kafka.adapter import DefaultRecordBatch, MemoryRecords, decode_varint
from consumer.kafka.batches import ATTRIBUTES_AT, HEADER_BYTES, Batch
from consumer.kafka.compression import CorruptBatch, Unpacker
from consumer.stream.budget import Budget
from consumer.stream.record import MAX_KEY_BYTES, Abridged, Record
from hanenc_core.crawl.headers import MAX_TEXT_BYTES, Header

_RUN_BYTES = 32 << 10
_MAX_HEADERS = _RUN_BYTES // 2  # as many as a small record can have
_WHOLE_HEADER_BYTES = 1 << 20  # past so many, a header is cut; past twice as many, the record is rejected
_CODEC_AT, _CODEC_MASK = ATTRIBUTES_AT + 1, 7
_COUNT_AT = HEADER_BYTES - 4
_LONGEST_NUMBER = 10
_CORRUPT = (CorruptBatch, errors.KafkaError, ValueError)  # the last is how aiokafka refuses a number
_UNREADABLE = "the record's batch can't be taken apart"


class Run(NamedTuple):
    """Some records, or none at a mere pause."""

    records: Iterable[Record]
    memory: int
    """The bytes that decompressing holds, or that its next step needs."""


def runs_in(batch: Batch, budget: Budget) -> Iterator[Run]:
    """It and each run's records raise `Rejection` if the rest of the batch can't be read."""
    if not batch.intact:
        raise Rejection(Reason.UNREADABLE_RECORD, "the record's batch fails its checksum")
    if not batch.data:
        return
    try:
        if batch.legacy:
            yield Run(list(MemoryRecords(batch.data).next_batch()), 0)
        elif len(batch.data) <= _RUN_BYTES and not batch.data[_CODEC_AT] & _CODEC_MASK:
            yield Run(_small_records(batch.data, budget), 0)
        else:
            yield from _Reader(batch.data, budget).runs()
    except _CORRUPT:
        raise Rejection(Reason.UNREADABLE_RECORD, _UNREADABLE) from None


def _small_records(batch: bytes, budget: Budget) -> Iterator[Record]:
    try:
        try:
            yield from DefaultRecordBatch(batch)
        except UnicodeDecodeError:
            for run in _Reader(batch, budget).runs(one_by_one=True):
                yield from run.records  # from the start again: the pipeline skips what it has had
    except _CORRUPT:
        raise Rejection(Reason.UNREADABLE_RECORD, _UNREADABLE) from None


def _value_size(record: bytes, at: int) -> int:
    """From the start of a record, whose length ends at `at`; 0 if its key hides it."""
    _, at = decode_varint(record, at + 1)
    _, at = decode_varint(record, at)
    key_size, at = decode_varint(record, at)
    at += max(key_size, 0)
    return int(decode_varint(record, at)[0]) if at < len(record) - _LONGEST_NUMBER else 0


class _Reader:
    def __init__(self, batch: bytes, budget: Budget) -> None:
        self._budget = budget
        self._head = head = bytearray(batch[:HEADER_BYTES])
        codec = head[_CODEC_AT] & _CODEC_MASK
        head[_CODEC_AT] -= codec
        self._facts = DefaultRecordBatch(bytes(head))
        self._unpacker = Unpacker(codec, memoryview(batch)[HEADER_BYTES:])
        self._ahead = memoryview(b"")
        self._taken = 0
        self._held = 0
        """Bytes of the record being read."""
        self._was_cut = False

    def runs(self, one_by_one: bool = False) -> Iterator[Run]:
        left = int.from_bytes(self._head[_COUNT_AT:])
        if self._unpacker.compressed:
            yield self._pause()
        while left:
            size, count = (0, 0) if one_by_one else self._small_ones(left)
            if count:
                run = b"".join((self._head[:_COUNT_AT], count.to_bytes(4), self._take(size)))
                yield Run(_small_records(run, self._budget), self._memory)
            else:
                records = [(yield from self._record())]
                yield Run(records, self._memory)
                records.clear()
                self._held = 0
            left -= count or 1

    def _small_ones(self, most: int) -> tuple[int, int]:
        """The size and number of the records that come next and make one run."""
        ahead, size, count = self._peek(_RUN_BYTES), 0, 0
        limit = min(len(ahead), _RUN_BYTES)
        start = b"".join((ahead[:limit], bytes(_LONGEST_NUMBER)))  # the compiled decoder checks no bounds
        while count < most:
            length, at = decode_varint(start, size)
            if length <= 0 or at + length > limit:
                break
            size, count = at + length, count + 1
        # A page is small but for its value, which is one object however long it is.
        if not count and limit == _RUN_BYTES and limit < (size := at + length) <= PIECE:
            count = size - _value_size(start, at) < _RUN_BYTES and len(self._peek(size)) >= size
        return size, count

    def _record(self) -> Generator[Run, None, Record]:
        self._was_cut, fault = False, None
        end = self._number() + self._taken
        self._take(len(self._peek(1)[:1]))  # its attributes, of which none is in use
        time, offset = self._facts.first_timestamp + self._number(), self._facts.base_offset + self._number()
        time = self._facts.max_timestamp if self._facts.timestamp_type else time
        key = yield from self._field(self._number(), MAX_KEY_BYTES + 1)
        size = self._number()
        try:
            self._check_value(size)
        except Rejection as why:
            fault = why.bare()
        value = yield from self._field(size, 0 if fault else size)
        headers: list[Header] = []
        try:
            yield from self._headers(headers)
        except Rejection as why:
            fault = why.bare()
        if (rest := end - self._taken) < 0:
            raise CorruptBatch
        if rest:
            yield from self._field(rest, 0)
        fields = offset, time, key, None if fault else value, headers
        return Abridged(*fields, fault) if fault or self._was_cut else Record(*fields)

    def _check_value(self, size: int) -> None:
        if self._unpacker.compressed:
            if size > (limit := self._budget.limits.max_batch_bytes):
                detail = f"the record, taken out of its compressed batch, passes --max-batch-bytes ({limit} bytes)"
                raise Rejection(Reason.BATCH_TOO_LARGE, detail)
            self._budget.check_memory(self._memory + size)

    def _headers(self, headers: list[Header]) -> Generator[Run]:
        room = _WHOLE_HEADER_BYTES
        for number in range(self._number()):
            if number == _MAX_HEADERS or room < -_WHOLE_HEADER_BYTES:
                detail = f"the record has more than {_MAX_HEADERS} headers, or {2 * _WHOLE_HEADER_BYTES} bytes of them"
                raise Rejection(Reason.MEMORY_LIMIT, detail)
            name = (yield from self._field(self._number(), MAX_TEXT_BYTES)) or b""
            value = yield from self._field(self._number(), max(room, MAX_TEXT_BYTES))
            room -= len(name) + len(value or b"")
            headers.append((name.decode("utf-8", "replace"), value))

    def _field(self, size: int, most: int) -> Generator[Run, None, bytes | None]:
        """Pass over so many bytes, and give the first of them."""
        if size < 0:
            return None
        self._was_cut |= size > most
        self._held += min(size, most)
        if size <= len(self._ahead) and size <= _WHOLE_HEADER_BYTES:
            return bytes(self._take(size)[:most])
        kept = io.BytesIO()
        while size:
            yield self._pause()
            if not (piece := self._take(min(size, len(self._peek(1))))):
                raise CorruptBatch
            kept.write(piece[: most - kept.tell()])
            size -= len(piece)
        return kept.getvalue()  # which makes no second copy

    def _number(self) -> int:
        start = bytes(self._peek(_LONGEST_NUMBER)[:_LONGEST_NUMBER])
        value, length = decode_varint(start + bytes(_LONGEST_NUMBER), 0)
        if length > len(start):
            raise CorruptBatch
        self._take(length)
        return int(value)

    def _peek(self, size: int) -> memoryview:
        """At least so many of the next bytes, unless the batch ends first."""
        try:
            while len(self._ahead) < size and (piece := next(self._unpacker.pieces, None)) is not None:
                self._ahead = memoryview(b"".join((self._ahead, piece)) if self._ahead else piece)
        except Rejection:  # which would speak of a document's own compression
            raise CorruptBatch from None
        return self._ahead

    def _take(self, size: int) -> memoryview:
        taken, self._ahead = self._ahead[:size], self._ahead[size:]
        self._taken += size
        return taken

    @property
    def _memory(self) -> int:
        return self._unpacker.memory + self._held if self._unpacker.compressed else 0

    def _pause(self) -> Run:
        return Run((), self._memory)
