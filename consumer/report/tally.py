"""Sums verdicts up in bounded memory, however many there are."""

from collections import Counter
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain, zip_longest

from msgspec import Struct

from consumer.verdicts import Final, Rejected, main_kind

_MOST_FEEDS = 20_000
_EXAMPLES = 12
_EXAMPLES_OF_A_KIND = 3
_ENOUGH_TO_SHOW = 100  # damaged bytes

CLASSES = ("clean", "repairable", "partly lost", "lost", "not text", "unchecked", "rejected")


def class_of(verdict: Final) -> str:
    if isinstance(verdict, Rejected) or verdict.status != "garbled":
        return "not text" if verdict.status in ("binary", "empty") else verdict.status
    lost = verdict.lost_ratio if verdict.lost_ratio is not None else verdict.garbled_ratio or 0
    return "repairable" if lost == 0 else "lost" if lost > 0.5 else "partly lost"


def other_fault(verdict: Final) -> str | None:
    """What is wrong apart from garbling, in words of which there are few."""
    if isinstance(verdict, Rejected):
        return f"Rejected as {verdict.reason}"
    if verdict.status in ("binary", "empty"):
        return verdict.status.title() + (f", HTTP {verdict.http_status}" if verdict.http_status else "")
    return f"{verdict.encoding}, falsely labelled {verdict.declared}" if verdict.mislabelled else None


class Sample(Struct):
    verdict: Final
    content: bytes | None = None
    """The document's start, if it is at hand."""
    content_type: str | None = None
    is_decoded: bool = False


def _worth(sample: Sample) -> int:
    """As an example, it should have a passage that is long enough to read, in the part that is at hand."""
    spans = getattr(sample.verdict, "spans", None) or ()
    sizes = [span.end - span.start for span in spans if sample.content is None or span.start < len(sample.content)]
    return min(max(sizes, default=0), _ENOUGH_TO_SHOW)


class Feed(Struct, gc=False):
    documents: int = 0
    garbled: int = 0
    damage: float = 0
    lost: float = 0


@dataclass
class Tally:
    classes: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    encodings: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    feeds: dict[str, Feed] = field(default_factory=dict)
    is_exact: bool = True
    """False once feeds have been forgotten, whose later counts then start again."""
    samples: dict[str, list[tuple[int, Sample]]] = field(default_factory=dict)
    """The best few of each kind, with their worth."""
    faults: Counter[str] = field(default_factory=Counter)
    first_with_fault: dict[str, Final] = field(default_factory=dict)

    def add(self, sample: Sample, source: str) -> None:
        verdict, feed = sample.verdict, self._feed(source)
        self.classes[class_of(verdict)] += 1
        feed.documents += 1
        if fault := other_fault(verdict):
            self.faults[fault] += 1
            self.first_with_fault.setdefault(fault, verdict)
        if isinstance(verdict, Rejected):
            return
        for counter, name in (self.encodings, verdict.encoding), (self.languages, verdict.language):
            if name:
                counter[name] += 1
        if verdict.status == "garbled":
            kind, damage = main_kind(verdict), verdict.garbled_ratio or 0
            self.kinds[kind] += 1
            feed.garbled += 1
            feed.damage += damage
            feed.lost += verdict.lost_ratio or 0
            self._offer(kind, _worth(sample), sample)

    def merge(self, other: Tally) -> None:
        """Takes in a tally of later documents."""
        for name in ("classes", "kinds", "encodings", "languages", "faults"):
            getattr(self, name).update(getattr(other, name))
        for source, more in other.feeds.items():
            feed = self._feed(source)
            feed.documents, feed.garbled = feed.documents + more.documents, feed.garbled + more.garbled
            feed.damage, feed.lost = feed.damage + more.damage, feed.lost + more.lost
        self.is_exact &= other.is_exact
        self.first_with_fault = other.first_with_fault | self.first_with_fault
        for kind, samples in other.samples.items():
            for worth, sample in samples:
                self._offer(kind, worth, sample)

    def _feed(self, source: str) -> Feed:
        if (feed := self.feeds.get(source)) is None:
            if len(self.feeds) >= _MOST_FEEDS:
                self.feeds, self.is_exact = dict(self.worst_feeds(_MOST_FEEDS // 2)), False
            feed = self.feeds[source] = Feed()
        return feed

    def _offer(self, kind: str, worth: int, sample: Sample) -> None:
        best = self.samples.setdefault(kind, [])
        if len(best) < _EXAMPLES_OF_A_KIND or worth > best[-1][0]:
            best[:] = nlargest(_EXAMPLES_OF_A_KIND, [*best, (worth, sample)], key=lambda entry: entry[0])

    def worst_feeds(self, count: int) -> list[tuple[str, Feed]]:
        return nlargest(count, self.feeds.items(), key=lambda item: (item[1].damage, item[1].documents))

    def chosen_samples(self) -> list[Sample]:
        """One of each kind, the commonest first, before a second of any."""
        rounds = zip_longest(*(self.samples[kind] for kind, _ in self.kinds.most_common()))
        return [entry[1] for entry in chain.from_iterable(rounds) if entry][:_EXAMPLES]
