"""Metrics for each feed, with a bounded number of series."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from operator import attrgetter

from prometheus_client.core import Metric

from consumer.monitoring.families import counter, gauge, split_id
from consumer.monitoring.ranking import Ranking
from consumer.verdicts import Judged, Rejected

OTHER = "(other)"
"""The `source` label of all feeds that have no series of their own."""

_WAITING_PER_PLACE = 10
_NOTABLE_DAMAGE = 0.05  # far above a stray byte, and below any share that is worth an alert

_SOURCE, _ENCODING = attrgetter("source"), attrgetter("encoding")


@dataclass(slots=True)
class _Feed:
    documents: int = 0
    damage: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    mislabelled: int = 0
    rejected: int = 0
    encodings: Counter[str] = field(default_factory=Counter)
    garbled: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    example_damage: float = 0

    def count_trouble(self, verdict: Judged) -> None:
        if verdict.mislabelled:
            self.mislabelled += 1
            self.examples["mislabelled"] = verdict.id
        if verdict.status == "garbled":
            damage, kind = verdict.garbled_ratio or 0, _main_kind(verdict)
            self.damage[kind] += damage
            self.garbled[kind] += 1
            # A page with one stray byte is a poor example of a feed that is half garbled, but examples must stay fresh.
            self.example_damage *= 0.9
            if damage >= self.example_damage:
                self.examples["garbled"], self.example_damage = verdict.id, damage


class Feeds:
    def __init__(self, max_sources: int) -> None:
        self._max_sources = max_sources
        self._feeds: dict[str, _Feed] = {}
        self._other = _Feed()
        # Damaged feeds without a place. They take their counts to one, since a site's crawl may end before the review.
        self._waiting: dict[str, _Feed] = {}
        self._ranking = Ranking(max_sources)

    def count(self, judged: Sequence[Judged], rejected: Sequence[Rejected], now: float) -> None:
        if (chosen := self._ranking.review(self._feeds.keys(), now)) is not None:
            self._give_places(chosen - {OTHER})
        sources = [*map(_SOURCE, judged), *map(_SOURCE, rejected)]
        self._ranking.saw(sources)
        self._fill_free_places(sources)

        feeds, waiting, other = self._feeds, self._waiting, self._other
        for verdict in judged:
            if verdict.mislabelled or verdict.status == "garbled":
                self._count_trouble(verdict)
        names = [source if source in feeds or source in waiting else OTHER for source in sources]
        for (name, encoding), count in Counter(zip(names, map(_ENCODING, judged), strict=False)).items():
            for feed in (other, waiting[name]) if name in waiting else (feeds.get(name, other),):
                feed.documents += count
                if encoding:
                    feed.encodings[encoding] += count
        for rejection in rejected:
            feed = feeds.get(rejection.source, other)
            feed.documents += 1
            feed.rejected += 1
            feed.examples["rejected"] = rejection.id

    def _give_places(self, chosen: set[str]) -> None:
        waiting, damage = self._waiting, self._ranking.recent_damage
        self._feeds = {source: self._feeds.get(source) or waiting.pop(source, _Feed()) for source in chosen}
        worst = nlargest(self._max_sources, waiting, key=damage)
        self._waiting = {source: waiting[source] for source in worst if damage(source) >= _NOTABLE_DAMAGE}

    def _fill_free_places(self, sources: list[str]) -> None:
        if len(self._feeds) < self._max_sources and not self._feeds.keys() >= set(sources):
            for source in dict.fromkeys(sources):
                if source not in self._feeds and source != OTHER and len(self._feeds) < self._max_sources:
                    self._feeds[source] = self._waiting.pop(source, _Feed())

    def _count_trouble(self, verdict: Judged) -> None:
        source, damage, waiting = verdict.source, verdict.garbled_ratio or 0, self._waiting
        if verdict.mislabelled:
            self._ranking.saw_false_label(source)
        if verdict.status == "garbled":
            self._ranking.saw_damage(source, damage)
        self._feeds.get(source, self._other).count_trouble(verdict)
        if source in self._feeds or source == OTHER:
            return
        if source not in waiting and damage >= _NOTABLE_DAMAGE and len(waiting) < _WAITING_PER_PLACE * len(self._feeds):
            waiting[source] = _Feed()
        if source in waiting:
            waiting[source].count_trouble(verdict)

    def collect(self) -> Iterator[Metric]:
        feeds = {**self._feeds, OTHER: self._other}

        def each(name: str) -> dict[str, float]:
            return {source: getattr(feed, name) for source, feed in feeds.items()}

        def pairs(name: str) -> dict[tuple[str, str], float]:
            return {(source, key): n for source, feed in feeds.items() for key, n in dict(getattr(feed, name)).items()}

        examples = {
            (source, problem, topic, partition): offset
            for source, feed in feeds.items()
            for problem, id in dict(feed.examples).items()
            for topic, partition, offset in [split_id(id)]
        }
        yield counter("feed_documents", "A feed's final verdicts.", each("documents"), "source")
        yield counter("feed_encodings", "Its text documents, by encoding.", pairs("encodings"), "source", "encoding")
        yield counter(
            "feed_garbled", "Its garbled documents, by main kind of damage.", pairs("garbled"), "source", "kind"
        )
        yield counter("feed_damage", "The sum of their garbled_ratio.", pairs("damage"), "source", "kind")
        yield counter("feed_mislabelled", "Its documents with a false charset label.", each("mislabelled"), "source")
        yield counter("feed_rejected", "Its rejected documents.", each("rejected"), "source")
        labels = ("source", "problem", "topic", "partition")
        yield gauge("feed_example_offset", "Offset of a recent document with a problem.", examples, *labels)


def _main_kind(verdict: Judged) -> str:
    """The kind of damage that covers the most bytes."""
    sizes: dict[str, int] = {}
    for span in verdict.spans or ():
        sizes[span.kind] = sizes.get(span.kind, 0) + span.end - span.start
    return max(sizes, key=sizes.__getitem__, default="unknown")
