"""Undoes a `content-encoding` as the bytes arrive, under a size limit.

The header is only a claim, since HTTP clients often decompress a body and keep it. So each coding is checked against
the body's first bytes, and is skipped if they belie it. The outcome never depends on where the body was cut.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from consumer.documents.codings import ERRORS, PIECE, Brotli, Stream, Zlib, by_magic
from consumer.errors import Reason, Rejection
from hanenc_core import analyze

__all__ = ["PIECE", "Decompressor", "too_large"]

_MAGIC_BYTES = 6
_TRIAL_BYTES = 512
_INPUT_STEP = 64 << 10  # decoders copy the input that they leave unread, so they get little at a time
_HEAD_BYTES = {
    "gzip": _MAGIC_BYTES,
    "x-gzip": _MAGIC_BYTES,
    "zstd": _MAGIC_BYTES,
    "deflate": _TRIAL_BYTES,
    "br": _TRIAL_BYTES,
}
_MAX_CODINGS = 3
_NEVER_IN_TEXT = re.compile(rb"[\x00-\x08\x0b\x10-\x1a\x1c-\x1f]")


def too_large(max_bytes: int) -> Rejection:
    return Rejection(Reason.DOCUMENT_TOO_LARGE, f"the document passes --max-document-bytes ({max_bytes} bytes)")


class Decompressor:
    """Undoes every coding that a `content-encoding` header lists. Unknown ones are ignored, as in browsers."""

    def __init__(self, content_encoding: str | None, max_bytes: int) -> None:
        names = [name.strip() for name in content_encoding.lower().split(",")] if content_encoding else []
        codings = [name for name in reversed(names) if name in _HEAD_BYTES]
        if len(codings) > _MAX_CODINGS:
            raise Rejection(Reason.CORRUPT_COMPRESSION, f"content-encoding lists more than {_MAX_CODINGS} codings")
        self._layers = [_Layer(coding, max_bytes) for coding in codings]

    def feed(self, data: bytes, last: bool = False) -> Iterator[bytes]:
        """The next bytes of the plain body, in pieces. Of a stream that was cut short, what comes out."""
        pieces = _slices(data, _INPUT_STEP if self._layers else PIECE)
        for layer in self._layers:
            pieces = layer.undo(pieces, last)
        return pieces

    @property
    def is_identity(self) -> bool:
        return not self._layers

    @property
    def memory(self) -> int:
        return sum([layer.memory for layer in self._layers]) if self._layers else 0


class _Layer:
    def __init__(self, coding: str, max_bytes: int) -> None:
        self._coding = coding
        self._max_bytes = max_bytes
        self._produced = 0
        self._head = b""  # the first bytes of a stream, until there are enough to tell what it is
        self._stream: Stream | None = None
        self._compressed: bool | None = None
        self._ended = False

    @property
    def memory(self) -> int:
        return len(self._head) + (self._stream.memory(self._produced) if self._stream else 0)

    def undo(self, pieces: Iterable[bytes], last: bool) -> Iterator[bytes]:
        try:
            for data in pieces:
                yield from self._decode(data, last=False)
                yield b""  # even input that gives no output is work, and the caller may want a break
            if last:
                yield from self._decode(b"", last=True)
        except ERRORS as error:
            raise Rejection(Reason.CORRUPT_COMPRESSION, f"the {self._coding} body can't be read: {error}") from None

    def _decode(self, data: bytes, last: bool) -> Iterator[bytes]:
        while not self._ended:
            if self._compressed is False:
                yield data
                return
            if self._stream is None:
                data, self._head = self._head + data, b""
                if not data or (len(data) < _HEAD_BYTES[self._coding] and not last):
                    self._head = data
                    return
                self._begin(data[:_TRIAL_BYTES])
                continue
            for piece in self._stream.feed(data):
                self._produced += len(piece)
                if self._produced > self._max_bytes:
                    raise too_large(self._max_bytes)
                yield piece
            if (rest := self._stream.rest) is None:
                return
            data, self._stream = rest, None

    def _begin(self, head: bytes) -> None:
        self._stream = by_magic(head)
        if self._compressed:
            # Another gzip member or zstd frame may follow the first. Anything else is padding, as in browsers.
            self._ended = self._stream is None
            return
        if self._stream is None and (decoder := _without_magic(self._coding, head)) and _bears_out(decoder, head):
            self._stream = decoder()
        self._compressed = self._stream is not None


def _without_magic(coding: str, head: bytes) -> Callable[[], Stream] | None:
    if coding == "br":
        return lambda: Brotli(head)
    if coding == "deflate":  # the standard says zlib's wrapper, but many servers leave it off
        wrapped = head[0] & 0x8F == 8 and int.from_bytes(head[:2]) % 31 == 0
        return lambda: Zlib(Zlib.WRAPPED if wrapped else Zlib.BARE)
    return None


def _bears_out(decoder: Callable[[], Stream], head: bytes) -> bool:
    """Whether a body that starts so is compressed, if perhaps corrupt further on. Much text is a valid start too."""
    if _trial(decoder(), head) == "whole":
        return True
    # One byte in nine of compressed data is a control code.
    if len(_NEVER_IN_TEXT.findall(head)) * 50 <= len(head):
        return False
    if _trial(decoder(), head[:8]) == "invalid":  # an image, say
        return False
    wide = analyze(head)
    return not (wide.status == "clean" and (wide.encoding or "").startswith(("UTF-16", "UTF-32")))


def _trial(stream: Stream, data: bytes) -> str:
    try:
        for count, _ in enumerate(stream.feed(data)):
            if count > 4:  # only a real stream gives a megabyte from so little
                return "whole"
    except ERRORS:
        return "invalid"
    return "whole" if stream.rest == b"" else "unfinished"


def _slices(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))
