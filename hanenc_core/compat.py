"""For programs that were written for chardet."""

from typing import TypedDict

from hanenc_core.results import BytesLike
from hanenc_core.scan._compiled import analyze


class Result(TypedDict):
    encoding: str | None
    """A name for `bytes.decode`; None for binary and empty input."""
    confidence: float
    language: str | None
    """`zh`, `ja` or `ko`; None for any other."""


def detect(data: BytesLike, *_: object, **__: object) -> Result:
    """chardet's dictionary. chardet's other arguments are accepted, and have no effect."""
    if isinstance(data, str):
        raise TypeError("expected bytes, not str: text that is already decoded has no encoding")
    verdict = analyze(data)
    language = verdict.language[:2] if verdict.language and verdict.language != "other" else None
    return {"encoding": verdict.codec, "confidence": verdict.confidence if verdict.codec else 0.0, "language": language}
