"""What each feed's documents are usually like, for a few hundred thousand feeds in 7 MiB.

Prometheus knows the past only of feeds that had series, and a feed in trouble needs one that began before it got them.
A feed's documents are compared with its habit a block at a time. A block that is like it becomes part of it. One that
is not marks the feed as changed, and the habit stays as it was, so that a fault never comes to look usual by lasting.
"""

import mmap
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple, get_args

from hanenc_core.results import Language

LANGUAGES: tuple[str, ...] = get_args(Language)
UNREADABLE, SPOILT = "unreadable", "spoilt"
OUTCOMES = (*LANGUAGES, None, UNREADABLE, SPOILT)
"""Each document has one of the languages or None, and perhaps one of the troubles too."""

_WIDTH, _KINDS = len(OUTCOMES), len(LANGUAGES) + 1
_ROWS, _WAYS = 1 << 18, 4
_BLOCK = 10  # documents; fewer say too little
_WEIGHT = 32  # of a block in a habit, however many documents it had
_LEAST_HABIT = 2 * _WEIGHT - _KINDS  # two blocks, less what rounding takes
_MOST_HABIT = 60_000  # about five hours of a busy feed; then the older half is forgotten
_CHANGE = 0.25  # of a share; the least that any alert looks for
_NEW_NORMAL_SECONDS = 6 * 3600


class Change(NamedTuple):
    size: float
    since: float


class Habits:
    def __init__(self, most_changed: int) -> None:
        self._most_changed = most_changed
        # Anonymous maps take memory only where they are written to.
        self._tags = memoryview(mmap.mmap(-1, 4 * _ROWS)).cast("I")
        self._habits = memoryview(mmap.mmap(-1, 2 * _WIDTH * _ROWS)).cast("H")
        self._blocks = memoryview(mmap.mmap(-1, _WIDTH * _ROWS))
        self.changed: dict[str, Change] = {}

    def review(self, seen: dict[str, list[int]], now: float) -> None:
        """`seen` has each feed's counts of `OUTCOMES` since the last review."""
        for source, counts in seen.items():
            cells = self._cells(source, claim=True)
            block = [*map(int.__add__, counts, self._blocks[cells], strict=True)]
            is_full = sum(block[:_KINDS]) >= _BLOCK
            self._blocks[cells] = bytes(_WIDTH if is_full else block)
            if is_full:
                self._compare(source, cells, block, now)
        recent = [source for source, change in self.changed.items() if now < change.since + 2 * _NEW_NORMAL_SECONDS]
        self.changed = {
            source: self.changed[source] for source in nlargest(self._most_changed, recent, self.changed.__getitem__)
        }

    def usual(self, source: str) -> dict[str, float]:
        """The shares that are unreadable, spoilt and in its main language; empty until it has a habit."""
        habit = self._habits[self._cells(source, claim=False)]
        return dict(_telling_shares(habit)) if sum(habit[:_KINDS]) >= _LEAST_HABIT else {}

    def _compare(self, source: str, cells: slice, block: list[int], now: float) -> None:
        habit = list(self._habits[cells])
        size = _difference(habit, block) if sum(habit[:_KINDS]) >= _LEAST_HABIT else 0
        since = self.changed.pop(source, Change(0, now)).since
        if size > _CHANGE and now < since + _NEW_NORMAL_SECONDS:
            self.changed[source] = Change(size, since)
            return
        kept = 0 if size > _CHANGE else 0.5 if sum(habit[:_KINDS]) > _MOST_HABIT else 1
        weight = _WEIGHT / sum(block[:_KINDS])
        for cell, old, new in zip(range(cells.start, cells.stop), habit, block, strict=True):
            self._habits[cell] = round(kept * old + weight * new)

    def _cells(self, source: str, claim: bool) -> slice:
        """Those of its row. A new feed takes the one with the shortest past among the few that it may have."""
        digest = hash(source)
        first, tag = digest % (_ROWS // _WAYS) * _WAYS, digest >> 32 & 0xFFFFFFFF or 1
        tags = self._tags[first : first + _WAYS].tolist()
        if tag in tags:
            return _row(first + tags.index(tag))
        if not claim:
            return slice(0)
        rows = range(first, first + _WAYS)
        row = first + tags.index(0) if 0 in tags else min(rows, key=lambda row: sum(self._habits[_row(row)]))
        self._tags[row], self._blocks[_row(row)] = tag, bytes(_WIDTH)
        self._habits[_row(row)] = memoryview(bytes(2 * _WIDTH)).cast("H")
        return _row(row)


def _row(number: int) -> slice:
    return slice(number * _WIDTH, (number + 1) * _WIDTH)


def _share(counts: Sequence[int], outcome: str) -> float | None:
    """A language's is among the documents that have one."""
    total = sum(counts[: len(LANGUAGES) if outcome in LANGUAGES else _KINDS])
    return counts[OUTCOMES.index(outcome)] / total if total else None


def _telling_shares(habit: Sequence[int]) -> Iterator[tuple[str, float]]:
    for outcome in OUTCOMES:
        if outcome and (share := _share(habit, outcome)) is not None and (outcome not in LANGUAGES or share > 0.5):
            yield outcome, share


def _difference(habit: Sequence[int], block: Sequence[int]) -> float:
    """How far a trouble's share has risen, or the main language's has fallen, beyond what chance gives so few."""
    shares = ((outcome, usual, _share(block, outcome)) for outcome, usual in _telling_shares(habit))
    moves = (usual - now if outcome in LANGUAGES else now - usual for outcome, usual, now in shares if now is not None)
    return float(max(moves) - 0.5 / sum(block[:_KINDS]) ** 0.5)
