"""Decodes a document's bytes to the text that users get."""

import codecs
from collections.abc import Buffer, Iterable, Iterator

from hanenc_core.registry import BY_NAME, NUMBERS, Scheme

BYTE_ORDER_MARK = "\ufeff"
_AT_START = 1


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


class _BrowserDecoder(codecs.IncrementalDecoder):
    """turbohtml decodes only whole texts, so this holds back what the next bytes may complete."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self.reset()

    def reset(self) -> None:
        self.setstate((b"", _AT_START))

    def getstate(self) -> tuple[bytes, int]:
        return self._held, self._mode

    def setstate(self, state: tuple[bytes, int]) -> None:
        """The mode is ISO-2022-JP's last escape sequence, as a number."""
        self._held, self._mode = state

    def decode(self, input: Buffer, final: bool = False) -> str:
        data = self._held + input
        if self._mode == _AT_START:
            if len(data) < len(codecs.BOM_UTF8) and not final:
                self._held = data
                return ""
            data, self._mode = data.removeprefix(codecs.BOM_UTF8), 0
        escape = self._mode.to_bytes(3) if self._mode and not data.startswith(b"\x1b") else b""
        end = len(data) if final else self._whole(escape + data) - len(escape)
        self._held = data[end:]
        return _as_browsers(escape + data[:end], self._name)

    def _whole(self, data: bytes) -> int:
        from hanenc_core.scan._compiled import whole_characters  # that imports this module

        if BY_NAME[self._name].scheme != Scheme.SEVEN_BIT:
            return whole_characters(data, NUMBERS[self._name])
        if (run := data.rfind(b"\x1b")) < 0 or len(data) < run + 3:
            return len(data) if run < 0 else run
        self._mode = int.from_bytes(data[run : run + 3])
        return len(data) - (len(data) - run - 3) % 2 * (data[run + 1] == ord("$"))
