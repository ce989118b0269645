"""One try at sending a chunked document."""

import sys
import zlib

from consumer.documents.judge import Reading
from consumer.documents.steps import Steps
from consumer.documents.texts import lasting_headers, memory_of
from consumer.stream.record import Record
from consumer.verdicts import Origin
from hanenc_core.crawl.headers import Header

CHECKSUM_BYTES = 4
_NONE: list[Header] = []
_OWN_BYTES = 900  # this object, its helpers and the tables that hold it; tracemalloc counts 830


def checksum(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(CHECKSUM_BYTES)


def checksum_at(checksums: bytes | bytearray, number: int) -> bytes:
    """That of a chunk, from those of all chunks in order; empty if it is not among them."""
    return bytes(checksums[number * CHECKSUM_BYTES : (number + 1) * CHECKSUM_BYTES])


class Attempt:
    __slots__ = ("announced", "checksums", "headers", "key", "offset", "origin", "reading", "retry")

    def __init__(self, first: Record, origin: Origin, reading: Reading) -> None:
        self.offset = first.offset
        self.key = first.key
        self.headers = lasting_headers(first.headers, {}) if reading.transcript else _NONE
        """Those that its text will have."""
        self.origin = origin
        self.reading = reading
        self.checksums = bytearray()
        """Of each chunk read, to tell a repeated chunk from a different one."""
        self.announced = False
        """Whether its early verdict is out."""
        self.retry: Attempt | None = None
        """A later try whose chunks have all been the same as this one's so far."""

    @property
    def next_number(self) -> int:
        return len(self.checksums) // CHECKSUM_BYTES

    @property
    def memory(self) -> int:
        held = (self.key, self.origin.url, self.origin.doc_id, self.origin.source, self.origin.uid, self.checksums)
        own = _OWN_BYTES + sum(map(sys.getsizeof, held)) + self.reading.memory + memory_of(self.headers)
        own += memory_of([(name, value.encode()) for name, value in (self.origin.headers or {}).items()])
        return own + (self.retry.memory if self.retry else 0)

    @property
    def spooled_bytes(self) -> int:
        return self.reading.spooled_bytes + (self.retry.spooled_bytes if self.retry else 0)

    def feed(self, value: bytes, its_checksum: bytes) -> Steps[None]:
        yield from self.reading.feed(value)
        self.checksums += its_checksum
