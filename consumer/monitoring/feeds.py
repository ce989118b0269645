"""Metrics for each feed, with a bounded number of series."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from prometheus_client.core import Metric

from consumer.monitoring.families import counter, gauge, split_id
from consumer.monitoring.ranking import Ranking
from consumer.verdicts import Judged, Rejected

OTHER = "(other)"
"""The `source` label of all feeds that have no series of their own."""

_SOURCE, _ENCODING = attrgetter("source"), attrgetter("encoding")


@dataclass(slots=True)
class _Feed:
    documents: int = 0
    damage: float = 0
    mislabelled: int = 0
    rejected: int = 0
    encodings: Counter[str] = field(default_factory=Counter)
    garbled: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    example_damage: float = 0


class Feeds:
    def __init__(self, max_sources: int) -> None:
        self._max_sources = max_sources
        self._feeds: dict[str, _Feed] = {}
        self._other = _Feed()
        self._ranking = Ranking(max_sources)

    def count(self, judged: Sequence[Judged], rejected: Sequence[Rejected], now: float) -> None:
        if (chosen := self._ranking.review(self._feeds.keys(), now)) is not None:
            self._feeds = {source: self._feeds.get(source) or _Feed() for source in chosen - {OTHER}}
        sources = [*map(_SOURCE, judged), *map(_SOURCE, rejected)]
        self._ranking.saw(sources)
        self._fill_free_places(sources)

        feeds, other = self._feeds, self._other
        names = [source if source in feeds else OTHER for source in sources]
        for (name, encoding), count in Counter(zip(names, map(_ENCODING, judged), strict=False)).items():
            feed = feeds.get(name, other)
            feed.documents += count
            if encoding:
                feed.encodings[encoding] += count
        for verdict in judged:
            if verdict.mislabelled or verdict.status == "garbled":
                self._count_trouble(feeds.get(verdict.source, other), verdict)
        for rejection in rejected:
            feed = feeds.get(rejection.source, other)
            feed.documents += 1
            feed.rejected += 1
            feed.examples["rejected"] = rejection.id

    def _fill_free_places(self, sources: list[str]) -> None:
        if len(self._feeds) < self._max_sources and not self._feeds.keys() >= set(sources):
            for source in dict.fromkeys(sources):
                if source not in self._feeds and source != OTHER and len(self._feeds) < self._max_sources:
                    self._feeds[source] = _Feed()

    def _count_trouble(self, feed: _Feed, verdict: Judged) -> None:
        if verdict.mislabelled:
            feed.mislabelled += 1
            feed.examples["mislabelled"] = verdict.id
            self._ranking.saw_false_label(verdict.source)
        if verdict.status == "garbled":
            damage = verdict.garbled_ratio or 0
            feed.damage += damage
            feed.garbled[_main_kind(verdict)] += 1
            self._ranking.saw_damage(verdict.source, damage)
            # A page with one stray byte is a poor example of a feed that is half garbled, but examples must stay fresh.
            feed.example_damage *= 0.9
            if damage >= feed.example_damage:
                feed.examples["garbled"], feed.example_damage = verdict.id, damage

    def collect(self) -> Iterator[Metric]:
        feeds = {**self._feeds, OTHER: self._other}

        def each(name: str) -> dict[str, float]:
            return {source: getattr(feed, name) for source, feed in feeds.items()}

        def pairs(name: str) -> dict[tuple[str, str], int]:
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
        yield counter("feed_damage", "The sum of its documents' garbled_ratio.", each("damage"), "source")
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
