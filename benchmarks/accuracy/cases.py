"""A case: some bytes, and what is true of them by the way that they were made."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchmarks.accuracy.charsets import encode
from benchmarks.accuracy.languages import CJK


class Case(NamedTuple):
    data: bytes
    language: str
    encoding: str | None
    """None for binary data."""
    content_type: str | None = None
    url: str | None = None
    mislabelled: bool = False
    original: str | None = None
    """The text before it was garbled, if no byte was lost."""
    kind: str = ""
    """Names the class in place of the encoding, where something else sets the cases apart."""

    @property
    def group(self) -> tuple[str, str]:
        """The class that it is counted in."""
        return self.language, self.kind or self.encoding or "binary"

    @property
    def reported_language(self) -> str:
        return self.language if self.language in CJK else "other"


def written(texts: Iterable[str], language: str, encoding: str) -> Iterator[Case]:
    """Cases for the texts that the encoding can hold. ASCII is left out, since any answer would be right."""
    for text in texts:
        if not text.isascii() and (data := encode(text, encoding)) and (not data.isascii() or _reuses_ascii(encoding)):
            yield Case(data, language, encoding)


def _reuses_ascii(encoding: str) -> bool:
    """Whether bytes under 0x80 can stand for other characters than ASCII."""
    return encoding.startswith(("UTF-16", "UTF-32", "ISO-2022", "HZ"))
