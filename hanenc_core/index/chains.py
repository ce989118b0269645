"""Text as the index keeps it: blocks of whole lines with their word boundaries marked, and the chains in each.

A boundary is a character of its own, so `|编` and `码|` are chains like `编码`. Chains only narrow the search; each
candidate block is then checked against its text, which makes the result exact.
"""

import re
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import accumulate
from typing import Literal, NamedTuple
from unicodedata import normalize

Match = Literal["substring", "word", "prefix", "suffix"]

# Line ends are stored as LF, and no keyword holds one, so these two are free.
_BOUNDARY = "\r"
_ALONE = "\n"  # pairs with a character, so that one-character keywords have a chain too
_BLOCK = 16_384  # characters, and on to the end of the line
_MOST_QUERY_CHAINS = 32
_MANY_MARKS = re.compile(r"([^\w\x00-\u02ff]{30})")  # a mark is no word character


class Block(NamedTuple):
    first_line: int
    packed: bytes
    terms: str


def can_mark_words() -> bool:
    """Whether the segmenter, the `words` extra, is installed."""
    return find_spec("icu4py") is not None


def blocks_of(text: str, mark_words: bool) -> Iterator[Block]:
    text = re.sub("[\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        block = _composed(text[start:end])
        marked = _with_boundaries(block) if mark_words else block
        yield Block(line, zlib.compress(marked.encode(), 1), terms_of(marked))
        line += text.count("\n", start, end)
        start = end


def unpacked(packed: bytes) -> str:
    return zlib.decompress(packed).decode()


def terms_of(marked: str) -> str:
    """A block's chains, as words for SQLite's full-text index. They ignore case, so that a search can."""
    marked = marked.casefold()
    for separator in ' "':  # markup repeats much, and what stands between two of these has the same chains each time
        marked = separator.join(["", *dict.fromkeys(marked.split(separator)), ""])
    plain = marked.replace(_BOUNDARY, "")
    words = set(marked.split(_BOUNDARY)) - {""} if _BOUNDARY in marked else set()
    chains = _chains(plain)
    chains.update(_pairs(_ALONE.join(set(plain)) + _ALONE))
    chains.update(_pairs(_BOUNDARY + _BOUNDARY.join({word[0] for word in words})))
    chains.update(_pairs(_BOUNDARY.join({word[-1] for word in words}) + _BOUNDARY))
    return _as_terms(chains)


class Query:
    def __init__(self, keyword: str, match: Match, ignore_case: bool) -> None:
        if not keyword or re.search("[\r\n\ud800-\udfff]", keyword):
            raise ValueError("a keyword is one line of valid text, with at least one character")
        self._ignore_case, keyword = ignore_case, _composed(keyword)
        opening, closing = (_BOUNDARY * (match in ("word", edge)) for edge in ("prefix", "suffix"))
        compared = keyword.casefold() if ignore_case else keyword
        self._size = len(compared)
        self._search = re.compile(opening + f"{_BOUNDARY}?".join(map(re.escape, compared)) + closing).search
        marked = opening + keyword.casefold() + closing
        self.terms = _as_terms(sorted(_chains(marked) or _chains(marked + _ALONE))[:_MOST_QUERY_CHAINS])
        """What a block must hold. Being hexadecimal, they can never be read as query syntax."""

    def lines_in(self, marked: str) -> Iterator[tuple[int, str, int, int]]:
        """For each line with a match: its place in the block from 0, its text, and the first match's start and end."""
        compared = marked.casefold() if self._ignore_case else marked
        lines, number, done = marked.split("\n"), 0, 0
        while found := self._search(compared, done):
            number += compared.count("\n", done, found.start())
            line_start = compared.rfind("\n", 0, found.start()) + 1
            start = found.start() - line_start - compared.count(_BOUNDARY, line_start, found.start())
            line, end = lines[number].replace(_BOUNDARY, ""), start + self._size
            if self._ignore_case and len(line.casefold()) != len(line):  # as ß folds to ss
                ends = list(accumulate(len(char.casefold()) for char in line))
                start, end = bisect_right(ends, start), bisect_left(ends, end) + 1
            yield number, line, start, end
            if (done := compared.find("\n", found.end())) < 0:
                return


def _composed(text: str) -> str:
    """macOS and windows-1258 store marks apart from their letters.

    Sorting a run of marks takes quadratic time, so it is cut after thirty, as in Unicode's stream-safe format.
    """
    return "".join([normalize("NFC", part) for part in _MANY_MARKS.split(text)])


def _with_boundaries(text: str) -> str:
    from icu4py.breakers import WordBreaker

    return _BOUNDARY.join(["", *WordBreaker(text, ""), ""])


def _pairs(text: str) -> memoryview:
    """Each two characters as one number, which is twice as fast to collect as a string."""
    return memoryview(text[: len(text) & ~1].encode("utf-32-be")).cast("Q")


def _chains(text: str) -> set[int]:
    return {*_pairs(text), *_pairs(text[1:])}


def _as_terms(chains: Iterable[int]) -> str:
    return array("Q", chains).tobytes().hex(" ", 8)
