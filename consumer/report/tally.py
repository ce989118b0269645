"""Sums verdicts up in bounded memory, however many there are."""

from collections import Counter
from dataclasses import dataclass, field
from heapq import nlargest

from consumer.verdicts import Final, Rejected, main_kind

_MOST_FEEDS = 20_000
_EXAMPLES = 12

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


@dataclass(slots=True)
class Feed:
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
    examples: dict[str, Final] = field(default_factory=dict)
    """A well damaged document of each kind."""
    faults: Counter[str] = field(default_factory=Counter)
    first_with_fault: dict[str, Final] = field(default_factory=dict)

    def add(self, verdict: Final) -> None:
        self.classes[class_of(verdict)] += 1
        if (feed := self.feeds.get(verdict.source)) is None:
            if len(self.feeds) >= _MOST_FEEDS:
                self.feeds, self.is_exact = dict(self.worst_feeds(_MOST_FEEDS // 2)), False
            feed = self.feeds[verdict.source] = Feed()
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
            if damage > getattr(self.examples.get(kind), "garbled_ratio", -1):
                self.examples[kind] = verdict

    def worst_feeds(self, count: int) -> list[tuple[str, Feed]]:
        return nlargest(count, self.feeds.items(), key=lambda item: (item[1].damage, item[1].documents))

    def chosen_examples(self) -> list[Final]:
        return [self.examples[kind] for kind, _ in self.kinds.most_common(_EXAMPLES)]
