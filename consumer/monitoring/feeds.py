"""Metrics for each feed, with a bounded number of series."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import zip_longest
from operator import attrgetter

from prometheus_client.core import Metric

from consumer.monitoring.families import counter, gauge, split_id
from consumer.monitoring.habits import OUTCOMES, SPOILT, UNREADABLE, Habits
from consumer.monitoring.ranking import Ranking
from consumer.monitoring.silence import Silence
from consumer.verdicts import Judged, Rejected, main_kind
from hanenc_core.content_type import MediaType
from hanenc_core.scan.layout import UNSNIFFED

OTHER = "(other)"
"""The `source` label of all feeds that have no series of their own."""

_REVIEW_SECONDS = 10
_MAX_SEEN = 10_000  # more feeds than this bring the review forward, which holds half a kilobyte for each
_WAITING_PER_PLACE = 4  # each holds about 1.5 kB
_STRAY_BYTES = 8  # the longest that one misread character gets
_WITHOUT_BODY = frozenset((204, 205, *range(300, 400)))
_ORDINARY = frozenset(("clean", "unchecked"))
_COLUMN = {outcome: column for column, outcome in enumerate(OUTCOMES)}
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
    languages: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)
    spoilt: int = 0
    lost: float = 0
    usual: dict[str, float] = field(default_factory=dict)

    def count_trouble(self, verdict: Judged) -> None:
        if verdict.mislabelled:
            self.mislabelled += 1
            self.examples["mislabelled"] = verdict.id
        if _is_unreadable(verdict):
            self.unreadable[verdict.status] += 1
            self.examples["unreadable"] = verdict.id
        if verdict.status == "garbled":
            damage, kind = verdict.garbled_ratio or 0, main_kind(verdict)
            self.lost += verdict.lost_ratio or 0
            self.spoilt += _is_spoilt(verdict)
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
        self._habits = Habits(self._ranking.rivals)
        self._silence = Silence(max_sources // 4)
        self._reviewed_at: float | None = None
        self._seen: Counter[tuple[str, str | None]] = Counter()
        """Each feed's outcomes since the last review."""

    def count(self, judged: Sequence[Judged], rejected: Sequence[Rejected], now: float) -> None:
        self._reviewed_at = now if self._reviewed_at is None else self._reviewed_at
        if now >= self._reviewed_at + _REVIEW_SECONDS or len(self._seen) >= _MAX_SEEN:
            self._review(now - self._reviewed_at, now)
            self._reviewed_at = now
        sources = [*map(_SOURCE, judged), *map(_SOURCE, rejected)]
        # What is left of a ruined text says nothing about its language.
        languages = [None if (verdict.lost_ratio or 0) > _NOTABLE_DAMAGE else verdict.language for verdict in judged]
        self._seen.update(zip_longest(sources, languages))
        self._fill_free_places(sources)

        feeds, waiting, other = self._feeds, self._waiting, self._other
        for verdict in judged:
            if verdict.mislabelled or verdict.status not in _ORDINARY:
                self._count_trouble(verdict)
        names = [source if source in feeds or source in waiting else OTHER for source in sources]
        tallies = Counter(zip(names, map(_ENCODING, judged), languages, strict=False))
        for (name, encoding, language), count in tallies.items():
            for feed in (other, waiting[name]) if name in waiting else (feeds.get(name, other),):
                feed.documents += count
                if encoding:
                    feed.encodings[encoding] += count
                if language:
                    feed.languages[language] += count
        for rejection in rejected:
            feed = feeds.get(rejection.source, other)
            feed.documents += 1
            feed.rejected += 1
            feed.examples["rejected"] = rejection.id

    def rebalanced(self, now: float) -> None:
        self._silence.rebalanced_at = now

    def _review(self, elapsed: float, now: float) -> None:
        outcomes: defaultdict[str, list[int]] = defaultdict(lambda: [0] * len(OUTCOMES))
        while self._seen:
            (source, outcome), count = self._seen.popitem()
            outcomes[source][_COLUMN[outcome]] = count
        self._habits.review(outcomes, now)
        seen = {source: sum(counts[: _COLUMN[None] + 1]) for source, counts in outcomes.items()}
        changes = {source: change.size for source, change in self._habits.changed.items()}
        silent, moved = self._silence.review(self._feeds.keys(), seen, now)
        self._give_places(self._ranking.review(self._feeds.keys(), seen, changes, silent, elapsed) - {OTHER} - moved)
        for source, feed in self._feeds.items():
            if source in seen or not feed.usual:
                feed.usual = self._habits.usual(source)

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
        if _is_unreadable(verdict) or _is_spoilt(verdict):
            self._seen[source, SPOILT if verdict.encoding else UNREADABLE] += 1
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

        def those_damaged(name: str) -> dict[str, float]:
            return {source: count for source, count in each(name).items() if feeds[source].damage}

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
        yield counter("feed_lost", "The sum of their lost_ratio.", those_damaged("lost"), "source")
        yield counter(
            "feed_spoilt", "Those with more damage than a stray character.", those_damaged("spoilt"), "source"
        )
        yield counter("feed_languages", "Its text documents, by language.", pairs("languages"), "source", "language")
        yield counter(
            "feed_unreadable", "Those without the text that was due.", pairs("unreadable"), "source", "status"
        )
        yield gauge("feed_usual_ratio", "Its usual share of such documents.", pairs("usual"), "source", "of")
        yield counter("feed_mislabelled", "Its documents with a false charset label.", each("mislabelled"), "source")
        yield counter("feed_rejected", "Its rejected documents.", each("rejected"), "source")
        labels = ("source", "problem", "topic", "partition")
        yield gauge("feed_example_offset", "Offset of a recent document with a problem.", examples, *labels)


def _is_unreadable(verdict: Judged) -> bool:
    """Whether it should have had text and has none. An image or a redirect was never meant to."""
    if verdict.encoding or (verdict.http_status and verdict.http_status in _WITHOUT_BODY):
        return False
    served_as = MediaType(verdict.media_type or "text/plain", "")
    return verdict.status == "empty" or served_as.syntax != UNSNIFFED


def _is_spoilt(verdict: Judged) -> bool:
    return sum([span.end - span.start for span in verdict.spans or ()]) > _STRAY_BYTES
