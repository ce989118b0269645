"""Keeps the series of a feed that has fallen silent, which without them would look like one that lost its place."""

from collections.abc import Collection, Container
from heapq import nsmallest
from typing import NamedTuple

_KEPT_SECONDS = 6 * 3600
_MOVE_SECONDS = 60  # a feed that stops this near a rebalance has most likely moved to another replica


class _Heard(NamedTuple):
    first: float
    last: float


class Silence:
    def __init__(self, places: int) -> None:
        self._places = places
        self._heard: dict[str, _Heard] = {}
        self.rebalanced_at = -float("inf")

    def review(self, holders: Collection[str], seen: Container[str], now: float) -> tuple[list[str], set[str]]:
        """The silent feeds that keep their places, which are those heard for longest; and those that have moved."""
        new = _Heard(now, now)
        heard = {source: self._heard.get(source, new) for source in holders}
        self._heard = {source: _Heard(was.first, now) if source in seen else was for source, was in heard.items()}
        silent = {source: was for source, was in heard.items() if source not in seen and now < was.last + _KEPT_SECONDS}
        moved = {
            source
            for source, was in silent.items()
            if abs(was.last - self.rebalanced_at) < _MOVE_SECONDS < now - was.last and was.first < self.rebalanced_at
        }
        kept = nsmallest(
            self._places, silent.keys() - moved, key=lambda source: silent[source].first - silent[source].last
        )
        return kept, moved
