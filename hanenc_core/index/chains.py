"""Text as the index keeps it: blocks of whole lines with their word boundaries marked, and the chains in each.

A boundary is a character of its own, so `|编` and `码|` are chains like `编码`. Chains only narrow the search; each
candidate block is then checked against its text, which makes the result exact.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import accumulate
from operator import add
from typing import Literal, NamedTuple

Match = Literal["substring", "word", "prefix", "suffix"]

# No decoded text holds a surrogate.
_BOUNDARY = "\ud800"
_ALONE = "\ud801"  # pairs with a character, so that one-character keywords have a chain too
_BLOCK = 16_384  # characters, and on to the end of the line
_MOST_QUERY_CHAINS = 32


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
        marked = _with_boundaries(text[start:end]) if mark_words else text[start:end]
        yield Block(line, zlib.compress(marked.encode("utf-8", "surrogatepass"), 1), terms_of(marked))
        line += text.count("\n", start, end)
        start = end


def unpacked(packed: bytes) -> str:
    return zlib.decompress(packed).decode("utf-8", "surrogatepass")


def terms_of(marked: str) -> str:
    """A block's chains, as words for SQLite's full-text index. They ignore case, so that a search can."""
    marked = marked.casefold()
    plain = marked.replace(_BOUNDARY, "")
    chains = _chains(plain) | {char + _ALONE for char in set(plain)}
    if len(plain) < len(marked):
        words = set(marked.split(_BOUNDARY)) - {""}
        chains |= {_BOUNDARY + word[0] for word in words} | {word[-1] + _BOUNDARY for word in words}
    return _as_terms("".join(chains))


class Query:
    def __init__(self, keyword: str, match: Match, ignore_case: bool) -> None:
        if not keyword or re.search("[\r\n\ud800-\udfff]", keyword):
            raise ValueError("a keyword is one line of valid text, with at least one character")
        self._ignore_case = ignore_case
        self._keyword = keyword.casefold() if ignore_case else keyword
        self._starts_word, self._ends_word = match in ("word", "prefix"), match in ("word", "suffix")
        marked = _BOUNDARY * self._starts_word + keyword.casefold() + _BOUNDARY * self._ends_word
        self.terms = _as_terms("".join(list(_chains(marked))[:_MOST_QUERY_CHAINS]) or marked + _ALONE)
        """What a block must hold. Being hexadecimal, they can never be read as query syntax."""

    def lines_in(self, marked: str) -> Iterator[tuple[int, str, int, int]]:
        """For each line with a match: its place in the block from 0, its text, and the first match's start and end."""
        if self._keyword not in self._as_compared(marked.replace(_BOUNDARY, "")):
            return
        for number, marked_line in enumerate(marked.split("\n")):
            line = marked_line.replace(_BOUNDARY, "")
            compared = self._as_compared(line)
            if self._keyword in compared and (start := self._first(compared, marked_line)) >= 0:
                end = start + len(self._keyword)
                if len(compared) != len(line):  # as ß folds to ss
                    ends = list(accumulate(len(char.casefold()) for char in line))
                    start, end = bisect_right(ends, start), bisect_left(ends, end) + 1
                yield number, line, start, end

    def _as_compared(self, text: str) -> str:
        return text.casefold() if self._ignore_case else text

    def _first(self, line: str, marked_line: str) -> int:
        start = line.find(self._keyword)
        if self._starts_word or self._ends_word:
            boundaries = set(accumulate(map(len, self._as_compared(marked_line).split(_BOUNDARY)), initial=0))
            while start >= 0 and (
                (self._starts_word and start not in boundaries)
                or (self._ends_word and start + len(self._keyword) not in boundaries)
            ):
                start = line.find(self._keyword, start + 1)
        return start


def _with_boundaries(text: str) -> str:
    from icu4py.breakers import WordBreaker

    return _BOUNDARY + _BOUNDARY.join(WordBreaker(text, ""))


def _chains(text: str) -> set[str]:
    return set(map(add, text, text[1:]))


def _as_terms(chains: str) -> str:
    return chains.encode("utf-32-be", "surrogatepass").hex(" ", 8)
