"""What the library returns. Results are immutable and compare by value."""

from typing import Literal

from msgspec import Struct

BytesLike = bytes | bytearray | memoryview
ContentType = str | None
Url = str | None
Status = Literal["clean", "garbled", "binary", "empty"]
Language = Literal["zh-Hans", "zh-Hant", "ja", "ko", "other"]


class Detection(Struct, frozen=True, gc=False):
    """An encoding, and how it was decided."""

    encoding: str | None
    """The WHATWG name of the widest form; None for binary and empty input."""
    confidence: float
    """The chance that this encoding gives the right text."""
    stage: str
    """The evidence that decided."""
    decided_at: int
    """Bytes read when it was decided."""


class Span(Struct, frozen=True, gc=False, omit_defaults=True):
    """A damaged passage, as the bytes `data[start:end]`."""

    kind: str
    start: int
    end: int
    encoding: str | None = None
    """For the kind `mixed-encoding`, what the passage is written in."""
    written: str | None = None
    """The encoding that a misread passage was written in, where that is known."""
    read: str | None = None
    """The one that it was read in."""


class Verdict(Struct, frozen=True, gc=False):
    """Everything known about a document that was read to its end. The first four fields are a `Detection`'s."""

    encoding: str | None
    confidence: float
    stage: str
    decided_at: int
    status: Status
    language: Language | None
    """Of the visible text; None where there is none."""
    declared: str | None
    """The encoding that the header, or else the markup, claimed."""
    mislabelled: bool
    """Whether the bytes contradict that claim."""
    spans: tuple[Span, ...]
    """The first hundred damaged passages."""
    garbled_ratio: float
    """The damaged share of the text."""
    size: int
    lost_ratio: float = 0.0
    """The share of the text that is still damaged after `repair`."""
