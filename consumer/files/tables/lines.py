"""A text file in any encoding, as blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from consumer.files.output import counted
from consumer.files.source import Source
from consumer.files.tables.strays import Strays, is_utf8
from consumer.files.tables.table import BATCH_BYTES, Selection
from hanenc_core import Verdict, analyze, decode
from hanenc_core.content_type import media_type
from hanenc_core.encodings import decode_as, decode_pieces

_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class Lines:
    """The first block beyond ASCII decides the encoding. A file in UTF-8 keeps every byte, for repair to work on."""

    def __init__(self, source: Source, selection: Selection) -> None:
        self._label = f"text/plain; charset={media_type(selection.content_type or '').charset}"
        self._max_bytes = selection.max_bytes
        self.is_decided = False
        self.is_mostly_utf8 = True
        self.strays = Strays(self._label)
        self.read_as: Verdict | None = None
        """The verdict on the file, once it is known not to be in UTF-8."""
        self.has_mark = source.start.startswith(codecs.BOM_UTF8)
        self._lost_characters = 0
        pieces: Iterable[bytes] = _pieces(source)
        if ((found := analyze(source.start, self._label)).encoding or "").startswith(("UTF-16", "UTF-32")):
            self.read_as, self.is_decided, self.is_mostly_utf8 = found, True, False
            pieces = (self._counted(text).encode() for text in decode_pieces(pieces, str(found.encoding)))
            self._blocks = self._whole_lines(pieces)
        else:
            self._blocks = map(self._in_utf8, self._whole_lines(pieces))
        self.first = next(self._blocks, b"").removeprefix(codecs.BOM_UTF8)

    def __iter__(self) -> Iterator[bytes]:
        return chain([self.first], self._blocks)

    def warnings(self) -> list[str]:
        """On what its copy lacks, so far."""
        lost = [f"{counted(self._lost_characters, 'character')} lost, now U+FFFD"] * bool(self._lost_characters)
        return lost + [f"{counted(self.strays.kept, 'cell')} copied with bytes that are not UTF-8"] * bool(
            self.strays.kept
        )

    def _whole_lines(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        held: list[bytes] = []
        for piece in pieces:
            if end := piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1:
                yield b"".join([*held, piece[:end]] if end == len(piece) else [*held, memoryview(piece)[:end]])
                held = []
            held.append(piece[end:])
            if sum(map(len, held)) > self._max_bytes + BATCH_BYTES:
                raise OSError(f"a line passes --max-document-bytes ({self._max_bytes} bytes)")
        if rest := b"".join(held):
            yield rest

    def _in_utf8(self, block: bytes) -> bytes:
        if not self.is_decided and not block.isascii():
            found, self.is_decided = analyze(block, self._label), True
            self.read_as = None if found.encoding in (None, "UTF-8") else found
            # Garbled text that is saved in a code page is often UTF-8 again, and outweighs the other columns.
            valid = [is_utf8(line) for line in block.splitlines() if not line.isascii()]
            self.is_mostly_utf8 = self.read_as is None and 2 * sum(valid) >= len(valid)
        if self.read_as is None:
            return block
        encoding = str(self.read_as.encoding)
        if _REPLACEMENT in (text := decode_as(block, encoding)):
            text = self._counted("".join(_decode_line(line, encoding) for line in block.splitlines(keepends=True)))
        return text.encode()

    def _counted(self, text: str) -> str:
        self._lost_characters += text.count(_REPLACEMENT)
        return text


def _pieces(source: Source) -> Iterator[bytes]:
    """All that comes before a fault is given."""
    held: list[bytes] = []
    size = 0
    try:
        for piece in iter(partial(source.plain().read1, BATCH_BYTES), b""):
            held.append(piece)
            if (size := size + len(piece)) >= BATCH_BYTES:
                yield b"".join(held)
                held, size = [], 0
    except Exception:
        yield b"".join(held)
        raise
    yield b"".join(held)


def _decode_line(line: bytes, encoding: str) -> str:
    """Another program may have added it, in another encoding."""
    text = decode_as(line, encoding)
    if _REPLACEMENT not in text:
        return text
    other = decode(line, f"text/plain; charset={encoding}")
    return text if _REPLACEMENT in other or not other.endswith(text[-1]) else other
