"""Takes one layer of damage off a document that comes in pieces."""

import html
import json
import re
from collections.abc import Iterable, Iterator

from hanenc_core.encodings import decode_as, decode_pieces
from hanenc_core.registry import ENCODINGS
from hanenc_core.results import Damage
from hanenc_core.scan._compiled import Model, undo
from hanenc_core.scan.layout import CESU_8, EUC_JP, GBK_AS_UTF8, LOST_TAIL, MIXED, PASSAGE, UNDECODABLE, UTF8

# GBK bytes that happen to be valid UTF-8: letters of other alphabets, and lone characters between two losses.
_DEBRIS = re.compile("[\x80-\u07ff]|(?<=[\ufffd\x80-\u07ff])[^\x00-\x7f](?=[\ufffd\x80-\u07ff])")
# Browsers show these as Windows has them, but programs that write EUC-JP mean the characters of JIS X 0208.
_JIS_FORMS = str.maketrans("～∥－￠￡￢", "〜‖−¢£¬")
_GAP = "\ufffd".encode()
_SURROGATES = re.compile(rb"(?:\xed[\xa0-\xbf][\x80-\xbf])+")
_MENDABLE = frozenset((CESU_8, UNDECODABLE, MIXED, LOST_TAIL, GBK_AS_UTF8))


class Mending:
    """Iterate over it once, for the text. The damage must be in order."""

    def __init__(
        self,
        data: Iterable[bytes],
        encoding: str,
        damage: Iterable[Damage],
        model: Model | None,
        *,
        avoids_gaps: bool = False,
    ) -> None:
        """What an earlier round left beside its gaps is in scraps, which may pass for other text: `avoids_gaps`."""
        self._data = _Cursor(data)
        self._encoding = encoding
        self._damage = damage
        self._model = model
        self._avoids_gaps = avoids_gaps
        self.has_changed = False
        """Whether the text so far differs from what decoding alone gives."""

    def __iter__(self) -> Iterator[str]:
        data, encoding = self._data, self._encoding
        for part in self._damage:
            if part.start < data.place or not (part.channel or part.kind in _MENDABLE):
                continue
            if part.kind == MIXED and not part.channel:  # it may be of any length
                yield from decode_pieces(data.until(part.start), encoding)
                yield from decode_pieces(data.until(part.end), ENCODINGS[part.encoding].name)
                self.has_changed = True
            elif part.end - part.start <= 2 * PASSAGE and (part.kind != UNDECODABLE or part.encoding == UTF8):
                yield from decode_pieces(data.until(part.start), encoding)
                is_beside_gap = self._avoids_gaps and part.channel and _GAP in data.around(part.end, len(_GAP))
                passage = b"".join(data.until(part.end))
                as_read = decode_as(passage, encoding)
                text = as_read if is_beside_gap else self._mended(passage, as_read, part)
                self.has_changed |= text != as_read
                yield text
        yield from decode_pieces(data.until(None), encoding)

    def _mended(self, passage: bytes, as_read: str, part: Damage) -> str:
        if part.channel:
            text = _spelt(undo(passage, part, self._model), passage, chr(part.escape))
            return text.translate(_JIS_FORMS) if part.written == EUC_JP and part.kind != MIXED else text
        if part.kind == LOST_TAIL:
            return as_read.rstrip("?\ufffd") + "\ufffd"
        if part.kind == GBK_AS_UTF8:
            return _DEBRIS.sub("\ufffd", as_read)
        if _SURROGATES.fullmatch(passage):
            halves = passage.decode("utf-8", "surrogatepass")
            return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return as_read


def _spelt(passage: str, original: bytes, escape: str) -> str:
    """So that the document's syntax stays valid."""
    if escape == "\\":
        return re.sub(
            r'["\\\0-\x1f]',
            lambda char: char[0] if char[0] == "\t" and b"\t" in original else json.dumps(char[0])[1:-1],
            passage,
        )
    if escape == "&" and not re.search(b"[&<\"']", original):  # else they are spelt as they were
        return html.escape(passage)
    return passage


class _Cursor:
    """Reads bytes that come in pieces by their places in the whole."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = iter(pieces)
        self._window = b""
        self._base = 0
        self.place = 0

    def until(self, end: int | None) -> Iterator[bytes]:
        """The bytes up to there; with None, all that are left."""
        while self.place != end and (self.place < self._base + len(self._window) or self._load()):
            piece = self._window[self.place - self._base : None if end is None else end - self._base]
            self.place += len(piece)
            yield piece

    def around(self, end: int, margin: int) -> bytes:
        """The bytes up to there, with a few on each side. It does not move."""
        while self._base + len(self._window) < end + margin and self._load():
            pass
        return self._window[max(self.place - margin - self._base, 0) : end + margin - self._base]

    def _load(self) -> bool:
        if (piece := next(self._pieces, None)) is None:
            return False
        dropped = max(self.place - self._base - len(_GAP), 0)
        self._window, self._base = self._window[dropped:] + piece, self._base + dropped
        return True
