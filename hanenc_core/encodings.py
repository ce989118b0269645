"""Decodes a document's bytes to the text that users get."""

import codecs
from collections.abc import Iterable, Iterator

from hanenc_core.registry import BY_NAME, NUMBERS, Scheme

BYTE_ORDER_MARK = "\ufeff"
_LONGEST_RUN = 1 << 20  # of ISO-2022-JP between two escape sequences, which end each line


def decode_as(data: bytes | memoryview, name: str) -> str:
    """Decodes as a browser does, with U+FFFD for what is undecodable. The encoding's own byte order mark is kept."""
    if _is_left_to_python(name):
        return str(data, BY_NAME[name].codec, "replace")
    return _as_browsers(bytes(data).removeprefix(codecs.BOM_UTF8), name)


def decode_pieces(pieces: Iterable[bytes], name: str) -> Iterator[str]:
    """The text that `decode_as` gives for the whole, wherever it was cut."""
    pieces = iter(pieces)
    first = next(pieces, b"")
    if (second := next(pieces, None)) is None:
        yield decode_as(first, name)
        return
    decoder = incremental_decoder(name)
    yield decoder.decode(first + second)
    yield from map(decoder.decode, pieces)
    yield decoder.decode(b"", final=True)


def incremental_decoder(name: str) -> codecs.IncrementalDecoder:
    if _is_left_to_python(name):
        return codecs.getincrementaldecoder(BY_NAME[name].codec)("replace")
    return _BrowserDecoder(name)


def is_sliceable(name: str) -> bool:
    """Whether a passage can be decoded from its bytes alone, which is not so in a wide or stateful encoding."""
    return BY_NAME[name].scheme not in (Scheme.UTF16, Scheme.UTF32, Scheme.SEVEN_BIT)


def _is_left_to_python(name: str) -> bool:
    return name.startswith("UTF") or not BY_NAME[name].in_browsers


def _as_browsers(data: bytes, name: str) -> str:
    import turbohtml.detect  # noqa: F401  Registers the WHATWG codecs; slow to import, and detection needs none.

    return data.decode(f"whatwg-{name}")


class _BrowserDecoder(codecs.BufferedIncrementalDecoder):
    """turbohtml decodes only whole texts, so this holds back what the next bytes may complete."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._is_at_start = True

    def _buffer_decode(self, data: bytes, errors: str, final: bool) -> tuple[str, int]:  # type: ignore[override]
        if self._is_at_start and len(data) < len(codecs.BOM_UTF8) and not final:
            return "", 0
        start = len(codecs.BOM_UTF8) if self._is_at_start and data.startswith(codecs.BOM_UTF8) else 0
        self._is_at_start = False
        end = len(data) if final else start + self._whole(data[start:])
        return _as_browsers(data[start:end], self._name), end

    def _whole(self, data: bytes) -> int:
        from hanenc_core.scan._compiled import whole_characters  # that imports this module

        if BY_NAME[self._name].scheme != Scheme.SEVEN_BIT:
            return whole_characters(data, NUMBERS[self._name])
        run = data.rfind(b"\x1b")
        is_ascii = run < 0 or data.startswith(b"\x1b(B", run)
        return len(data) if is_ascii or len(data) - run > _LONGEST_RUN else run

    def reset(self) -> None:
        super().reset()
        self._is_at_start = True
