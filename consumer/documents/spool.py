"""Keeps documents on disk until their encoding is certain, so that writing their text takes little memory.

All share one file that has no name, so ten thousand documents need one descriptor, and a crash leaves nothing behind.
"""

import os
import tempfile
from array import array
from collections.abc import Iterator
from pathlib import Path

from consumer.errors import Reason, Rejection, UserError

_BLOCK = 32 << 10
_IN_MEMORY = 256 << 10  # most documents never reach the disk
_LENGTH_BYTES = 4


class Spool:
    def __init__(self, folder: Path | None, max_bytes: int) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._blocks = 0
        self._free = array("I")
        try:
            self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115  It lasts as long as the process.
        except OSError as error:
            raise self._failure(error) from None

    @property
    def used_bytes(self) -> int:
        return (self._blocks - len(self._free)) * _BLOCK

    def new_reel(self) -> Reel:
        return Reel(self)

    def take(self) -> int:
        """A free block's number. Raises `Rejection` if there is none."""
        if self.used_bytes + _BLOCK > self._max_bytes:
            raise Rejection(
                Reason.SPOOL_LIMIT, f"the text needs more than --max-spool-bytes ({self._max_bytes}) has left"
            )
        if self._free:
            return self._free.pop()
        self._blocks += 1
        return self._blocks - 1

    def give_back(self, blocks: array[int]) -> None:
        self._free += blocks
        if len(self._free) == self._blocks and not self._file.closed:  # the collector may end the file before a reel
            self._blocks, self._free = 0, array("I")
            self._file.truncate(0)

    def write(self, block: int, start: int, data: memoryview) -> int:
        """As much as fits the block from `start` on. Gives how much that was."""
        try:
            return os.pwrite(self._file.fileno(), data[: _BLOCK - start], block * _BLOCK + start)
        except OSError as error:
            raise self._failure(error) from None

    def read(self, block: int, size: int) -> bytes:
        try:
            return os.pread(self._file.fileno(), min(size, _BLOCK), block * _BLOCK)
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> UserError:
        """It is no document's fault, so the service stops and commits none of them."""
        folder = self._folder or "the temporary folder"
        return UserError(f"--text-topic can't keep documents in {folder}: {error.strerror}; see --spool-dir")


class Reel:
    """Pieces of bytes, in order. The latest are in memory, and its blocks are free again once nothing refers to it."""

    __slots__ = ("_blocks", "_pieces", "_spool", "_written", "memory")

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._pieces: list[bytes] = []
        self._blocks = array("I")
        self._written = 0
        self.memory = 0

    def __del__(self) -> None:
        if self._blocks:
            self._spool.give_back(self._blocks)

    @property
    def spooled_bytes(self) -> int:
        return len(self._blocks) * _BLOCK

    def append(self, piece: bytes) -> None:
        self._pieces.append(piece)
        self.memory += piece.__sizeof__()
        if self.memory > _IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        data = memoryview(
            b"".join(part for piece in self._pieces for part in (len(piece).to_bytes(_LENGTH_BYTES), piece))
        )
        while data:
            if self._written == self.spooled_bytes:
                self._blocks.append(self._spool.take())
            size = self._spool.write(self._blocks[-1], self._written % _BLOCK, data)
            self._written += size
            data = data[size:]
        self._pieces, self.memory = [], 0

    def __iter__(self) -> Iterator[bytes]:
        held = bytearray()
        for number, block in enumerate(self._blocks):
            held += self._spool.read(block, self._written - number * _BLOCK)
            while len(held) >= (end := _LENGTH_BYTES + int.from_bytes(held[:_LENGTH_BYTES])):
                yield bytes(held[_LENGTH_BYTES:end])
                del held[:end]
        yield from self._pieces
