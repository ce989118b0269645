"""A body in pieces as a file, for code that calls `read`."""

import io
from collections.abc import Iterable
from typing import Any


class PieceFile(io.RawIOBase):
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = iter(pieces)
        self._piece = io.BytesIO()
        self._given = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def readinto(self, buffer: Any) -> int:
        while not (size := self._piece.readinto(buffer)) and (piece := next(self._pieces, None)) is not None:
            self._piece = io.BytesIO(piece)
        self._given += size
        return size


def as_file(body: bytes | Iterable[bytes]) -> io.BytesIO | io.BufferedReader:
    return io.BytesIO(body) if isinstance(body, bytes) else io.BufferedReader(PieceFile(body), 64 << 10)
