"""What the library returns. Results are immutable and compare by value."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, structs

from hanenc_core.codec_names import codec_for_any

BytesLike = bytes | bytearray | memoryview
ContentType = str | None
Url = str | None
Status = Literal["clean", "garbled", "binary", "empty"]
Language = Literal["zh-Hans", "zh-Hant", "ja", "ko", "other"]


class _Decided(Struct, frozen=True, dict=True):
    encoding: str | None
    """The WHATWG name of the widest form; None for binary and empty input."""
    confidence: float
    """The chance that this encoding gives the right text."""
    stage: str
    """The evidence that decided."""
    decided_at: int
    """Bytes read when it was decided."""

    @cached_property
    def codec(self) -> str | None:
        """A name under which Python and its libraries give the text that `decode` does."""
        return codec_for_any(self.encoding, self.stage)  # unless the scan has set a commoner one that will do

    def to_dict(self) -> dict[str, Any]:
        """Its fields and `codec`, as plain values that `json.dumps` takes."""
        return structs.asdict(self) | {"codec": self.codec}


class Detection(_Decided, frozen=True):
    """An encoding, and how it was decided."""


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

    def slice_of(self, text: str) -> slice:
        """Where it stands in the `str` that was analysed."""
        data = text[: self.end].encode("utf-8", "surrogatepass")
        start, end = (len(data[:place].decode("utf-8", "surrogatepass")) for place in (self.start, self.end))
        return slice(start, end)


class Verdict(_Decided, frozen=True):
    """Everything known about a document that was read to its end. The first four fields are a `Detection`'s."""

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

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"spans": [structs.asdict(span) for span in self.spans]}


class Damage(Struct, order=True, gc=False):
    """A damaged passage as `repair` needs it. Kinds and encodings are the registry's numbers."""

    start: int
    end: int
    kind: int
    encoding: int
    """What the bytes were read in."""
    escape: int = 0
    """The byte that starts an escape there."""
    channel: int = 0
    """The misreading to undo, if there is one."""
    written: int = 0
