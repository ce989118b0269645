"""An open file or pipe, whose start can be looked at before it is read. Its first bytes tell its kind."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Self

from consumer.documents.codings import PIECE
from consumer.documents.pieces import PieceFile
from consumer.files import compression
from consumer.files.walk import STANDARD_INPUT, File

FAULTS = (OSError, EOFError, *compression.ERRORS)
"""What reading a file may raise."""

_START = 1024
_MOST_PIECES_AHEAD = 80  # a dictionary and a block
# Each holds documents that hanenc can't reach, so `binary` would be no true answer.
_CONTAINERS = re.compile(
    rb"(?P<tar>.{257}ustar(?:\00000|  \0))|(?P<LZ4>\x04\x22\x4d\x18)"
    rb"|(?P<Arrow>ARROW1\0\0)|(?P<Avro>Obj\x01.{1,2}avro\.)|(?P<ORC>ORC[^\t\r\n]{0,16}[\0-\x08])"
    rb"|(?P<ZIP>PK\x03\x04)|(?P<RAR>Rar!\x1a\x07)|(?P<_7z>7z\xbc\xaf\x27\x1c)",
    re.DOTALL,
)
_ALSO_DOWNLOADS = ("ZIP", "RAR", "7z")  # a saved site has these among its images, and office files are ZIP


class Source:
    def __init__(self, file: File) -> None:
        self.file = file
        is_input = file.path == STANDARD_INPUT
        self.stream = io.FileIO(sys.stdin.fileno() if is_input else file.path, closefd=not is_input)
        self._raw: PieceFile | None = None

    def __enter__(self) -> Self:
        try:
            head = self._read() if self.file.size is None else self.stream.read(min(self.file.size + 1, PIECE))
            self._taken, self._is_whole = [head], len(head) == self.file.size
            self.compression = compression.compression_of(head)
            self.start = self.peek(_START)
            """Its first bytes, decompressed."""
        except BaseException:
            self.stream.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stream.close()

    @property
    def position(self) -> int:
        """About how much of the file `plain` has given."""
        return self._raw.tell() if self._raw else 0

    def peek(self, size: int) -> bytes:
        """Up to so many decompressed bytes from its start. Call it before reading."""
        if not self.compression and (self._is_whole or size <= len(self._taken[0])):
            return self._taken[0][:size]
        start = b""
        with suppress(*FAULTS):  # reading it will say so
            ahead = self._plain(PieceFile(self._ahead()))
            while len(start) < size and (more := ahead.read1(size - len(start))):
                start += more
        return start

    def raw(self) -> bytes | Iterable[bytes]:
        """Its bytes as they are stored."""
        return self._taken[0] if self._is_whole else self._pieces()

    def plain(self) -> io.BufferedIOBase:
        """Its bytes, decompressed."""
        raw = self.raw()
        self._raw = PieceFile([raw] if isinstance(raw, bytes) else raw)
        return self._plain(self._raw)

    def refuse_containers(self) -> None:
        if found := _CONTAINERS.match(self.start):
            name = str(found.lastgroup).lstrip("_")
            if name not in _ALSO_DOWNLOADS or self.file.is_given or self.file.path.lower().endswith(".wacz"):
                raise OSError(
                    f"hanenc does not read {name} files: unpack it, or export it as JSON Lines, CSV or Parquet"
                )

    def _plain(self, raw: PieceFile) -> io.BufferedIOBase:
        file: io.BufferedReader = io.BufferedReader(raw, 64 << 10)
        return compression.decompressed(file, self.compression) if self.compression else file

    def _read(self) -> bytes:
        """A pipe gives little at a time. A buffered read would wait for the rest, deaf to a signal that had come."""
        piece = b""
        while len(piece) < PIECE and (more := self.stream.read(PIECE - len(piece))):
            piece += more
        return piece

    def _pieces(self) -> Iterator[bytes]:
        yield from self._taken
        yield from iter(self._read, b"")

    def _ahead(self) -> Iterator[bytes]:
        yield from self._taken
        while not self._is_whole and len(self._taken) < _MOST_PIECES_AHEAD and (piece := self._read()):
            self._taken.append(piece)
            yield piece


def cause_of(error: BaseException) -> str:
    if isinstance(error, EOFError):
        return "the file is cut short"
    if isinstance(error, compression.ERRORS):
        return "its compressed data is damaged"
    return getattr(error, "strerror", None) or str(error)
