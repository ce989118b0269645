"""Chooses which feeds get metric series of their own, from any number of feeds, in bounded memory.

Up to half of the places go to the feeds with the highest damaged share or the greatest change from their habit, which
is what alerts look at. Every replica sees that in its own part of a feed's documents, so all of them choose a feed that
turns bad. The other places go to the busiest feeds, but for those that silent ones keep. A feed that has a place keeps
it unless a rival does twice as well, so that series seldom change.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from heapq import nlargest

_HALF_LIFE_SECONDS = 300
_RIVALS_PER_PLACE = 5
_MIN_RIVALS = 1000

_DOUBT = 20  # a share is taken as if so many clean documents had come too, so that one bad page proves little
_MIN_DAMAGE = 1.5
_FALSE_LABEL_WEIGHT = 10
_INCUMBENT_DOCUMENTS = 10


class Ranking:
    def __init__(self, places: int) -> None:
        self._places = places
        self.rivals = max(_RIVALS_PER_PLACE * places, _MIN_RIVALS)
        # Since the last review:
        self._damage: dict[str, float] = {}
        self._false_labels: Counter[str] = Counter()
        # Fading with time:
        self._suspects: dict[str, tuple[float, float]] = {}
        self._volumes: dict[str, float] = {}

    def saw_damage(self, source: str, share: float) -> None:
        self._damage[source] = self._damage.get(source, 0) + share

    def saw_false_label(self, source: str) -> None:
        self._false_labels[source] += 1

    def recent_damage(self, source: str) -> float:
        """Documents' worth of damage at the last review, faded by age."""
        return self._suspects.get(source, (0, 0))[0]

    def review(
        self,
        holders: Collection[str],
        seen: Mapping[str, int],
        changes: Mapping[str, float],
        silent: Collection[str],
        elapsed: float,
    ) -> set[str]:
        """The feeds that should hold the places now. `seen` has each one's documents since the last review."""
        fade = 0.5 ** (elapsed / _HALF_LIFE_SECONDS)
        shares = self._update_suspects(seen, fade)
        self._update_volumes(holders, seen, fade)
        self._damage, self._false_labels = {}, Counter()
        for source, change in changes.items():
            shares[source] = max(shares.get(source, 0), change)

        volumes = dict(self._volumes)
        for source in holders:
            volumes[source] = 2 * volumes[source] + _INCUMBENT_DOCUMENTS
            if source in shares:
                shares[source] *= 2
        chosen = set(nlargest((self._places + 1) // 2, shares, key=shares.__getitem__)).union(silent)
        return chosen.union(nlargest(self._places - len(chosen), volumes.keys() - chosen, key=volumes.__getitem__))

    def _update_suspects(self, seen: Mapping[str, int], fade: float) -> dict[str, float]:
        """Gives the damaged share of each feed that has had enough damage to deserve a place."""
        totals = {}
        for source in self._suspects.keys() | self._damage.keys():
            damage, documents = self._suspects.get(source, (0, 0))
            totals[source] = damage * fade + self._damage.get(source, 0), documents * fade + seen.get(source, 0)
        shares = {source: damage / (documents + _DOUBT) for source, (damage, documents) in totals.items()}
        self._suspects = {source: totals[source] for source in nlargest(self.rivals, shares, key=shares.__getitem__)}
        return {source: shares[source] for source, (damage, _) in self._suspects.items() if damage >= _MIN_DAMAGE}

    def _update_volumes(self, holders: Collection[str], seen: Mapping[str, int], fade: float) -> None:
        volumes: dict[str, float] = dict(seen)
        for source, count in self._false_labels.items():
            volumes[source] += _FALSE_LABEL_WEIGHT * count
        for source, volume in self._volumes.items():
            volumes[source] = volumes.get(source, 0) + volume * fade
        busiest = sorted(volumes, key=volumes.__getitem__)[-self.rivals :]
        self._volumes = {source: volumes.get(source, 0) for source in (*busiest, *holders)}
