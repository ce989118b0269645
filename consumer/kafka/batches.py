"""Cuts what was fetched from a partition into record batches, and tells which of them hold records to judge.

The layout is that of https://kafka.apache.org/documentation/#recordbatch.
"""

import struct
import zlib
from collections.abc import Iterator

import google_crc32c
from msgspec import Struct

from consumer.kafka.adapter import DefaultRecordBatch
from consumer.kafka.protocol import Answer, Question
from consumer.stream.epochs import UNKNOWN
from consumer.stream.record import NO_TIMESTAMP

_FRAME = struct.Struct(">qi4xb")  # offset, length and magic, which all message formats share
_FRAME_BYTES = 12  # that the length leaves out
_MAGIC_AT = 16
_HEADER = struct.Struct(">12xixIhiqqq6xi")
HEADER_BYTES = _HEADER.size
ATTRIBUTES_AT = 21
_TRANSACTIONAL, _CONTROL = 0x10, 0x20
_ABORT = b"\0\0"


class Batch(Struct, gc=False):
    after: int
    """The broker has said that the log holds nothing from this offset up to the batch."""
    after_epoch: int
    first_offset: int
    next_offset: int
    epoch: int
    timestamp: int
    data: bytes
    """Empty if it holds nothing to judge: a marker, an aborted transaction, or only what compaction has removed."""
    intact: bool = True
    legacy: bool = False


def batches_in(answer: Answer, question: Question) -> Iterator[Batch]:
    """The whole batches. A damaged one comes last, as its header may have misled about the others."""
    data, at = answer.data, 0
    after, after_epoch = question.offset, question.last_epoch
    aborts = sorted(answer.aborted, key=lambda abort: abort[1], reverse=True)
    aborting: set[int] = set()
    while at + _FRAME.size <= len(data):
        offset, length, magic = _FRAME.unpack_from(data, at)
        end = at + _FRAME_BYTES + length
        if not at + (HEADER_BYTES if magic >= 2 else _FRAME.size) <= end <= len(data):
            return
        own, at = bytes(data[at:end]), end
        if magic < 2:  # its offset is that of its last record
            intact = int.from_bytes(own[_FRAME_BYTES:_MAGIC_AT]) == zlib.crc32(own[_MAGIC_AT:])
            batch = Batch(after, after_epoch, after, offset + 1, UNKNOWN, NO_TIMESTAMP, own, intact, legacy=True)
        else:
            epoch, crc, attributes, last, _, timestamp, producer, count = _HEADER.unpack_from(own)
            intact = crc == google_crc32c.value(memoryview(own)[ATTRIBUTES_AT:])
            batch = Batch(after, after_epoch, offset, offset + last + 1, epoch, timestamp, own, intact)
            if intact and attributes & _TRANSACTIONAL:
                while aborts and aborts[-1][1] < batch.next_offset:
                    aborting.add(aborts.pop()[0])
                if attributes & _CONTROL and count and _is_abort_marker(own):
                    aborting.discard(producer)
            if attributes & _CONTROL or not count or (attributes & _TRANSACTIONAL and producer in aborting):
                batch.data = b""
        # No checksum covers a batch's first offset. The watermark is read before the records, so it may be behind.
        if not batch.intact or batch.first_offset > max(after, answer.high_watermark):
            following = _FRAME.unpack_from(data, end)[0] if end + _FRAME.size <= len(data) else answer.end
            yield _damaged(batch, following)
            return
        if batch.next_offset > after:
            yield batch
            after, after_epoch = batch.next_offset, batch.epoch


def _is_abort_marker(batch: bytes) -> bool:
    """A marker's key is a version and a type, of two bytes each."""
    return bool(next(DefaultRecordBatch(batch)).key[2:4] == _ABORT)


def _damaged(batch: Batch, following: int) -> Batch:
    """Its header may be damaged too, so it stands for no offset of the batch that follows."""
    next_offset = max(batch.after + 1, min(batch.next_offset, following))
    first = batch.first_offset if batch.first_offset < next_offset else batch.after
    return Batch(batch.after, batch.after_epoch, first, next_offset, batch.epoch, batch.timestamp, b"", intact=False)
