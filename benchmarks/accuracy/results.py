"""Runs a suite, and counts its errors by class."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import NamedTuple

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.corpus import Corpus
from benchmarks.accuracy.questions import Outcome, Question
from hanenc_core import Model


class Suite(NamedTuple):
    name: str
    title: str
    make: Callable[[Corpus, Random], Iterable[Case]]
    question: Question
    calibrates: bool = True
    """Whether its confidences are judged. Not where it is made only of what a prior rightly calls rare."""
    has_peers: bool = True
    """Peers get only the bytes, so they are left out where the header or the address is the point."""


@dataclass(frozen=True)
class Result:
    suite: Suite
    cases: list[Case]
    outcomes: list[Outcome]

    @cached_property
    def misses(self) -> list[tuple[Case, Outcome]]:
        return [(case, outcome) for case, outcome in zip(self.cases, self.outcomes, strict=True) if not outcome.right]

    @cached_property
    def class_sizes(self) -> Counter[tuple[str, str]]:
        return Counter(case.group for case in self.cases)

    @cached_property
    def class_errors(self) -> Counter[tuple[str, str]]:
        return Counter(case.group for case, _ in self.misses)


def run(suite: Suite, corpus: Corpus, model: Model | None) -> Result:
    # Each suite has its own seed, so its cases don't depend on which others run.
    cases = list(dict.fromkeys(suite.make(corpus, Random(suite.name))))
    if not cases:
        raise ValueError(f"{suite.name} made no cases")
    return Result(suite, cases, [suite.question(case, model) for case in cases])
