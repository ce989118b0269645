"""gzip, deflate, Brotli and Zstandard behind one streaming interface, whose output comes in bounded pieces."""

import zlib
from collections.abc import Iterator
from compression import zstd
from typing import Protocol

import brotli

__all__ = ["ERRORS", "PIECE", "Brotli", "Stream", "Zlib", "Zstd", "by_magic"]

PIECE = 256 << 10
"""About the most bytes that are worked on between two chances to do something else."""

ERRORS = (zlib.error, brotli.error, zstd.ZstdError)

GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_MAX_WINDOW = 128 << 20  # the library refuses larger ones


class Stream(Protocol):
    """One gzip member, zstd frame, or deflate or Brotli stream."""

    @property
    def rest(self) -> bytes | None:
        """What followed the stream's end; None until that end."""

    def feed(self, data: bytes) -> Iterator[bytes]: ...

    def memory(self, produced: int) -> int:
        """At most how many bytes it holds after giving so many."""


class Zlib:
    GZIP, WRAPPED, BARE = 31, 15, -15

    def __init__(self, container: int) -> None:
        self._inflater = zlib.decompressobj(container)

    @property
    def rest(self) -> bytes | None:
        return self._inflater.unused_data if self._inflater.eof else None

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._inflater.eof and (piece := self._inflater.decompress(data, PIECE)):
            yield piece
            data = self._inflater.unconsumed_tail

    def memory(self, produced: int) -> int:
        return 42 << 10


class Zstd:
    def __init__(self, head: bytes) -> None:
        self._decoder = zstd.ZstdDecompressor()
        # A frame states its window's size, unless its Single_Segment flag makes that the content's size.
        stated = len(head) > 5 and not head[4] & 0x20
        self._window = (8 + (head[5] & 7)) << (7 + (head[5] >> 3)) if stated else _ZSTD_MAX_WINDOW

    @property
    def rest(self) -> bytes | None:
        return self._decoder.unused_data if self._decoder.eof else None

    def feed(self, data: bytes) -> Iterator[bytes]:
        yield self._decoder.decompress(data, PIECE)
        while not (self._decoder.eof or self._decoder.needs_input):
            yield self._decoder.decompress(b"", PIECE)

    def memory(self, produced: int) -> int:
        return (512 << 10) + min(produced, self._window)


class Brotli:
    def __init__(self, head: bytes) -> None:
        self._decoder = brotli.Decompressor()
        # The first four bits state a window of 2^18 to 2^24 bytes; any other is smaller.
        self._window = 1 << (17 + (head[0] >> 1 & 7 if head[0] & 1 else 0))

    @property
    def rest(self) -> bytes | None:
        return b"" if self._decoder.is_finished() else None

    def feed(self, data: bytes) -> Iterator[bytes]:
        piece = self._decoder.process(data, output_buffer_limit=PIECE)
        while piece or not self._decoder.can_accept_more_data():
            yield piece
            piece = self._decoder.process(b"", output_buffer_limit=PIECE)

    def memory(self, produced: int) -> int:
        return (256 << 10) + min(2 * produced, self._window)  # its buffer grows by doubling


def by_magic(head: bytes) -> Stream | None:
    """A decoder for the gzip member or zstd frame that starts so."""
    if head.startswith(GZIP_MAGIC):
        return Zlib(Zlib.GZIP)
    skippable_frame = head[1:4] == b"\x2a\x4d\x18" and head[0] >> 4 == 5
    return Zstd(head) if head.startswith(ZSTD_MAGIC) or skippable_frame else None
