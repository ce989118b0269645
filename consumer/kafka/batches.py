"""Makes aiokafka's consumer hand out record batches unopened, and opens them one at a time.

Left to itself, `getmany` decompresses and decodes a whole fetch at once. Then memory has no bound, and one header name
that is not UTF-8 raises, which blocks its partition and drops the records already taken from the others. No public
hook reaches that step, so this module replaces two names in aiokafka's fetcher, and pyproject.toml pins its version.
"""

import struct
from collections.abc import Callable, Iterator

from aiokafka import codec
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.memory_records import MemoryRecords
from aiokafka.record.util import decode_varint_py

from consumer.documents.decompress import Decompressor
from consumer.errors import Reason, Rejection
from consumer.stream.record import Record

# The layout of a batch: https://kafka.apache.org/documentation/#recordbatch
_OFFSET_AND_LENGTH = struct.Struct(">qi")
_MAGIC_AT, _CODEC_AT, _COUNT_AT, _RECORDS_AT = 16, 22, 57, 61
_CODEC_MASK = 7
# These expand 1,000 times and more, so they are read under a limit. Snappy and LZ4 can't.
_LIMITED_CODECS = {1: "gzip", 4: "zstd"}
_OTHER_CODECS: dict[int, Callable[[bytes], bytes]] = {2: codec.snappy_decode, 3: codec.lz4_decode}


class Batch:
    """A record batch as it was fetched. One that holds nothing to judge only moves the position on."""

    __slots__ = ("_data", "_parsed", "_wanted", "intact", "next_offset")

    def __init__(self, data: memoryview, parsed: DefaultRecordBatch, intact: bool, wanted: bool) -> None:
        self._data = data
        self._parsed = parsed
        self._wanted = wanted
        self.intact = intact
        self.next_offset: int = parsed.next_offset

    @property
    def offsets(self) -> range:
        return range(_OFFSET_AND_LENGTH.unpack_from(self._data)[0], self.next_offset)

    @property
    def timestamp(self) -> int:
        return int(getattr(self._parsed, "max_timestamp", -1))

    def records(self, max_bytes: int) -> Iterator[Record]:
        """Its records, decoded one by one. Raises `Rejection` if the rest of them can't be read."""
        if not self.intact:
            raise Rejection(Reason.UNREADABLE_RECORD, "the record's batch fails its checksum")
        if not self._wanted:
            return
        data, parsed = self._data, self._parsed
        try:
            if data[_MAGIC_AT] >= 2 and data[_CODEC_AT] & _CODEC_MASK:
                plain = _uncompressed(data, max_bytes)
                data, parsed = memoryview(plain), DefaultRecordBatch(plain)
            try:
                yield from parsed
            except UnicodeDecodeError:
                yield from _leniently(data, parsed)  # from the start again: the pipeline skips what it has had
        except Exception as error:
            if isinstance(error, Rejection) and error.reason is Reason.DOCUMENT_TOO_LARGE:
                detail = f"the record's batch, decompressed, passes --max-batch-bytes ({max_bytes} bytes)"
                raise Rejection(Reason.BATCH_TOO_LARGE, detail) from None
            detail = f"the record's batch can't be taken apart ({type(error).__name__})"
            raise Rejection(Reason.UNREADABLE_RECORD, detail) from None


def _uncompressed(batch: memoryview, max_bytes: int) -> bytes:
    header, body = bytearray(batch[:_RECORDS_AT]), bytes(batch[_RECORDS_AT:])
    number = header[_CODEC_AT] & _CODEC_MASK
    header[_CODEC_AT] -= number
    if number in _LIMITED_CODECS:
        decompressor = Decompressor(_LIMITED_CODECS[number], max_bytes)
        return b"".join([header, *decompressor.feed(body, last=True)])
    return b"".join([header, _OTHER_CODECS[number](body)])


def _leniently(batch: memoryview, parsed: DefaultRecordBatch) -> Iterator[Record]:
    """The records of an uncompressed batch, with any header name."""
    at = _RECORDS_AT

    def number() -> int:
        nonlocal at
        value, at = decode_varint_py(batch, at)
        return int(value)

    def sized() -> bytes | None:
        nonlocal at
        if (size := number()) < 0:
            return None
        at += size
        return bytes(batch[at - size : at])

    for _ in range(int.from_bytes(batch[_COUNT_AT:_RECORDS_AT])):
        number()  # the record's length
        at += 1  # its attributes
        created, offset = parsed.first_timestamp + number(), parsed.base_offset + number()
        key, value = sized(), sized()
        headers = [((sized() or b"").decode("utf-8", "replace"), sized()) for _ in range(number())]
        yield Record(offset, parsed.max_timestamp if parsed.timestamp_type else created, key, value, headers)


class _Fetched:
    """One partition's part of a fetch response: a `MemoryRecords` that also gives each batch's bytes."""

    def __init__(self, data: bytes) -> None:
        self._data = memoryview(data)
        parser = MemoryRecords(data)
        self.has_next, self.next_batch = parser.has_next, parser.next_batch

    def size_in_bytes(self) -> int:
        return 0  # with more, aiokafka would skip an offset whenever a response holds only part of a batch

    def __iter__(self) -> Iterator[tuple[memoryview, DefaultRecordBatch]]:
        start = 0
        while self.has_next():
            end = start + _OFFSET_AND_LENGTH.size + _OFFSET_AND_LENGTH.unpack_from(self._data, start)[1]
            yield self._data[start:end], self.next_batch()
            start = end


UNOPENED = object()
"""As a consumer's `value_deserializer`, makes its `getmany` give lists of `Batch`. Other consumers are unaffected."""


class _PartitionBatches(fetcher.PartitionRecords):  # type: ignore[misc]
    next_fetch_offset: int

    def _unpack_records(self) -> Iterator[object]:
        return self._batches() if self._value_deserializer is UNOPENED else iter(super()._unpack_records())

    def _batches(self) -> Iterator[Batch]:
        for data, parsed in self._records:
            intact = parsed.validate_crc()
            wanted = not parsed.is_control_batch
            if intact and parsed.producer_id is not None and parsed.is_transactional:
                self._consume_aborted_up_to(parsed.base_offset)
                if parsed.is_control_batch and self._contains_abort_marker(parsed):
                    self._aborted_producers.discard(parsed.producer_id)
                wanted = wanted and parsed.producer_id not in self._aborted_producers
            self.next_fetch_offset = max(self.next_fetch_offset, parsed.next_offset)
            yield Batch(data, parsed, intact, wanted)


fetcher.MemoryRecords = _Fetched
fetcher.PartitionRecords = _PartitionBatches
