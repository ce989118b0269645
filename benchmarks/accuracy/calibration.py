"""Sets the errors that the confidences promise beside the errors that were made."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.accuracy.questions import Claim
from benchmarks.accuracy.results import Result

# Cases share sentences and are not mixed as the web is, so twice the promised errors are let pass.
TOLERANCE = 2
SIGNIFICANCE = 0.001
RULE = (
    f"A stage is overconfident if a Poisson count with {TOLERANCE} times the expected errors as its mean "
    f"would reach the observed errors with a chance under {SIGNIFICANCE}."
)

SURE = 0.99
_BANDS = (0.9999, 0.999, 0.99, 0.9, 0.5, 0)
_SHORT_SUITES = ("encoding/cjk-2", "encoding/cjk-4")
_EARLY_EXIT_SUITE = "encoding/pages"
_EARLY_EXIT_LANGUAGES = ("zh-Hans", "zh-Hant")
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")


@dataclass
class Tally:
    count: int = 0
    expected: float = 0
    observed: int = 0

    @property
    def overconfident(self) -> bool:
        return _chance_of_at_least(self.observed, TOLERANCE * self.expected) < SIGNIFICANCE


def by_stage(results: list[Result]) -> dict[str, Tally]:
    return _tallies(results, lambda claim: claim.stage)


def by_band(results: list[Result]) -> dict[str, Tally]:
    return _tallies(results, lambda claim: f"from {next(band for band in _BANDS if claim.confidence >= band)}")


def breaches(results: list[Result]) -> Iterator[str]:
    for stage, tally in by_stage(results).items():
        if tally.overconfident:
            yield f"the stage {stage} is overconfident: {tally.observed} wrong, {tally.expected:.1f} expected"


def short_claims(results: list[Result]) -> list[Claim]:
    """The claims about texts of two or four CJK characters."""
    return list(_claims([result for result in results if result.suite.name in _SHORT_SUITES]))


def early_exit(results: list[Result]) -> float | None:
    """The median of the bytes read from the first high byte on, in undeclared Chinese pages."""
    distances = [
        outcome.claim.decided_at - first.start()
        for result in results
        if result.suite.name == _EARLY_EXIT_SUITE
        for case, outcome in zip(result.cases, result.outcomes, strict=True)
        if case.language in _EARLY_EXIT_LANGUAGES and outcome.claim and (first := _HIGH_BYTE.search(case.data))
    ]
    return statistics.median(distances) if distances else None


def _claims(results: list[Result]) -> Iterator[Claim]:
    for result in results:
        if result.suite.calibrates:
            yield from (outcome.claim for outcome in result.outcomes if outcome.claim)


def _tallies(results: list[Result], key: Callable[[Claim], str]) -> dict[str, Tally]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for claim in _claims(results):
        tally = tallies[key(claim)]
        tally.count += 1
        tally.expected += 1 - claim.confidence
        tally.observed += not claim.right
    return dict(sorted(tallies.items()))


def _chance_of_at_least(count: int, mean: float) -> float:
    if mean <= 0:
        return 0 if count else 1
    # Logarithms keep large counts from overflowing.
    return 1 - sum(math.exp(fewer * math.log(mean) - mean - math.lgamma(fewer + 1)) for fewer in range(count))
