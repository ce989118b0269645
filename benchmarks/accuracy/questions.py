"""What is asked of hanenc about a case, and which answer is right."""

from collections.abc import Callable
from typing import Any, NamedTuple

import hanenc_core
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.charsets import new_characters, same_text
from hanenc_core import Detection, Model, Verdict


class Claim(NamedTuple):
    """How sure hanenc was of an encoding, and whether that encoding was right."""

    stage: str
    confidence: float
    decided_at: int
    right: bool


class Outcome(NamedTuple):
    right: bool
    answer: str
    claim: Claim | None = None


Question = Callable[[Case, Model | None], Outcome]


def encoding(case: Case, model: Model | None) -> Outcome:
    """Both `detect` and `analyze` must give the true text."""
    return _encoding(case, _call(hanenc_core.detect, case, model), _call(hanenc_core.analyze, case, model))


def encoding_and_label(case: Case, model: Model | None) -> Outcome:
    """As `encoding`, and `mislabelled` must be right too."""
    verdict = _call(hanenc_core.analyze, case, model)
    outcome = _encoding(case, _call(hanenc_core.detect, case, model), verdict)
    right = outcome.right and verdict.mislabelled == case.mislabelled
    return Outcome(right, f"{outcome.answer}, mislabelled={verdict.mislabelled}", outcome.claim)


def label(case: Case, model: Model | None) -> Outcome:
    verdict = _call(hanenc_core.analyze, case, model)
    return Outcome(verdict.mislabelled == case.mislabelled, f"{verdict.encoding}, mislabelled={verdict.mislabelled}")


def majority(case: Case, model: Model | None) -> Outcome:
    """Only `analyze` is asked, since `detect` may stop before the greater part."""
    verdict = _call(hanenc_core.analyze, case, model)
    return _encoding(case, verdict, verdict)


def language(case: Case, model: Model | None) -> Outcome:
    verdict = _call(hanenc_core.analyze, case, model)
    return Outcome(verdict.language == case.reported_language, f"{verdict.language} in {verdict.encoding}")


def garbled(case: Case, model: Model | None) -> Outcome:
    verdict = _call(hanenc_core.analyze, case, model)
    return Outcome(verdict.status == "garbled", f"{verdict.status} in {verdict.encoding}")


def clean(case: Case, model: Model | None) -> Outcome:
    verdict = _call(hanenc_core.analyze, case, model)
    kinds = "".join(f", {kind}" for kind in sorted({span.kind for span in verdict.spans}))
    return Outcome(verdict.status == "clean", f"{verdict.status} in {verdict.encoding}{kinds}")


def repaired(case: Case, model: Model | None) -> Outcome:
    text = _call(hanenc_core.repair, case, model)
    return Outcome(text == case.original, text)


def nothing_invented(case: Case, model: Model | None) -> Outcome:
    """Repair may restore a character, leave it or mark it as lost."""
    text = _call(hanenc_core.repair, case, model)
    return Outcome(not new_characters(text, (case.original or "") + case.data.decode()), text)


def _encoding(case: Case, first: Detection | Verdict, final: Verdict) -> Outcome:
    claim = Claim(first.stage, first.confidence, first.decided_at, same_text(case.data, first.encoding, case.encoding))
    answer = f"{first.encoding} by {first.stage} at {first.confidence:.4f}"
    if final.encoding == first.encoding:
        return Outcome(claim.right, answer, claim)
    right = claim.right and same_text(case.data, final.encoding, case.encoding)
    return Outcome(right, f"{answer}, then {final.encoding}", claim)


def _call(function: Callable[..., Any], case: Case, model: Model | None) -> Any:
    options: dict[str, object] = {"model": model} if model else {}
    if case.url:
        options["url"] = case.url
    return function(case.data, case.content_type, **options)
